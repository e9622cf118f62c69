package jobtable

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/job"
)

// grouped matches a number with a mark between its thousands, and captures the
// first mark and any decimal mark.
var grouped = sync.OnceValue(func() *regexp.Regexp {
	const mark = `[.,' \x{a0}\x{202f}’]`
	return regexp.MustCompile(
		`^[-−+]?[1-9][0-9]{0,2}(` + mark + `)[0-9]{3}(?:` + mark + `[0-9]{3})*?(?:([.,])[0-9]+)?$`,
	)
})

// parseNumber reads a number as programs or spreadsheets write it, in any country.
// Its error reads on from the text.
func (p *row) parseNumber(text string, whole bool) (float64, error) {
	if len(text) < 16 && isDigits(text) {
		n, err := strconv.ParseInt(text, 10, 64)
		return float64(n), err
	}
	// Only where commas may mark decimals is a lone point in doubt.
	if v, err := lines.ParseNumber(text); err == nil && p.Delimiter != ';' && p.style.decimal != ',' &&
		(!whole || v == float64(int64(v))) {
		if i := strings.IndexByte(text, '.'); i >= 0 && (i > 3 || len(text)-i != 4 || text[0] == '0') {
			p.style.decimal = '.'
		}
		return v, nil
	}
	thousands, decimal := "", "."
	if strings.Contains(text, ",") {
		decimal = ","
	}
	if m := grouped().FindStringSubmatch(text); m != nil {
		mark := m[1]
		other := map[string]string{".": ",", ",": "."}[m[1]]
		switch {
		case other == "":
			thousands = mark
		case m[2] == other || strings.Count(text, mark) > 1:
			thousands, decimal = mark, other
		case whole && p.style.decimal == 0 && !strings.HasSuffix(text, "000") && (mark == "," || p.Delimiter == ';'):
			thousands, decimal = mark, other // a count has no decimals
		case p.style.decimal == 0 && (mark == "," || p.Delimiter == ';'):
			return 0, undecided{
				errors.New(
					"has a mark that could stand for decimals or for thousands, and no other row tells; write numbers as 1234.5",
				),
			}
		case p.style.decimal == other[0]:
			thousands, decimal = mark, other
		}
	}
	plain := text
	if thousands != "" {
		plain = strings.ReplaceAll(plain, thousands, "")
		if digits, _, _ := strings.Cut(text, decimal); strings.Count(
			digits,
			thousands,
		) != (len(strings.TrimLeft(strings.ReplaceAll(digits, thousands, ""), "-−+"))-1)/3 {
			return 0, errors.New("is not a number")
		}
	}
	v, err := lines.ParseNumber(strings.Replace(plain, decimal, ".", 1))
	if err != nil {
		return 0, errors.New("is not a number")
	}
	if p.style.decimal == 0 && (strings.Contains(plain, decimal) || thousands == "." || thousands == ",") {
		p.style.decimal = decimal[0]
	}
	return v, nil
}

// known reports whether v is not negative.
func (p *row) known(v float64) bool {
	if v < 0 && v != job.Unknown {
		p.record.AddProblem(job.Negative)
	}
	return v >= 0
}

// number returns a field that is not negative, or else job.Unknown.
func (p *row) number(f field) float64 {
	v := p.cell(f)
	var err error
	switch {
	case v.Kind == columnar.Null:
		return job.Unknown
	case v.Kind == columnar.Text:
		v.Float, err = p.parseNumber(v.Text, f == fProcs || f == fRequestedProcs)
	case v.Kind != columnar.Float || math.IsInf(v.Float, 0):
		err = errors.New("is not a number")
	}
	if err != nil {
		p.fail(f, err)
	}
	if err != nil || !p.known(v.Float) {
		return job.Unknown
	}
	return v.Float
}

func (p *row) count(f field) int32 {
	v, scaled := 0.0, false
	if p.slurm {
		v, scaled = slurmCount(p.raw(f).Text)
	}
	if !scaled {
		v = p.number(f)
	}
	switch {
	case v > math.MaxInt32:
		p.fail(f, fmt.Errorf("is out of range: the most is %d", math.MaxInt32))
	case v != math.Trunc(v):
		p.fail(f, errors.New("is not a whole number"))
	default:
		return int32(v)
	}
	return job.Unknown
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// atoi returns the value of a few digits, or −1 if text holds something else.
func atoi(text string) int {
	n := 0
	for i := range len(text) {
		if text[i]-'0' > 9 || i > 8 {
			return -1
		}
		n = 10*n + int(text[i]-'0')
	}
	return n
}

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

// These errors are the end of a sentence that starts with the cell's text.
var (
	errNumber      = errors.New("is not a number")
	errDecimalMark = errors.New(
		"has a mark that could stand for decimals or for thousands, and no other row tells; write numbers as 1234.5")
)

// parseNumber reads a number as programs or spreadsheets write it, in any country. The first
// number that shows the decimal mark, such as 0,5 or 1.234,5, sets it for the whole log. whole
// says that the number is a count.
func (p *row) parseNumber(text string, whole bool) (float64, error) {
	if len(text) < 16 && isDigits(text) {
		n, err := strconv.ParseInt(text, 10, 64)
		return float64(n), err
	}

	// A single point is the decimal mark, except in a table that may have decimal commas.
	mayHaveCommas := p.Delimiter == ';' || p.style.decimal == ','
	v, err := lines.ParseNumber(text)
	if err != nil || mayHaveCommas || whole && v != float64(int64(v)) {
		return p.parseLocalNumber(text, whole)
	}
	// 1.234 could have been grouped, so it says nothing of the other rows. 1234.5 and 0.125 do.
	if i := strings.IndexByte(text, '.'); i >= 0 && (i > 3 || len(text)-i != 4 || text[0] == '0') {
		p.style.decimal = '.'
	}
	return v, nil
}

// parseLocalNumber reads a number that may have a decimal comma, or marks between its thousands.
func (p *row) parseLocalNumber(text string, whole bool) (float64, error) {
	thousands, decimal, err := p.marks(text, whole)
	if err != nil {
		return 0, err
	}

	ungrouped := text
	if thousands != "" {
		ungrouped = strings.ReplaceAll(text, thousands, "")
		integer, _, _ := strings.Cut(text, decimal)
		digits := strings.TrimLeft(strings.ReplaceAll(integer, thousands, ""), "-−+")
		if strings.Count(integer, thousands) != (len(digits)-1)/3 {
			return 0, errNumber
		}
	}
	v, err := lines.ParseNumber(strings.Replace(ungrouped, decimal, ".", 1))
	if err != nil {
		return 0, errNumber
	}

	showsMark := strings.Contains(ungrouped, decimal) || thousands == "." || thousands == ","
	if p.style.decimal == 0 && showsMark {
		p.style.decimal = decimal[0]
	}
	return v, nil
}

// marks returns the mark between the thousands of a number, if it has one, and its decimal mark.
func (p *row) marks(text string, whole bool) (thousands, decimal string, err error) {
	decimal = "."
	if strings.Contains(text, ",") {
		decimal = ","
	}
	m := grouped().FindStringSubmatch(text)
	if m == nil {
		return "", decimal, nil
	}

	first := m[1]
	other := map[string]string{".": ",", ",": "."}[first]
	unclear := p.style.decimal == 0 && (first == "," || p.Delimiter == ';')
	switch {
	case other == "": // 1 234 or 1'234
		return first, decimal, nil
	case m[2] == other || strings.Count(text, first) > 1: // 1,234.5 or 1,234,567
		return first, other, nil
	case unclear && whole && !strings.HasSuffix(text, "000"): // a count has no decimals, but 4,000 may be 4
		return first, other, nil
	case unclear:
		return "", "", ambiguous{error: errDecimalMark}
	case p.style.decimal == other[0]:
		return first, other, nil
	}
	return "", decimal, nil
}

// known reports whether v is not negative. A negative value other than −1 is counted as a problem.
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
		err = errNumber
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
	var v float64
	var scaled bool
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

package jobtable

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"tracekit/internal/lines"
)

// grouped matches a number with a mark between its thousands, and captures the
// first mark and any decimal mark.
var grouped = sync.OnceValue(func() *regexp.Regexp {
	const mark = `[.,' \x{a0}\x{202f}’]`
	return regexp.MustCompile(`^[-−+]?[1-9][0-9]{0,2}(` + mark + `)[0-9]{3}(?:` + mark + `[0-9]{3})*?(?:([.,])[0-9]+)?$`)
})

// parseNumber reads a number as programs or spreadsheets write it, in any country.
// Its error reads on from the text.
func (p *row) parseNumber(text string, whole bool) (float64, error) {
	if len(text) < 16 && isDigits(text) {
		n, err := strconv.ParseInt(text, 10, 64)
		return float64(n), err
	}
	// Only where commas may mark decimals is a lone point in doubt.
	if v, err := lines.ParseNumber(text); err == nil && p.Delimiter != ';' && p.style.decimal != ',' && (!whole || v == float64(int64(v))) {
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
		mark, other := m[1], map[string]string{".": ",", ",": "."}[m[1]]
		switch {
		case other == "":
			thousands = mark
		case m[2] == other || strings.Count(text, mark) > 1:
			thousands, decimal = mark, other
		case whole && p.style.decimal == 0 && !strings.HasSuffix(text, "000") && (mark == "," || p.Delimiter == ';'):
			thousands, decimal = mark, other // a count has no decimals
		case p.style.decimal == 0 && (mark == "," || p.Delimiter == ';'):
			return 0, undecided{errors.New("has a mark that could stand for decimals or for thousands, and no other row tells; write numbers as 1234.5")}
		case p.style.decimal == other[0]:
			thousands, decimal = mark, other
		}
	}
	plain := text
	if thousands != "" {
		plain = strings.ReplaceAll(plain, thousands, "")
		if digits, _, _ := strings.Cut(text, decimal); strings.Count(digits, thousands) != (len(strings.TrimLeft(strings.ReplaceAll(digits, thousands, ""), "-−+"))-1)/3 {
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

package lines

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// ErrUnclearMark is the error of a number such as 9.947 or 9,947 in a file that has not shown its
// decimal mark. It is the end of a sentence that starts with the number.
var ErrUnclearMark = errors.New("has a mark that could stand for decimals or for thousands, and no row decides it; " +
	"write thousands without a mark (1234), or decimals with one more digit (1.2340)")

// Notation reads the numbers of one file as programs or spreadsheets write them, in any country.
// The first number that shows the decimal mark, such as 0,5 or 1.234.567, sets it for the file.
type Notation struct {
	Decimal byte // '.' or ','; 0 until a number shows it
}

// Hints say what is known of a number from the place where it stands.
type Hints struct {
	// Count says that the number has no decimals.
	Count bool
	// PointMayGroup says that the file may come from a country with decimal commas, as a table with
	// semicolons does. Elsewhere 9.947 has decimals, unless the file has shown a decimal comma.
	PointMayGroup bool
}

// grouped matches a number with a mark between its thousands, and captures the
// first mark and any decimal mark.
var grouped = sync.OnceValue(func() *regexp.Regexp {
	const mark = `[.,' \x{a0}\x{202f}’]`
	return regexp.MustCompile(
		`^[-−+]?[1-9][0-9]{0,2}(` + mark + `)[0-9]{3}(?:` + mark + `[0-9]{3})*?(?:([.,])[0-9]+)?$`,
	)
})

// Parse reads a number. After [ErrUnclearMark], it can be tried again once n.Decimal is known.
func (n *Notation) Parse(text string, hints Hints) (float64, error) {
	v, err := ParseNumber(text)
	point := strings.IndexByte(text, '.')
	switch {
	case err == nil && (point < 0 || n.Decimal == '.'), errors.Is(err, errRange):
		return v, err
	case err == nil && n.Decimal == 0 && !hints.PointMayGroup:
		// 1.234 could have been grouped, so it says nothing of the other rows. 1234.5 and 0.125 do.
		if whole := strings.TrimLeft(text[:point], "-−+0"); whole == "" || len(whole) > 3 || len(text)-point != 4 {
			n.Decimal = '.'
		}
		return v, nil
	}
	return n.parseLocal(text, hints)
}

// parseLocal reads a number that may have a decimal comma, or marks between its thousands.
func (n *Notation) parseLocal(text string, hints Hints) (float64, error) {
	thousands, decimal, err := n.marks(text, hints)
	if err != nil {
		return 0, err
	}

	ungrouped := text
	if thousands != "" {
		ungrouped = strings.ReplaceAll(text, thousands, "")
		integer, _, _ := strings.Cut(text, decimal)
		digits := strings.TrimLeft(strings.ReplaceAll(integer, thousands, ""), "-−+")
		if strings.Count(integer, thousands) != (len(digits)-1)/3 {
			return 0, errSyntax
		}
	}
	v, err := ParseNumber(strings.Replace(ungrouped, decimal, ".", 1))
	if err != nil {
		return 0, errSyntax
	}

	showsMark := strings.Contains(ungrouped, decimal) || thousands == "." || thousands == ","
	if n.Decimal == 0 && showsMark {
		n.Decimal = decimal[0]
	}
	return v, nil
}

// marks returns the mark between the thousands of a number, if it has one, and its decimal mark.
func (n *Notation) marks(text string, hints Hints) (thousands, decimal string, err error) {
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
	unclear := n.Decimal == 0 && (first == "," || hints.PointMayGroup)
	switch {
	case other == "": // 1 234 or 1'234
		return first, decimal, nil
	case m[2] == other || strings.Count(text, first) > 1: // 1,234.5 or 1,234,567
		return first, other, nil
	case unclear && hints.Count && !strings.HasSuffix(text, "000"): // a count has no decimals, but 4,000 may be 4
		return first, other, nil
	case unclear:
		return "", "", ErrUnclearMark
	case n.Decimal == other[0]:
		return first, other, nil
	}
	return "", decimal, nil
}

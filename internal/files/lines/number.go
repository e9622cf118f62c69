package lines

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// The errors of ParseNumber are the end of a sentence that starts with the text: "1x" is not a number.
var (
	errSyntax = errors.New("is not a number")
	errRange  = errors.New("is out of range")
	errComma  = errors.New("has a comma, which could mark decimals or thousands; write numbers as 1234.5")
)

var withComma = regexp.MustCompile(`^[-+]?[0-9.]*,[0-9.,]*[0-9]$`)

// ParseNumber reads a finite decimal number. It refuses what only a programming
// language would take for one: NaN, Inf, hexadecimal, and digits with underscores.
func ParseNumber(text string) (float64, error) {
	if rest, ok := strings.CutPrefix(text, "−"); ok { // the minus sign of typeset text
		text = "-" + rest
	}
	if strings.ContainsAny(text, "nNiIxX_") {
		return 0, errSyntax
	}
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil:
		return v + 0, nil // the sum turns −0 into 0
	case errors.Is(err, strconv.ErrRange):
		return 0, errRange
	case withComma.MatchString(text):
		return 0, errComma
	}
	return 0, errSyntax
}

package units

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Missing stands for a number that is unknown.
const Missing = "–"

// Count writes n with commas between its thousands.
func Count(n int) string { return humanize.Comma(int64(n)) }

// Plural writes a count with its noun, which must take a plain "s".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Fixed writes v with commas and so many decimals. A negative count rounds to
// tens, hundreds and so on.
func Fixed(v float64, decimals int) string {
	switch {
	case math.IsNaN(v):
		return Missing
	case math.IsInf(v, 0):
		return strings.NewReplacer("+", "", "Inf", "∞").Replace(strconv.FormatFloat(v, 'f', 0, 64))
	case decimals < 0:
		unit := math.Pow10(-decimals)
		v = math.Round(v/unit) * unit
		decimals = 0
	}
	text := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if v < 0 && strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

// Significant writes v with so many significant digits, but never rounds away
// digits before the point. Very large and very small numbers get an exponent.
func Significant(v float64, digits int) string {
	if v == 0 || math.IsNaN(v) || math.IsInf(v, 0) {
		return Fixed(v, 0)
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e")
	place, _ := strconv.Atoi(exponent)
	if place < -4 || place > 11 {
		return mantissa + "e" + strconv.Itoa(place)
	}
	return Fixed(v, max(0, digits-1-place))
}

// Short is [Significant] with three digits, and no zeros at the end of a fraction.
func Short(v float64) string {
	text := Significant(v, 3)
	if strings.Contains(text, ".") && !strings.Contains(text, "e") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Amount writes a sum such as core-hours: whole from 100 up, and below that with three digits.
func Amount(v float64) string {
	if v >= 100 && v <= 1e15 {
		return Count(int(math.Round(v)))
	}
	return Short(v)
}

// Exact writes v with all its digits, up to twelve.
func Exact(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 || math.IsNaN(v) {
		return Fixed(v, 0)
	}
	return strconv.FormatFloat(v, 'g', 12, 64)
}

// Percent writes a share with one decimal, and never rounds it to 0% or 100%.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return Missing
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share >= 0.9995 && share < 1:
		return ">99.9%"
	}
	return Fixed(100*share, 1) + "%"
}

// Change writes by how much to is above or below from, as a percentage with its sign.
func Change(from, to float64) string {
	change := 100 * (to/from - 1)
	switch {
	case from == to:
		return "0.0%"
	case math.IsNaN(change) || math.IsInf(change, 0):
		return Missing
	case to > 0 && change <= -99.95:
		return "-99.9%" // something is left
	case change >= 99.95:
		return "+" + Fixed(change, 0) + "%"
	case change >= 0.05:
		return "+" + Fixed(change, 1) + "%"
	}
	return Fixed(change, 1) + "%"
}

// Duration writes seconds in the unit that reads best.
func Duration(seconds float64) string {
	if math.IsNaN(seconds) {
		return Missing
	}
	unit, name := DurationUnit(seconds)
	return Short(seconds/unit) + " " + name
}

// DurationUnit returns the unit of [Duration], in seconds, and its name.
func DurationUnit(seconds float64) (unit float64, name string) {
	switch size := math.Abs(seconds); {
	case size >= 2*86400:
		return 86400, "d"
	case size >= 2*3600:
		return 3600, "h"
	case size >= 2*60:
		return 60, "min"
	}
	return 1, "s"
}

// Estimate writes "v [low, high]", to the place of the second digit of the
// distance from v to the nearer end: 1.234 [1.190, 1.281]. Further digits would be noise.
func Estimate(v, low, high float64) string {
	arm := min(v-low, high-v)
	if !(arm > 0) || math.IsInf(arm, 1) {
		return Significant(v, 3)
	}
	decimals := min(1-int(math.Floor(math.Log10(arm))), 100)
	write := func(x float64) string { return Fixed(x, decimals) }
	// A very wide interval, or a very large or small value, gets significant digits instead.
	size := math.Abs(v)
	if low > 0 && high > 30*low || size > 1e12 || size < 1e-4 && decimals > 6 {
		digits := min(max(2, decimals+1+int(math.Floor(math.Log10(size)))), 15)
		write = func(x float64) string {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
			return Significant(rounded, digits)
		}
	}
	return write(v) + " [" + write(low) + ", " + write(high) + "]"
}

// PlusMinus writes "v ± margin", to the place of the margin's second digit, or only v
// if there is no margin.
func PlusMinus(v, margin float64) string {
	if !(margin > 0) || math.IsInf(margin, 1) {
		return Short(v)
	}
	decimals := min(1-int(math.Floor(math.Log10(margin))), 6)
	return Fixed(v, decimals) + " ± " + Fixed(margin, decimals)
}

// PValue writes "p = 0.16" or "p < 0.001".
func PValue(p float64) string {
	switch {
	case math.IsNaN(p):
		return "no test is possible"
	case p < 0.001:
		return "p " + PNumber(p)
	}
	return "p = " + PNumber(p)
}

// PNumber writes a p-value without the "p", for a table.
func PNumber(p float64) string {
	switch {
	case p < 0.001:
		return "< 0.001"
	case p < 0.11: // enough digits to see which side of 0.05 and 0.1 it is on
		return Fixed(p, 3)
	}
	return Fixed(p, 2)
}

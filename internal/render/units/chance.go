package units

import "math"

// Chance writes a probability in whole percents, and never as certain.
func Chance(p float64) string {
	switch {
	case math.IsNaN(p):
		return Missing
	case p > 0.99:
		return ">99%"
	case p < 0.01:
		return "<1%"
	}
	return Fixed(100*p, 0) + "%"
}

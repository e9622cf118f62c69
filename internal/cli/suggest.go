package cli

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// suggest ends the message about a name that is not among the valid ones.
func suggest(name string, valid []string) string {
	if guess := nearest(name, valid); resembles(name, guess) {
		return fmt.Sprintf("did you mean %q? The choices are %s", guess, strings.Join(valid, ", "))
	}
	return "the choices are " + strings.Join(valid, ", ")
}

func nearest(name string, valid []string) string {
	likeness := func(candidate string) float64 {
		// Jaro and Winkler's measure forgives swapped letters, and favours a common start.
		a, b := bare(name), bare(candidate)
		score := smetrics.JaroWinkler(a, b, 0.7, 4) - float64(
			smetrics.WagnerFischer(a, b, 1, 1, 2),
		)/float64(len(a)+len(b))
		if nested(a, b) {
			score += 0.5
		}
		if resembles(a, b) {
			score += 2
		}
		return score
	}
	best := valid[0]
	for _, candidate := range valid {
		if likeness(candidate) > likeness(best) {
			best = candidate
		}
	}
	return best
}

// resembles reports whether name could be a slip for guess.
func resembles(name, guess string) bool {
	a, b := bare(name), bare(guess)
	return strings.HasPrefix(b, a) || nested(a, b) || smetrics.WagnerFischer(a, b, 1, 1, 1) <= max(2, 2*len(a)/5)
}

// nested reports whether one name is a telling part of the other.
func nested(a, b string) bool {
	return min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a))
}

func bare(name string) string { return strings.ToLower(strings.TrimLeft(name, "-")) }

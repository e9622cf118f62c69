package words

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// Suggest returns the end of a message about a name that is not among the valid ones.
func Suggest(name string, valid []string) string {
	choices := strings.Join(valid, ", ")
	if guess := Nearest(name, valid); Resembles(name, guess) {
		return fmt.Sprintf("did you mean %q? The choices are %s", guess, choices)
	}
	return "the choices are " + choices
}

// Nearest returns the valid name that is most like name, or "" if there is none.
func Nearest(name string, valid []string) string {
	best := ""
	for i, candidate := range valid {
		if i == 0 || similarity(name, candidate) > similarity(name, best) {
			best = candidate
		}
	}
	return best
}

// similarity is higher for names that are more alike. Jaro and Winkler's measure forgives
// swapped letters and favours a common start; the edit distance breaks its ties.
func similarity(name, candidate string) float64 {
	a, b := normalize(name), normalize(candidate)
	edits := float64(smetrics.WagnerFischer(a, b, 1, 1, 2))
	score := smetrics.JaroWinkler(a, b, 0.7, 4) - edits/float64(len(a)+len(b))
	if nested(a, b) {
		score += 0.5
	}
	if Resembles(a, b) {
		score += 2
	}
	return score
}

// Resembles reports whether name could be a typing mistake for guess.
func Resembles(name, guess string) bool {
	a, b := normalize(name), normalize(guess)
	allowedEdits := max(2, 2*len(a)/5)
	return strings.HasPrefix(b, a) || nested(a, b) || smetrics.WagnerFischer(a, b, 1, 1, 1) <= allowedEdits
}

// nested reports whether one name holds the other, and that has at least four letters.
func nested(a, b string) bool {
	return min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a))
}

func normalize(name string) string { return strings.ToLower(strings.TrimLeft(name, "-")) }

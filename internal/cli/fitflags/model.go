package fitflags

import (
	"strings"

	"tracekit/fit"
	"tracekit/internal/cli/command"
)

// ParseModel reads a model's name, also as tables spell it, or one of some other words.
func ParseModel(text string, otherWords ...string) (string, error) {
	if strings.EqualFold(text, "weibull") {
		return fit.StretchedExponential, nil
	}
	hyphenated := strings.Join(strings.Fields(text), "-")
	return command.OneOf(append(fit.Models(), otherWords...))(hyphenated)
}

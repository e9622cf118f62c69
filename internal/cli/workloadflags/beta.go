package workloadflags

import (
	"tracekit/internal/cli/command"
	"tracekit/synth"
)

// Below this β, nearly all of the mean lies in gaps too rare ever to be drawn.
const leastBeta = 0.02

// ParseBeta reads the β of a stretched exponential.
func ParseBeta(text string) (float64, error) { return command.Within(leastBeta, 100)(text) }

// ReadBetas returns the values of β that --beta or --levels give.
func ReadBetas(f *command.Flags, alpha float64) []float64 {
	parseLevels := func(text string) (float64, error) {
		levels, err := command.Within(0, synth.Levels(alpha, leastBeta))(text)
		return synth.Beta(alpha, levels), err
	}
	f.Exclude("beta", "each gives the other", "levels")
	betas := command.ParsedList(f, "beta", ParseBeta)
	return append(betas, command.ParsedList(f, "levels", parseLevels)...)
}

package replayflags

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
)

// MeasureFlag is --measure, for the given use.
func MeasureFlag(use string) cli.Flag {
	return command.Choice(words.Strings(compare.Measures()), &cli.StringFlag{
		Name:  "measure",
		Usage: "NAME: " + use + ": mean_wait (the default), slowdown, loss, …",
	})
}

// ReadMeasure reads MeasureFlag. It takes dashes for underscores, and short names for the means.
func ReadMeasure(f *command.Flags) compare.Measure {
	short := map[string]compare.Measure{
		"wait":             compare.MeanWait,
		"slowdown":         compare.MeanSlowdown,
		"bounded_slowdown": compare.MeanSlowdown,
		"bsld":             compare.MeanSlowdown,
		"ef":               compare.MeanEF,
	}
	name := command.Parsed(f, "measure", func(text string) (string, error) {
		text = strings.ReplaceAll(strings.ToLower(text), "-", "_")
		return command.OneOf(words.Strings(compare.Measures()))(cmp.Or(string(short[text]), text))
	})
	return cmp.Or(compare.Measure(name), compare.MeanWait)
}

// ResampleFlag is --resample.
func ResampleFlag() cli.Flag {
	return &cli.StringFlag{Name: "resample", Usage: "N: give intervals from N draws of the log's weeks; 40 give 95%"}
}

// ReadResample reads ResampleFlag. It returns 0 if that is not given.
func ReadResample(f *command.Flags) int {
	return command.Parsed(f, "resample", command.WholeNumber(2, compare.MaxResamples))
}

package replaycmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/command"
	"tracekit/internal/cli/fitflags"
	"tracekit/internal/render/words"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/compare"
)

func arrivalFlags() []cli.Flag {
	const category = "Arrivals"
	return []cli.Flag{
		&cli.StringSliceFlag{
			Category: category,
			Name:     "arrivals",
			Usage:    "A,B: the gaps between the jobs: log, shuffled, fitted, poisson, or all",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "repeats",
			Usage:    "N: how often to draw each kind of arrivals (default 10)",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "shuffle-jobs",
			Usage:    "with other gaps, also put the jobs in a random order",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "gap-model",
			Usage:    "MODEL: the model of fitted gaps; by default the one that fits best",
		},
	}
}

// readArrivals returns no kinds if the log's own gaps are all that is wanted.
func readArrivals(f *command.Flags, policies []string) compare.Arrivals {
	a := compare.Arrivals{
		Repeats:     command.Parsed(f, "repeats", command.WholeNumber(1, compare.MaxRepeats)),
		ShuffleJobs: f.Bool("shuffle-jobs"),
		GapModel:    command.Parsed(f, "gap-model", parseGapModel),
		Kinds:       readKinds(f),
	}
	if a.GapModel != "" && !slices.Contains(a.Kinds, arrivals.Fitted) {
		f.Refuse(errors.New("--gap-model has no effect without --arrivals fitted"))
	}
	if len(a.Kinds) == 0 || slices.Equal(a.Kinds, []arrivals.Kind{arrivals.Log}) {
		if a.Repeats > 0 || a.ShuffleJobs {
			err := errors.New("--repeats and --shuffle-jobs have no effect with the log's own gaps; add --arrivals all")
			f.Refuse(err)
		}
		return compare.Arrivals{}
	}
	if slices.Contains(policies, compare.Recorded) {
		f.Refuse(errors.New("the recorded schedule has only its own arrivals; drop --arrivals, or the policy recorded"))
	}

	// These flags show the jobs of one replay, so they ask for one draw.
	for _, name := range []string{"schedule", "by", "plot-kind"} {
		if !f.IsSet(name) {
			continue
		}
		if a.Several() {
			f.Refuse(fmt.Errorf("--%s is for a single replay; give --arrivals one kind, without --repeats", name))
		}
		a.Repeats = 1
	}
	a.Repeats = cmp.Or(a.Repeats, compare.DefaultRepeats)
	return a
}

func readKinds(f *command.Flags) []arrivals.Kind {
	choices := append(words.Strings(arrivals.Kinds()), "all")
	var kinds []arrivals.Kind
	for _, name := range command.ParsedList(f, "arrivals", command.OneOf(choices)) {
		if name == "all" {
			return arrivals.Kinds()
		}
		kinds = append(kinds, arrivals.Kind(name))
	}
	return kinds
}

// parseGapModel takes any model but the power law, which covers only a tail.
func parseGapModel(text string) (string, error) {
	if model, err := fitflags.ParseModel(text); err == nil {
		text = model
	}
	choices := slices.DeleteFunc(fit.Models(), func(model string) bool { return model == fit.PowerLaw })
	return command.OneOf(choices)(text)
}

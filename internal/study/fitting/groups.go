package fitting

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"tracekit/fit"
	"tracekit/internal/study"
	"tracekit/internal/study/grouping"
	"tracekit/job"
	"tracekit/logstat"
)

const (
	// MostGroups is the most groups that are fitted.
	MostGroups = 100_000
	// MostCompared is the most groups that are set side by side, unless they follow each other.
	MostCompared = 12
	// leastInGroup is the fewest values that are fitted. Of hundreds of smaller groups,
	// many would show an extreme β by chance.
	leastInGroup = 20
)

// GroupedBy returns the request for fits of each group, by one of grouping.Groupings.
// Groups are compared by β, so the stretched exponential is always among the models.
func (r Request) GroupedBy(by string) Request {
	models := r.Options.Models
	if len(models) == 0 {
		models = []string{fit.Lognormal, fit.Exponential}
	}
	r.By = by
	r.Options.Models = append(slices.Clip(models), fit.StretchedExponential)
	return r
}

// Group is the fit of one group of a log's jobs. If its Result is nil, it has too few
// values, or else too few different ones.
type Group struct {
	Fit
	Name            string
	Unknown         bool // as in grouping.Group
	Jobs, Values    int
	TooFewDifferent bool
}

// ErrNoGroups says that no job records what the jobs are to be grouped by.
var ErrNoGroups = errors.New("no job is in a known group")

// TooManyGroupsError says that there are more than MostGroups.
type TooManyGroupsError struct{ Groups int }

func (e *TooManyGroupsError) Error() string { return fmt.Sprintf("%d groups are too many", e.Groups) }

// GroupError is an error in fitting one group.
type GroupError struct {
	Name string
	Err  error
}

func (e *GroupError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *GroupError) Unwrap() error { return e.Err }

// FitGroups fits each group of t as if it alone had been selected, but at the resolution
// of the whole log, which a small group could not tell.
func (r Request) FitGroups(
	ctx context.Context, t *job.Table, resolution float64, progress study.Progress,
) ([]Group, error) {
	groups := grouping.Split(t, r.By)
	switch {
	case len(groups) == 0 || groups[0].Unknown:
		return nil, ErrNoGroups
	case len(groups) > MostGroups:
		return nil, &TooManyGroupsError{Groups: len(groups)}
	}

	steps := max(1, r.Options.Bootstrap) // of each group
	tracker := progress.Start("fitting each "+r.By+" of", int64(len(groups))*int64(steps))
	defer tracker.Finish()

	fitted := make([]Group, len(groups))
	for i, g := range groups {
		var done atomic.Int64
		options := r.OptionsAt(resolution)
		options.Progress = func() {
			done.Add(1)
			tracker.Add(1)
		}
		var err error
		fitted[i], err = fitGroup(ctx, g, r.Of, options)
		if err != nil {
			return nil, &GroupError{Name: g.Name, Err: err}
		}
		tracker.Add(steps - int(done.Load()))
	}
	return fitted, ctx.Err()
}

func fitGroup(ctx context.Context, g grouping.Group, of logstat.Quantity, options fit.Options) (Group, error) {
	jobs, err := g.Jobs()
	if err != nil {
		return Group{}, err
	}
	sample := logstat.SampleOf(jobs, of)
	group := Group{
		Fit:     Fit{Resolution: options.Resolution, Lacking: sample.Lacking},
		Name:    g.Name,
		Unknown: g.Unknown,
		Jobs:    g.Len(),
		Values:  len(sample.Values),
	}
	if group.Values < leastInGroup {
		return group, nil
	}

	result, err := fit.Fit(ctx, sample.Sample, options)
	if errors.Is(err, fit.ErrTooFew) {
		group.TooFewDifferent = true
		return group, nil
	}
	if err != nil {
		return Group{}, err
	}
	group.Values = result.N // the options may drop some
	if group.Values >= leastInGroup {
		group.Result = result
	}
	return group, nil
}

// BetaRange tells how far β differs between groups.
type BetaRange struct {
	Groups          int   // the known groups that have a β
	Lowest, Highest Group // of those, if there are any
	Busiest         bool  // whether only the MostCompared with the most jobs were compared
}

// RangeOfBeta compares the groups that FitGroups returned.
func RangeOfBeta(groups []Group, by string) BetaRange {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return g.Beta() == nil || g.Unknown })
	r := BetaRange{Groups: len(groups)}
	if !grouping.Ordered(by) && len(groups) > MostCompared {
		groups = groups[:MostCompared]
		r.Busiest = true
	}
	for i, g := range groups {
		if i == 0 || g.Beta().Value < r.Lowest.Beta().Value {
			r.Lowest = g
		}
		if i == 0 || g.Beta().Value >= r.Highest.Beta().Value {
			r.Highest = g
		}
	}
	return r
}

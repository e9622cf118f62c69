package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tracekit/fit"
	"tracekit/internal/render/units"
	"tracekit/internal/study/grouping"
	"tracekit/job"
)

// This file fits each group of a log, for fit --by.

const (
	// leastInGroup is the fewest values that are fitted. Of hundreds of smaller groups,
	// many would show an extreme β by chance.
	leastInGroup = 20
	mostGroups   = 100_000
	// mostDrawn is the most groups in a figure or a sentence, unless they follow each other.
	mostDrawn = 12
)

// fittedGroup is one group of a log's jobs. Without a Result, it has a reason.
type fittedGroup struct {
	fittedLog
	jobs, values int
	unknown      bool
	noFit        string
}

// fitGroups fits each group of t as if it alone had been selected, but at the
// resolution of the whole, s.
func (c *console) fitGroups(ctx context.Context, t *job.Table, s sample, r fitRequest) ([]fittedGroup, error) {
	groups := grouping.Split(t, r.by)
	switch {
	case groups[0].Unknown:
		return nil, about(s.path, fmt.Errorf("these jobs have no recorded %s; choose another --by", r.by))
	case len(groups) > mostGroups:
		return nil, about(s.path, fmt.Errorf("--by %s gives %s groups, and the most is %s; select fewer jobs",
			r.by, units.Count(len(groups)), units.Count(mostGroups)))
	}
	options := r.options(s)
	steps := max(1, r.fit.Bootstrap)
	bar := c.progress("fitting each "+r.by+" of "+s.name, int64(len(groups))*int64(steps))
	defer bar.finish()
	options.Progress = func() { bar.add(1) }

	fitted := make([]fittedGroup, len(groups))
	for i, g := range groups {
		jobs, err := g.Jobs()
		if err != nil {
			return nil, about(s.path, err)
		}
		data, lacking := r.of.Sample(jobs)
		f := fittedGroup{jobs: g.Len(), values: len(data.Values), unknown: g.Unknown, noFit: "too few " + r.of.Plural}
		f.sample = sample{path: s.path, name: g.Name, resolution: s.resolution, lacking: lacking}
		if f.values >= leastInGroup {
			f.Result, err = fit.Fit(ctx, data, options)
		}
		switch {
		case errors.Is(err, fit.ErrTooFew):
			f.noFit = "too few different values"
		case err != nil:
			return nil, about(s.path, fmt.Errorf("cannot fit the %s of %s %s: %w", r.of.Plural, r.by, g.Name, err))
		case f.Result != nil && f.N < leastInGroup:
			f.values, f.Result = f.N, nil
		case f.Result != nil:
			f.values, f.noFit = f.N, ""
		}
		fitted[i] = f
		bar.count.Store(int64(i+1) * int64(steps))
	}
	bar.finish()
	c.noticeAboutGroups(s.path, fitted, r)
	return fitted, ctx.Err()
}

// noticeAboutGroups counts the groups that have each kind of warning.
func (c *console) noticeAboutGroups(path string, groups []fittedGroup, r fitRequest) {
	for _, kind := range [][2]string{
		{"few-values", "there are under 50 " + r.of.Plural + ", so the intervals are rough"},
		{"few-blocks", "there are under 10 days or weeks to compare, so the intervals rest on runs of consecutive values"},
		{"coarse", "nearly all values are multiples of a step above the resolution" + r.advice("coarse")},
		{"many-zeros", "over 20% of the values are 0, which biases β" + r.advice("many-zeros")},
		{"excess-zeros", "there are far more zeros than the best fit expects" + r.advice("excess-zeros")},
		{"failed-replicates", "a model has no finite fit in many resamples, and keeps its usual intervals"},
	} {
		count := 0
		for _, g := range groups {
			if g.Result != nil &&
				slices.ContainsFunc(g.Warnings, func(w fit.Warning) bool { return w.Kind == kind[0] }) {
				count++
			}
		}
		if count > 0 {
			c.noticeAbout(
				path,
				fmt.Sprintf("in %s of %s, %s", units.Count(count), units.Plural(len(groups), "group"), kind[1]),
			)
		}
	}
}

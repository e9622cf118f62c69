package sites

import (
	"context"
	"errors"
	"slices"

	"tracekit/internal/study/compare"
	"tracekit/replay/site"
)

// ErrBoundToCalendar is returned for resampling at a site whose rules belong to the log's own weeks.
var ErrBoundToCalendar = errors.New("this site has outages or holds, which belong to the log's own weeks, " +
	"so it cannot be resampled; drop --resample, or use a site without them")

// CanResample reports whether the rules of s hold in any week.
func CanResample(s *site.Site) bool { return len(s.Outages) == 0 && s.Holds == site.NoHolds }

// resample runs each case on the draws, at its first phase.
func (r *Result) resample(ctx context.Context, o Options) error {
	if o.Resamples == 0 {
		return nil
	}
	if slices.ContainsFunc(r.Experiment.Cases, func(c Case) bool { return !CanResample(c.Site) }) {
		return ErrBoundToCalendar
	}
	options := compare.Options{Weights: o.Weights, Resamples: o.Resamples, Progress: o.Progress}
	var err error
	r.resampled, err = r.Experiment.Experiment.Compare(ctx, options)
	return err
}

// AsComparison returns the runs, in their order, as those of a plain replay. They have their draws, if
// the log was resampled.
func (r Result) AsComparison() compare.Result {
	c := compare.Result{
		Experiment: r.Experiment.Experiment,
		Weights:    r.Weights,
		Schedules:  r.Schedules,
		Resampling: r.resampled.Resampling,
	}
	for i, run := range r.Runs {
		plain := compare.Run{
			Name:   run.Name,
			Procs:  run.Procs,
			Random: compare.IsRandom(run.Name),
			Tally:  run.Tally,
			Rank:   i + 1,
		}
		if c.IsResampled() {
			plain.Draws = r.resampled.Runs[i].Draws
		}
		c.Runs = append(c.Runs, plain)
	}
	return c
}

// HasBestRival reports whether one of the rivals clearly has the lowest loss.
func (r Result) HasBestRival() bool {
	c := r.AsComparison()
	c.Runs = slices.DeleteFunc(c.Runs, func(run compare.Run) bool { return run.Name == r.Experiment.Baseline })
	return len(c.Leaders(compare.Loss)) == 1
}

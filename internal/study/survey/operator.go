package survey

import (
	"context"
	"errors"

	"tracekit/internal/study"
	"tracekit/internal/study/explain"
	"tracekit/internal/study/selection"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/usage"
)

// This file has the studies of the recorded machine. No change that the Request asks for bears on them.

// Use is the usage by period, and by who used the machine.
type Use struct {
	ByPeriod usage.Result
	ByOwner  *usage.Result // by account, else by user; nil if the log names fewer than two of each
	Err      error
}

// Causes is why the jobs waited.
type Causes struct {
	explain.Result
	Err error
}

// MostExplained is the most jobs of a log whose site a survey settles unasked. Beyond it, that would
// take longer than all the rest.
const MostExplained = 150_000

// ErrManyJobs says that a log has more than MostExplained jobs.
var ErrManyJobs = errors.New("too many jobs")

func measureUse(ctx context.Context, log selection.Log) Use {
	var u Use
	u.ByPeriod, u.Err = usage.Measure(ctx, log, []string{usage.FittingUnit(log)})
	for _, field := range []string{"account", "user"} {
		if r, err := usage.Measure(ctx, log, []string{field}); err == nil && len(r.Rows) > 1 {
			u.ByOwner = &r
			break
		}
	}
	return u
}

// RecordedSite returns the site that is taken to have made the log.
func (r Request) RecordedSite() sites.Source {
	switch {
	case r.Site == nil:
		return sites.Source{Name: sites.Auto}
	case r.Site.Baseline != nil:
		return *r.Site.Baseline
	}
	return r.Site.Site
}

func (s *Survey) findCauses(ctx context.Context, progress study.Progress) Causes {
	r := s.Request
	if s.Log.Whole.Len() > MostExplained && r.Site == nil && s.Info.Waits.N > 0 {
		return Causes{Err: ErrManyJobs}
	}
	q := explain.Request{
		Log:      s.Log,
		Site:     r.RecordedSite(),
		NoCheck:  true,
		Seed:     r.Setup.Settings.Seed,
		Progress: progress,
	}
	q.Log.Request.Machine = 0
	if q.Site.Site == nil {
		q.Log.Request.Machine = r.GivenProcs
	}
	result, err := explain.Run(ctx, q)
	return Causes{Result: result, Err: err}
}

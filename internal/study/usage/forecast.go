package usage

import (
	"context"
	"errors"
	"fmt"

	"tracekit/internal/accounting"
	"tracekit/internal/study/selection"
	"tracekit/job"
	"tracekit/logstat"
)

// Job describes a job whose wait is asked for. The zero value asks for all classes.
type Job struct {
	Procs     int
	Requested job.Time // 0 for any
}

// Forecast is the waits to expect.
type Forecast struct {
	*logstat.WaitForecast
	Job   Job
	Waits []logstat.ExpectedWait // at least one
	// Widened says that a row is of a wider class than the job's.
	Widened bool

	Verdict Verdict
}

// Verdict says how the 90% quantile did on later jobs.
type Verdict int

// The verdicts.
const (
	Held Verdict = iota // it covered 85% to 95% of them
	TooLow
	TooHigh
	Unchecked
)

// Expect forecasts waits from the selected jobs.
func Expect(ctx context.Context, log selection.Log, j Job) (Forecast, error) {
	all, err := logstat.ExpectWaits(ctx, log.Table)
	if err != nil {
		return Forecast{}, err
	}
	f := Forecast{WaitForecast: all, Job: j, Waits: all.Classes, Verdict: judge(all.Check)}
	if j.Procs == 0 {
		if len(f.Waits) == 0 {
			return f, errors.New("no class of jobs is large enough for a row of its own; ask for one with --job-procs")
		}
		return f, nil
	}

	size := accounting.SizeName(accounting.SizeClass(j.Procs))
	f.Waits = all.For(j.Procs, j.Requested)
	if len(f.Waits) == 0 {
		return f, fmt.Errorf("no job of size %s has started lately, so its wait is unknown; "+
			"--by size shows the log's sizes", size)
	}
	for _, w := range f.Waits {
		if w.Size != size || j.Requested > 0 && w.Length != accounting.LengthName(accounting.LengthClass(j.Requested)) {
			f.Widened = true
		}
	}
	return f, nil
}

func judge(check logstat.ForecastCheck) Verdict {
	switch {
	case check.Jobs == 0:
		return Unchecked
	case check.WithinP90 < 0.85:
		return TooLow
	case check.WithinP90 > 0.95:
		return TooHigh
	}
	return Held
}

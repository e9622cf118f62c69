package synth

import (
	"errors"
	"math"
	"math/rand/v2"

	"tracekit/job"
)

// Limits gives each job a maximum wait or a minimum delay, drawn evenly from a range and
// rounded to a second.
type Limits struct {
	// From and To are seconds, or with TimesRequested multiples of the job's requested time.
	// The run time stands in for a requested time that is unknown.
	From, To       float64
	TimesRequested bool
}

func (l *Limits) check() error {
	if l != nil && !(0 <= l.From && l.From <= l.To && l.To <= job.MaxTime.Seconds()) {
		return errors.New("a range of limits must run upward, from 0 to at most 1e+11")
	}
	return nil
}

func (l *Limits) draw(r *rand.Rand, j *job.Job) job.Time {
	limit := l.From + (l.To-l.From)*r.Float64()
	switch {
	case l.TimesRequested && j.RequestedTime > 0:
		limit *= j.RequestedTime.Seconds()
	case l.TimesRequested:
		limit *= max(j.Run, 0).Seconds()
	}
	return job.Time(math.Round(min(limit, job.MaxTime.Seconds()))) * job.Second
}

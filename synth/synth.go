// Package synth makes synthetic workloads: gaps drawn from a law, and jobs drawn
// from a log or a preset. It also has the hierarchy model, which reads the shape of
// that law as a number of levels.
package synth

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"tracekit/job"
)

// MaxJobs is the most jobs in one workload.
const MaxJobs = 2_000_000_000

// Spec describes a workload.
//
// Workloads with one Seed share their random numbers: they have the same jobs if
// they have the same Mix, and each gap is the same quantile of its law. So the
// differences between them are paired.
type Spec struct {
	Jobs int
	Gaps Gaps
	Mix  Mix
	// Resolution is the step to which submit times are floored, as a log's clock
	// does. If 0 it is a second.
	Resolution job.Time
	Seed       uint64
}

// Check reports a spec that cannot be generated. [Generate] calls it too.
func (s Spec) Check() error {
	l, err := s.Gaps.law()
	switch {
	case err != nil:
		return err
	case s.Jobs < 1 || s.Jobs > MaxJobs || s.Resolution < 0 || s.Mix == nil:
		return fmt.Errorf("a workload needs a mix, 1 to %d jobs, and a resolution from 0 up", MaxJobs)
	}
	typical := l.Mean()
	if math.IsInf(typical, 1) {
		typical = l.Quantile(1 - 1/float64(s.Jobs+1))
	}
	if !(typical*float64(s.Jobs-1) <= job.MaxTime.Seconds()) {
		return errOverflow
	}
	return nil
}

var errOverflow = errors.New("the submit times would pass the limit of 1e+11 s; choose fewer jobs or shorter gaps")

// Generate hands each job to emit in turn, and so needs no memory for them. The
// first is submitted at 0, and they are numbered from 1. The next job overwrites
// the last. Generate stops at the first error, which it returns.
func Generate(ctx context.Context, s Spec, emit func(*job.Job) error) error {
	if err := s.Check(); err != nil {
		return err
	}
	gaps, _ := s.Gaps.law()
	step := s.Resolution
	if step == 0 {
		step = job.Second
	}
	forGaps := newRandom(s.Seed, 1)
	forJobs := newRandom(s.Seed, 2)

	var j job.Job
	var submit job.Time
	var excess float64 // of the true time over submit, in steps
	for i := range s.Jobs {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if i > 0 {
			var steps float64
			steps, excess = math.Modf(excess + gaps.Quantile(forGaps.Float64())/step.Seconds())
			if !(steps*float64(step) <= float64(job.MaxTime-submit)) {
				return errOverflow
			}
			submit += job.Time(steps) * step
		}
		s.Mix.Draw(forJobs, &j)
		j.ID = job.Name(i + 1)
		j.Submit = submit
		j.Line = job.Unknown
		if err := emit(&j); err != nil {
			return err
		}
	}
	return nil
}

// newRandom returns one of a seed's streams. ChaCha8 keeps neighbouring seeds unrelated.
func newRandom(seed uint64, stream byte) *rand.Rand {
	key := [32]byte{8: stream}
	for i := range 8 {
		key[i] = byte(seed >> (8 * i))
	}
	return rand.New(rand.NewChaCha8(key))
}

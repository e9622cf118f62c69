// Package synth makes synthetic workloads: gaps drawn from a model, and jobs drawn
// from a log or a preset, or whole weeks drawn from a log. It also has the hierarchy model,
// which reads the shape of the gaps as a number of levels.
package synth

import (
	"cmp"
	"context"
	"encoding/binary"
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
// they have the same Mix, and each gap is the same quantile of its model. So the
// differences between them are paired.
type Spec struct {
	Jobs int
	Gaps Gaps
	Mix  Mix
	// Resolution is the step to which submit times are floored, as a log's clock
	// does. If 0 it is a second.
	Resolution job.Time
	Seed       uint64
	// MaxWait and MinDelay, unless nil, give each job a limit of its own.
	MaxWait, MinDelay *Limits
}

// Check reports a spec that cannot be generated. [Generate] calls it too.
func (s Spec) Check() error {
	gaps, err := s.Gaps.distribution()
	if err != nil {
		return err
	}
	if s.Jobs < 1 || s.Jobs > MaxJobs || s.Resolution < 0 || s.Mix == nil {
		return fmt.Errorf("a workload needs a mix, 1 to %d jobs, and a resolution from 0 up", MaxJobs)
	}
	if err := errors.Join(s.MaxWait.check(), s.MinDelay.check()); err != nil {
		return err
	}

	gap := gaps.Mean()
	if math.IsInf(gap, 1) { // take the longest gap that so many jobs are likely to have
		gap = gaps.Quantile(1 - 1/float64(s.Jobs+1))
	}
	if !(gap*float64(s.Jobs-1) <= job.MaxTime.Seconds()) {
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
	gaps, _ := s.Gaps.distribution()
	submits := clock{step: cmp.Or(s.Resolution, job.Second), cycle: models[s.Gaps.Model].cycle}
	forGaps := newRandom(s.Seed, gapStream)
	forJobs := newRandom(s.Seed, jobStream)
	forWaits := newRandom(s.Seed, waitStream)
	forDelays := newRandom(s.Seed, delayStream)

	var j job.Job
	for i := range s.Jobs {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if i > 0 {
			gap := gaps.Quantile(forGaps.Float64())
			if err := submits.advance(gap); err != nil {
				return err
			}
		}

		s.Mix.Draw(forJobs, &j)
		j.ID = job.Name(i + 1)
		j.Submit = submits.time()
		if s.MaxWait != nil {
			j.MaxWait = s.MaxWait.draw(forWaits, &j)
		}
		if s.MinDelay != nil {
			j.MinDelay = s.MinDelay.draw(forDelays, &j)
		}
		j.Line = job.Unknown
		if err := emit(&j); err != nil {
			return err
		}
	}
	return nil
}

// clock adds up gaps, and shows their sum floored to a step. It keeps what it floors away:
// with a step of 1 s, three gaps of 0.4 s show as 0, 0 and 1.
type clock struct {
	step     job.Time
	now      job.Time
	fraction float64     // of a step, by which the true time is ahead of now
	cycle    *dailyCycle // nil if the clock runs evenly
}

func (c *clock) time() job.Time {
	if c.cycle == nil {
		return c.now
	}
	even := c.now.Seconds() + c.fraction*c.step.Seconds()
	return job.Time(c.cycle.timeOf(even)/c.step.Seconds()) * c.step
}

func (c *clock) advance(seconds float64) error {
	steps, fraction := math.Modf(c.fraction + seconds/c.step.Seconds())
	if !(steps*float64(c.step) <= float64(job.MaxTime-c.now)) {
		return errOverflow
	}
	c.now += job.Time(steps) * c.step
	c.fraction = fraction
	return nil
}

// Each part of a workload has random numbers of its own, so that a change in one leaves the others.
const (
	gapStream   = 1
	jobStream   = 2
	blockStream = 3
	waitStream  = 4
	delayStream = 5
)

// newRandom returns one of a seed's streams. ChaCha8 keeps neighbouring seeds unrelated.
func newRandom(seed uint64, stream byte) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:8], seed)
	key[8] = stream
	return rand.New(rand.NewChaCha8(key))
}

// Package arrivals gives the jobs of a log other submit times, at the same mean rate.
package arrivals

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"tracekit/fit"
	"tracekit/internal/study/burst"
	"tracekit/job"
	"tracekit/synth"
)

// Kind is a way for jobs to arrive.
type Kind string

// The kinds. Each keeps less of the log than the one before.
const (
	Log      Kind = "log"      // the gaps as logged
	Shuffled Kind = "shuffled" // the same gaps, in a random order
	Fitted   Kind = "fitted"   // independent gaps from a fitted model
	Poisson  Kind = "poisson"  // independent exponential gaps
)

// Kinds returns all kinds.
func Kinds() []Kind { return []Kind{Log, Shuffled, Fitted, Poisson} }

// ErrNoGaps is returned for jobs that all arrive at once.
var ErrNoGaps = errors.New("all jobs are submitted at once, so there are no gaps to change")

// Source draws other arrivals for some jobs. Any number of goroutines may use it.
type Source struct {
	burst.Arrivals
	// Law is the model of Fitted gaps. Only its shape matters.
	Law synth.Gaps
	// ShuffleJobs also puts the jobs in a random order, in each kind but Log.
	ShuffleJobs bool

	jobs *job.Table
}

// NewSource takes jobs that are in arrival order.
func NewSource(jobs *job.Table) (*Source, error) {
	s := &Source{Arrivals: burst.ArrivalsOf(jobs), jobs: jobs}
	if s.Span() == 0 {
		return nil, ErrNoGaps
	}
	return s, nil
}

// Draw returns the jobs with other gaps between them. The first and the last submit
// stay where they are, and so does the offered load. With one seed and repeat, all kinds
// have the jobs in one order, and Fitted and Poisson gaps are the same quantiles of their models.
func (s *Source) Draw(ctx context.Context, kind Kind, seed uint64, repeat int) (*job.Table, error) {
	if kind == Log {
		return s.jobs, nil
	}
	seed = rand.NewPCG(seed, uint64(repeat)).Uint64()
	times, err := s.drawTimes(ctx, kind, seed)
	if err != nil {
		return nil, err
	}
	var order []int // nil keeps the log's order
	if s.ShuffleJobs {
		order = rand.New(rand.NewPCG(seed, 1)).Perm(len(times))
	}

	t := s.jobs.Empty()
	for i, submit := range times {
		index := i
		if order != nil {
			index = order[i]
		}
		j := *s.jobs.At(index)
		j.Submit = submit
		j.Wait = job.Unknown
		j.DetailsKey = j.DetailsKey.Moved()
		if err := t.Add(&j); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (s *Source) drawTimes(ctx context.Context, kind Kind, seed uint64) ([]job.Time, error) {
	switch kind {
	case Shuffled:
		return Shuffle(s.Times, seed), nil
	case Fitted:
		return s.independent(ctx, s.Law, seed)
	default:
		exponential := synth.Gaps{Model: fit.Exponential, Params: map[string]float64{"mean": 1}}
		return s.independent(ctx, exponential, seed)
	}
}

// Shuffle returns times with the same start and the same gaps, in a random order.
func Shuffle(times []job.Time, seed uint64) []job.Time {
	// One slice holds first the start and the gaps, and then their running sum.
	shuffled := make([]job.Time, len(times))
	shuffled[0] = times[0]
	gaps := shuffled[1:]
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}

	random := rand.New(rand.NewPCG(seed, 0))
	random.Shuffle(len(gaps), func(i, k int) { gaps[i], gaps[k] = gaps[k], gaps[i] })

	for i := 1; i < len(shuffled); i++ {
		shuffled[i] += shuffled[i-1]
	}
	return shuffled
}

// independent draws gaps, scales them so that they fill the log's span, and floors the
// times as its clock did. The mean of a heavy-tailed sample can be far from its model's,
// and such a change of load would hide the effect that is looked for.
func (s *Source) independent(ctx context.Context, law synth.Gaps, seed uint64) ([]job.Time, error) {
	const mean = 100 // seconds: far above a millisecond, and far from overflow with the most jobs
	law, err := law.WithMean(mean)
	if err != nil {
		return nil, err
	}
	times := make([]job.Time, 0, len(s.Times))
	spec := synth.Spec{Jobs: len(s.Times), Gaps: law, Mix: noMix{}, Resolution: job.Millisecond, Seed: seed}
	err = synth.Generate(ctx, spec, func(j *job.Job) error {
		times = append(times, j.Submit)
		return nil
	})
	if err != nil {
		return nil, err
	}

	last := len(times) - 1
	steps := float64(s.Span() / s.Resolution)
	total := float64(max(times[last], 1))
	for i, t := range times {
		times[i] = s.Times[0] + job.Time(math.Floor(float64(t)/total*steps))*s.Resolution
	}
	times[last] = s.Times[last]
	return times, nil
}

// noMix draws nothing, where only the submit times are wanted.
type noMix struct{}

func (noMix) Draw(*rand.Rand, *job.Job) {}
func (noMix) Work(int) float64          { return 0 }

package synth

import (
	"fmt"
	"math/rand/v2"

	"tracekit/job"
)

// Mix is a population of jobs to draw from.
type Mix interface {
	// Draw sets all that describes a job itself: its size, times, user and the like.
	Draw(r *rand.Rand, j *job.Job)
	// Work returns the mean processor-seconds that a drawn job takes in a replay on a
	// machine of the given size. One that is too wide for it takes none.
	Work(machine int) float64
}

// Resample returns the mix that draws whole jobs from t, so that the ties between
// their size, times and user survive. It draws those with a run time above 0 and a
// size. Their names are those of t.
func Resample(t *job.Table) (Mix, error) {
	usable := t.Filter(func(j *job.Job) bool { return j.Area() > 0 })
	if usable.Len() == 0 {
		return nil, fmt.Errorf(
			"%w can be drawn from: each needs a run time above 0 and a processor count",
			job.ErrNoJobs,
		)
	}
	return pool{usable}, nil
}

type pool struct {
	jobs *job.Table
}

func (p pool) Draw(r *rand.Rand, j *job.Job) {
	*j = *p.jobs.At(r.IntN(p.jobs.Len()))
	// These belong to its place in the log.
	j.Wait = job.Unknown
	j.Preceding = job.Unknown
	j.ThinkTime = job.Unknown
}

func (p pool) Work(machine int) float64 {
	var sum float64
	for _, j := range p.jobs.All() {
		procs, run := j.RequestedProcs, j.Run
		if procs <= 0 {
			procs = j.Procs
		}
		if j.RequestedTime > 0 {
			run = min(run, j.RequestedTime)
		}
		if int(procs) <= machine {
			sum += float64(procs) * run.Seconds()
		}
	}
	return sum / float64(p.jobs.Len())
}

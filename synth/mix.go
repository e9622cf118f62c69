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

// Resample returns the mix that draws whole jobs from t, so that their size, times
// and user stay correlated. It draws those with a run time above 0 and a
// size. Their names are those of t.
func Resample(t *job.Table) (Mix, error) {
	usable := t.Filter(func(j *job.Job) bool { return j.Area() > 0 })
	if usable.Len() == 0 {
		return nil, fmt.Errorf("%w can be drawn from: each needs a run time above 0 and a processor count",
			job.ErrNoJobs)
	}
	return resampled{jobs: usable}, nil
}

type resampled struct {
	jobs *job.Table
}

func (m resampled) Draw(r *rand.Rand, j *job.Job) {
	*j = *m.jobs.At(r.IntN(m.jobs.Len()))
	j.Wait = job.Unknown
	detach(j)
}

// detach removes what ties a job to the others around it in its log.
func detach(j *job.Job) {
	j.Preceding = job.Unknown
	j.ThinkTime = job.Unknown
	j.DetailsKey = j.DetailsKey.Moved()
}

func (m resampled) Work(machine int) float64 {
	var sum float64
	for _, j := range m.jobs.All() {
		procs := j.RequestedProcs
		if procs <= 0 {
			procs = j.Procs
		}
		run := j.Run
		if j.RequestedTime > 0 { // a replay kills the job at that time
			run = min(run, j.RequestedTime)
		}
		if int(procs) <= machine {
			sum += float64(procs) * run.Seconds()
		}
	}
	return sum / float64(m.jobs.Len())
}

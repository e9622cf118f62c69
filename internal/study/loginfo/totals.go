package loginfo

import (
	"math"

	"tracekit/internal/study/selection"
	"tracekit/job"
)

// Totals are sums and counts over the selected jobs. What the log does not record is NaN.
type Totals struct {
	Partitions, Accounts float64

	// Hours are of run time, times the job's size, its requested processors, or its GPUs.
	CoreHours, RequestedCoreHours, GPUHours float64
	GPUJobs                                 float64

	WithinGrace int // jobs; see job.Job.WithinGrace
}

func totalsOf(log selection.Log) Totals {
	var cores, requested, gpus sum
	gpuJobs := math.NaN()
	withinGrace := 0
	lastPartition := job.Name(job.Unknown) // most jobs repeat it, which saves a look-up
	partitions := map[job.Name]bool{}
	accounts := map[job.Name]bool{}
	for _, j := range log.All() {
		if j.Partition != job.Unknown && j.Partition != lastPartition {
			partitions[j.Partition] = true
			lastPartition = j.Partition
		}
		if j.WithinGrace() {
			withinGrace++
		}
		cores.add(j.Width(), j.Run)
		requested.add(int(j.RequestedProcs), j.Run)
		if j.DetailsKey == 0 {
			continue
		}

		d := log.Details(j)
		if d.Account != job.Unknown {
			accounts[d.Account] = true
		}
		gpus.add(int(d.GPUs), j.Run)
		if d.GPUs != job.Unknown && math.IsNaN(gpuJobs) {
			gpuJobs = 0
		}
		if d.GPUs > 0 {
			gpuJobs++
		}
	}

	unit := float64(log.ProcsPerUnit())
	return Totals{
		Partitions:         countOrNaN(len(partitions)),
		Accounts:           countOrNaN(len(accounts)),
		CoreHours:          cores.hours() * unit,
		RequestedCoreHours: requested.hours() * unit,
		GPUHours:           gpus.hours(),
		GPUJobs:            gpuJobs,
		WithinGrace:        withinGrace,
	}
}

// sum adds up counts times durations, where both are known.
type sum struct {
	seconds float64
	known   bool
}

func (s *sum) add(count int, duration job.Time) {
	if count != job.Unknown && duration != job.Unknown {
		s.seconds += float64(count) * duration.Seconds()
		s.known = true
	}
}

func (s sum) hours() float64 {
	if !s.known {
		return math.NaN()
	}
	return s.seconds / job.Hour.Seconds()
}

func countOrNaN(n int) float64 {
	if n == 0 {
		return math.NaN()
	}
	return float64(n)
}

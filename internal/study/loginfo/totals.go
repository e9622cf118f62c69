package loginfo

import (
	"math"

	"tracekit/internal/accounting"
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
	var cores, requested, gpus accounting.Hours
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
		cores.Add(j.Width(), j.Run)
		requested.Add(int(j.RequestedProcs), j.Run)
		if j.DetailsKey == 0 {
			continue
		}

		d := log.Details(j)
		if d.Account != job.Unknown {
			accounts[d.Account] = true
		}
		gpus.Add(int(d.GPUs), j.Run)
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
		CoreHours:          cores.Sum() * unit,
		RequestedCoreHours: requested.Sum() * unit,
		GPUHours:           gpus.Sum(),
		GPUJobs:            gpuJobs,
		WithinGrace:        withinGrace,
	}
}

func countOrNaN(n int) float64 {
	if n == 0 {
		return math.NaN()
	}
	return float64(n)
}

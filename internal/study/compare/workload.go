package compare

import (
	"errors"
	"fmt"
	"math"

	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
)

// NewWorkload is replay.NewWorkload, with hints for a log that lacks its machine's size.
func NewWorkload(t *job.Table, o replay.Options) (*replay.Workload, error) {
	w, err := replay.NewWorkload(t, o)
	if !errors.Is(err, replay.ErrNoMachine) {
		return w, err
	}
	if _, err := replay.NewWorkload(t, replay.Options{Procs: math.MaxInt32}); err != nil {
		return nil, err // no size would help
	}
	return nil, MissingMachine(t)
}

// MissingMachine returns replay.ErrNoMachine, with what t tells of the machine's size.
func MissingMachine(t *job.Table) error {
	widest := 0
	for _, j := range t.All() {
		widest = max(widest, int(j.Procs), int(j.RequestedProcs))
	}
	hint := "the largest job has " + units.Count(widest)
	if peak := t.PeakProcs(); peak != job.Unknown {
		hint += ", and the recorded peak is " + units.Count(peak)
	}
	return fmt.Errorf("%w; give them with --procs (%s)", replay.ErrNoMachine, hint)
}

// Cautions returns what makes the simulated waits of w too short. The workload was made
// with the options, from the selected jobs of a log.
func Cautions(w *replay.Workload, o replay.Options, selected job.Selection) []Warning {
	const (
		notableExcess = 1.1  // allocated over requested processor time
		notableShare  = 0.01 // of jobs without a requested time
	)
	var withoutRequest int
	var requested, allocated float64
	for i := range w.Len() {
		j := w.Job(i)
		if j.Source.RequestedTime <= 0 {
			withoutRequest++
		}
		requested += float64(j.Procs) * float64(j.Run)
		allocated += float64(j.Source.Width()) * float64(j.Run)
	}

	var warnings []Warning
	if allocated > notableExcess*requested {
		warnings = append(warnings, ExcessAllocation{Ratio: allocated / requested})
	}
	if share := float64(withoutRequest) / float64(w.Len()); share >= notableShare && !o.ExactEstimates {
		warnings = append(warnings, UnknownRequestedTimes{Share: share})
	}
	if DropsCompetitors(selected, o.Procs) {
		warnings = append(warnings, OnlySelectedJobs{Procs: w.Procs()})
	}
	return append(warnings, ignoredByOnePool(w.Table())...)
}

// ignoredByOnePool returns what the log tells of its machine beyond one pool of processors.
func ignoredByOnePool(t *job.Table) []Warning {
	gpuJobs := 0
	partitions := map[job.Name]bool{}
	last := job.Name(job.Unknown) // which spares most jobs a look into the map
	for _, j := range t.All() {
		if j.Partition != job.Unknown && j.Partition != last {
			partitions[j.Partition] = true
			last = j.Partition
		}
		if t.HasDetails() && t.Details(j).GPUs > 0 {
			gpuJobs++
		}
	}

	var warnings []Warning
	if gpuJobs > 0 {
		warnings = append(warnings, IgnoredGPUs{Jobs: gpuJobs})
	}
	if len(partitions) > 1 {
		warnings = append(warnings, IgnoredPartitions{Partitions: len(partitions)})
	}
	return warnings
}

// DropsCompetitors reports whether s leaves out jobs that used the same processors at the
// same time. A period does not, nor does a partition whose size is given.
func DropsCompetitors(s job.Selection, procs int) bool {
	byName := len(s.Users)+len(s.Groups)+len(s.Queues)+len(s.Statuses)+len(s.Accounts)+len(s.QOS) > 0
	bySize := s.MinProcs > 0 || s.MaxProcs > 0 || s.Largest > 0
	byPartition := len(s.Partitions) > 0 && procs == 0
	return byName || bySize || byPartition
}

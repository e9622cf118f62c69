package compare

import (
	"cmp"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/study/agreement"
	"tracekit/internal/study/breakdown"
	"tracekit/replay"
)

// Result is a comparison of policies.
type Result struct {
	Experiment Experiment
	Weights    replay.Weights

	By              string // the field that Groups go by, or empty
	Groups, Streams breakdown.Groups

	Runs      []Run              // of each candidate, and then of the baseline on its own machine
	Schedules []*replay.Schedule // of each candidate, if they were to be kept
	Warnings  []Warning          // about the input, beyond those of the Experiment
	Agreement BaselineAgreement

	Resampling Resampling // zero if the log is not resampled
	Unfinished []string   // the candidates that an interrupt has left without a run
}

// Run holds the measures of one schedule.
type Run struct {
	Name       string
	Procs      int
	OwnMachine bool // whether it is not on the experiment's machine
	Random     bool // whether its order depends on the seed

	breakdown.Tally
	Groups, Streams []breakdown.Tally // in the order of the Result's
	WithinGrace     int               // those of the killed jobs that are [job.Job.WithinGrace]
	TotalLoss       float64
	Rank            int // from 1; see Result.Ranked

	Draws []replay.Measures // in each resampled log; none for the recorded schedule

	Agreement *agreement.Agreement // nil unless it is simulated with the log's machine and arrivals
}

// IsRecorded reports whether the run is the log's own schedule.
func (r Run) IsRecorded() bool { return r.Name == Recorded }

// Competes reports whether the run can win: it is simulated, on the experiment's machine.
func (r Run) Competes() bool { return !r.IsRecorded() && !r.OwnMachine }

// Label tells a run from all others of its Result.
func (r Run) Label() string {
	if r.OwnMachine {
		return r.Name + " on " + units.Count(r.Procs)
	}
	return r.Name
}

// Ranked returns the runs that compete by their loss, lowest first. After them come those
// in which no job runs, those on their own machines, and the recorded one.
func (r Result) Ranked() []Run {
	ranked := make([]Run, len(r.Runs))
	for _, run := range r.Runs {
		ranked[run.Rank-1] = run
	}
	return ranked
}

// rank sets each run's Rank. Ties keep their order.
func rank(runs []Run) {
	class := func(run *Run) int {
		switch {
		case run.IsRecorded():
			return 3
		case run.OwnMachine:
			return 2
		case run.Jobs == 0:
			return 1
		}
		return 0
	}
	sorted := make([]*Run, len(runs))
	for i := range runs {
		sorted[i] = &runs[i]
	}
	slices.SortStableFunc(sorted, func(a, b *Run) int {
		return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(a.TotalLoss, b.TotalLoss))
	})
	for i, run := range sorted {
		run.Rank = i + 1
	}
}

// Baseline returns the run that the others are compared with: the last of the baseline's
// name, which is the one on its own machine if there are two.
func (r Result) Baseline() Run {
	for _, run := range slices.Backward(r.Runs) {
		if run.Name == r.Experiment.Baseline {
			return run
		}
	}
	return r.Runs[0] // the recorded schedule, alone
}

// Rivals returns the runs that are compared with the baseline, by rank.
func (r Result) Rivals() []Run {
	baseline := r.Baseline()
	return slices.DeleteFunc(r.Ranked(), func(run Run) bool { return run.IsRecorded() || run.Rank == baseline.Rank })
}

// Competitors counts the runs that compete.
func (r Result) Competitors() int {
	count := 0
	for _, run := range r.Runs {
		if run.Competes() {
			count++
		}
	}
	return count
}

// AnyJobWaits reports whether a job waits in any simulated run.
func (r Result) AnyJobWaits() bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return !run.IsRecorded() && run.Wait.Max > 0 })
}

// GroupChanges says which groups wait less, and which longer, in a run than in the baseline.
func (r Result) GroupChanges(run Run) breakdown.Change {
	return breakdown.Compare(r.Baseline().Groups, run.Groups)
}

// GroupsWorstFirst returns the indexes of the groups: by the most that any rival raises their
// mean wait, and then by their mean wait in the baseline.
func (r Result) GroupsWorstFirst() []int {
	baseline := r.Baseline().Groups
	rivals := r.Rivals()
	order := make([]int, len(baseline))
	rise := make([]float64, len(baseline))
	for g := range baseline {
		order[g] = g
		rise[g] = math.Inf(-1)
		for _, run := range rivals {
			// Not max, which would keep the NaN of a group in which no job runs.
			if change := run.Groups[g].Wait.Mean - baseline[g].Wait.Mean; change > rise[g] {
				rise[g] = change
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(rise[b], rise[a]), cmp.Compare(baseline[b].Wait.Mean, baseline[a].Wait.Mean))
	})
	return order
}

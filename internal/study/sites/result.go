package sites

import (
	"cmp"
	"slices"

	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/replay"
)

// Result is a comparison at a site.
type Result struct {
	Experiment Experiment
	Weights    replay.Weights

	By     string  // the field that was asked for, which is the first of Fields; or empty
	Fields []Field // by which winners and losers are sought

	Runs      []Run              // of each candidate
	Schedules []*replay.Schedule // the first phase of each candidate, if they were to be kept
	Notes     []Note             // the Experiment's SiteNotes, and more

	resampled compare.Result // has the draws of each run; zero without resampling
}

// Field is the jobs split by their user, their size or the like.
type Field struct {
	Name string
	breakdown.Groups
}

// Baseline returns the run that the others are compared with.
func (r Result) Baseline() Run {
	return r.Runs[slices.Index(r.Experiment.Names(), r.Experiment.Baseline)]
}

// Rivals returns the simulated runs other than the baseline.
func (r Result) Rivals() []Run {
	isNone := func(run Run) bool { return run.IsRecorded() || run.Name == r.Experiment.Baseline }
	return slices.DeleteFunc(slices.Clone(r.Runs), isNone)
}

// Featured returns the rival that the answer is about: the changed site, or else the policy with
// the lowest loss. There must be a rival.
func (r Result) Featured() Run {
	if r.Experiment.IsChanged() {
		return r.Runs[0]
	}
	return slices.MinFunc(r.Rivals(), func(a, b Run) int { return a.Rank - b.Rank })
}

// SchedulesAtSite returns the schedules of Experiment.NamesAtSite, if they were kept.
func (r Result) SchedulesAtSite() []*replay.Schedule {
	var schedules []*replay.Schedule
	for i, s := range r.Schedules {
		if r.Runs[i].Name != BaselineRun {
			schedules = append(schedules, s)
		}
	}
	return schedules
}

// rank sets the loss of each run, and ranks by it those at the changed site. The others keep the rank 0.
func (r *Result) rank() {
	var competing []*Run
	for i := range r.Runs {
		run := &r.Runs[i]
		wait, idle, denied := run.Loss(r.Weights)
		run.TotalLoss = wait + idle + denied
		run.Rank = 0
		if !run.IsRecorded() && run.Name != BaselineRun {
			competing = append(competing, run)
		}
	}

	// The signs are turned so that NaN, the loss of a run in which no job starts, comes last.
	slices.SortStableFunc(competing, func(a, b *Run) int { return cmp.Compare(-b.TotalLoss, -a.TotalLoss) })
	for i, run := range competing {
		run.Rank = i + 1
	}
}

// Shift says who wins and who loses among the groups of one field.
type Shift struct {
	Differences []Difference // of each group
	Count       map[Verdict]int
	// Winner and Loser are the groups whose mean waits really fall most, and rise most; −1 for none.
	Winner, Loser int
}

// Shift compares the groups of r.Fields[field] in a rival with those in the baseline.
func (r Result) Shift(rival Run, field int) Shift {
	s := Shift{Count: map[Verdict]int{}, Winner: -1, Loser: -1}
	for g, before := range r.Baseline().GroupWaits[field] {
		d := Differ(before, rival.GroupWaits[field][g])
		s.Differences = append(s.Differences, d)
		s.Count[d.Verdict]++

		if d.Verdict == Shorter && (s.Winner < 0 || d.Rise < s.Differences[s.Winner].Rise) {
			s.Winner = g
		}
		if d.Verdict == Longer && (s.Loser < 0 || d.Rise > s.Differences[s.Loser].Rise) {
			s.Loser = g
		}
	}
	return s
}

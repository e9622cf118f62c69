// Package explain tells why the jobs of a log waited, which rules of the site are behind that, and
// how far those rules can be trusted.
//
// Why one job waited depends on all others. So the site is inferred from all jobs of the machine,
// and a selection picks only whose waits are summed up.
package explain

import (
	"cmp"
	"context"
	"slices"

	"tracekit/internal/study"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/selection"
	"tracekit/internal/study/sites"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// Request says what to explain, and under which rules.
type Request struct {
	// Log.Request.Machine, if above 0, is the recorded machine's size.
	Log  selection.Log
	Site sites.Source
	By   string // one of Fields, or empty

	NoCheck  bool // leaves out Trust.Check
	Seed     uint64
	Progress study.Progress
}

// Result is the explanation of a log's waits.
type Result struct {
	Tally // of the selected jobs

	By       string
	Groups   []Group
	Timeline Timeline

	// Log has all jobs of the machine. Selection is as the user wrote it, or empty.
	Log       *job.Table
	Selection string

	// Settled and all below it are unset if no job of the machine waited.
	Settled *sites.Settled
	Rules   Rules
	Trust   Trust

	Notes      []Note
	SiteNotes  []sites.Note
	Mismatches []sites.Mismatch
}

// Run explains the waits. It returns infer.ErrNoWaits for a log that records none, and an
// *infer.TooShortError if there are too few to infer a site from.
func Run(ctx context.Context, q Request) (Result, error) {
	r := Result{By: q.By, Selection: q.Log.Request.Text}
	if err := r.chooseMachine(q); err != nil {
		return Result{}, err
	}
	recorded, longest := countWaits(r.Log)
	if recorded == 0 {
		return Result{}, infer.ErrNoWaits
	}
	if longest == 0 {
		r.Jobs, _ = countWaits(q.Log.Table)
		return r, nil
	}

	request := sites.Request{Site: q.Site}
	request.Setup.Settings.Seed = q.Seed
	e, err := sites.NewExperiment(ctx, r.Log, request, q.Progress)
	if err != nil {
		return Result{}, err
	}
	r.Settled = e.Settled

	if err := r.findCauses(ctx, e.Workload, q); err != nil {
		return Result{}, err
	}
	if err := r.findTrust(ctx, e, q); err != nil {
		return Result{}, err
	}
	r.addNotes(e, q)
	return r, nil
}

func countWaits(t *job.Table) (recorded int, longest job.Time) {
	for _, j := range t.All() {
		if j.Wait != job.Unknown {
			recorded++
			longest = max(longest, j.Wait)
		}
	}
	return recorded, longest
}

// findCauses sums up the spells of the selected jobs.
func (r *Result) findCauses(ctx context.Context, w *replay.Workload, q Request) error {
	tracker := q.Progress.Start("finding the causes", 0)
	defer tracker.Finish()

	explained := explainedJobs(w, q.Log)
	if !slices.Contains(explained, true) {
		return ErrNoneSelected
	}
	groupOf := r.countJobs(w, explained)
	r.Timeline = newTimeline(w, explained)

	atLimits := make([]LimitWaits, len(r.Settled.Site.Limits))
	covered, err := site.Explain(ctx, w, r.Settled.Site, func(s site.Spell) {
		if !explained[s.Job] {
			return
		}
		r.add(s)
		r.Timeline.add(s)
		if groupOf != nil {
			r.Groups[groupOf[s.Job]].add(s)
		}
		if s.Limit >= 0 {
			atLimits[s.Limit].add(s)
		}
	})
	if err != nil {
		return err
	}

	r.Rules = newRules(r.Settled, r.Log, covered, atLimits)
	if period := q.Log.Request; cmp.Or(period.Since, period.Until) != "" {
		r.Rules.keepWithin(r.Timeline.Start, r.Timeline.End)
	}
	return nil
}

// explainedJobs marks the jobs of w that are selected, and have a recorded wait.
func explainedJobs(w *replay.Workload, log selection.Log) []bool {
	all := log.Len() == log.Whole.Len()
	selected := map[*job.Job]bool{} // the tables of one log share their rows
	if !all {
		for _, j := range log.All() {
			selected[j] = true
		}
	}

	explained := make([]bool, w.Len())
	for i, j := range w.Table().All() {
		explained[i] = j.Wait != job.Unknown && (all || selected[j])
	}
	return explained
}

// addNotes keeps those of the experiment that bear on the recorded schedule.
func (r *Result) addNotes(e sites.Experiment, q Request) {
	for _, note := range e.SiteNotes {
		switch n := note.(type) {
		case sites.Inferred:
		case sites.SizeFromPeak:
			r.Notes = append(r.Notes, SizeFromPeak{Procs: n.Procs})
		default:
			r.SiteNotes = append(r.SiteNotes, note)
		}
	}
	if inferred := r.Settled.Inferred; inferred != nil && !inferred.HasUsers {
		r.Notes = append(r.Notes, NoUsers{})
	}
	if leftOut := q.Log.Len() - r.Jobs; leftOut > 0 {
		r.Notes = append(r.Notes, LeftOut{Jobs: leftOut})
	}
	for _, note := range e.Notes {
		if _, ok := note.(compare.UnknownRequestedTimes); ok {
			r.Notes = append(r.Notes, NoRequestedTimes{})
		}
	}
}

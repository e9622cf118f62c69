package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/accounting"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/selection"
	"tracekit/internal/study/sites"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// JobResult is the explanation of one job's wait. Its Result has no groups, timeline or trust, and is
// without a site if the job did not wait.
type JobResult struct {
	Result
	ID  string
	Job job.Job
	// Records counts the selected jobs with this ID. Job is the one that waited longest.
	Records int

	Spells []Spell // in order of time, from the submit to the end of the wait
	Meanwhile
}

// Spell is a part of the wait with one cause. Its neighbors have another cause, resource or limit.
type Spell struct {
	Start, End job.Time
	Cause      site.Cause
	Resource   site.Resource
	Limit      *Limit // nil for other causes
}

// Meanwhile is what the other jobs did during a wait.
type Meanwhile struct {
	Utilization float64 // NaN for no wait
	Overtakers  int     // jobs that came later, and started earlier
	// Unfinished counts the jobs that had started by the end of the wait, but have no run time.
	// Their processors count as idle.
	Unfinished int
}

// RunJob explains the wait of the selected job that has an ID. In a log without IDs, jobs go by their line.
func RunJob(ctx context.Context, q Request, id string) (JobResult, error) {
	r := JobResult{ID: id}
	asked, err := r.findJob(q.Log)
	if err != nil {
		return JobResult{}, err
	}
	if err := r.chooseMachine(q); err != nil {
		return JobResult{}, err
	}
	r.Jobs = 1
	if asked.Wait > 0 {
		err = r.findSpells(ctx, q, asked)
	}
	r.lookAround()
	return r, err
}

// findJob fails unless the job can be explained.
func (r *JobResult) findJob(log selection.Log) (*job.Job, error) {
	var found *job.Job
	for _, j := range log.All() {
		if idOf(log.Table, j) != r.ID {
			continue
		}
		r.Records++
		if found == nil || j.Wait > found.Wait {
			found = j
		}
	}
	switch {
	case found == nil:
		return nil, noSuchJob(log, r.ID)
	case found.Wait == job.Unknown:
		return nil, fmt.Errorf("the log has no start of job %s, so its wait is unknown; "+
			"if it is still pending, export the log again when it has run", r.ID)
	case found.Wait > 0 && found.Width() == job.Unknown:
		return nil, fmt.Errorf("the log has no size of job %s, so it cannot tell when there was room for it", r.ID)
	}
	r.Job = *found
	return found, nil
}

func idOf(t *job.Table, j *job.Job) string {
	if j.ID == job.Unknown {
		return strconv.Itoa(int(j.Line))
	}
	return t.Names().Text(j.ID)
}

func noSuchJob(log selection.Log, id string) error {
	const mostExamples = 3
	var parts []string // of an array, or of a heterogeneous job
	for _, j := range log.Whole.All() {
		other := idOf(log.Whole, j)
		if other == id {
			return fmt.Errorf("job %s is not among the jobs of %s", id, log.Request.Text)
		}
		rest, ok := strings.CutPrefix(other, id)
		if ok && strings.ContainsAny(rest[:1], "_[+") && len(parts) < mostExamples {
			parts = append(parts, other)
		}
	}
	if len(parts) > 0 {
		return fmt.Errorf("job %s has tasks, such as %s; name one of them", id, words.Enumerate(parts))
	}
	first := idOf(log.Whole, log.Whole.At(0))
	last := idOf(log.Whole, log.Whole.At(log.Whole.Len()-1))
	return fmt.Errorf("no job has the ID %q; the log's first is %q, and its last %q", id, first, last)
}

func (r *JobResult) findSpells(ctx context.Context, q Request, asked *job.Job) error {
	e, err := sites.NewExperiment(ctx, r.Log, sites.Request{Site: q.Site}, q.Progress)
	if err != nil {
		return err
	}
	r.Settled = e.Settled
	r.addNotes(e, q)
	r.Notes = slices.DeleteFunc(r.Notes, func(note Note) bool {
		_, isAboutOthers := note.(LeftOut)
		return isAboutOthers
	})

	w, index, err := workloadWith(e.Workload, asked)
	if err != nil {
		return err
	}
	var spells []site.Spell
	_, err = site.Explain(ctx, w, r.Settled.Site, func(s site.Spell) {
		if s.Job == index {
			r.add(s)
			spells = append(spells, s)
		}
	})
	r.joinSpells(spells)
	return err
}

// workloadWith returns a workload that has a job, and its index there. A workload lacks the jobs
// without a run time, such as those that were cancelled in the queue. So those run for an instant.
func workloadWith(w *replay.Workload, asked *job.Job) (*replay.Workload, int, error) {
	if asked.Run <= 0 {
		instant := *asked
		instant.Run = job.Millisecond
		t := w.Table().Select(job.Selection{}) // a copy
		if err := t.Add(&instant); err != nil {
			return nil, 0, err
		}
		asked = t.At(t.Len() - 1)

		var err error
		w, err = compare.NewWorkload(t, replay.Options{Procs: w.Procs()})
		if err != nil {
			return nil, 0, err
		}
	}
	for i, j := range w.Table().All() {
		if j == asked {
			return w, i, nil
		}
	}
	return nil, 0, ErrNoneSelected
}

func (r *JobResult) joinSpells(spells []site.Spell) {
	slices.SortFunc(spells, func(a, b site.Spell) int { return cmp.Compare(a.Start, b.Start) })
	for i, s := range spells {
		if i > 0 && s.Cause == spells[i-1].Cause && s.Resource == spells[i-1].Resource && s.Limit == spells[i-1].Limit {
			r.Spells[len(r.Spells)-1].End = s.End
			continue
		}
		spell := Spell{Start: s.Start, End: s.End, Cause: s.Cause, Resource: s.Resource}
		if s.Limit >= 0 {
			described := r.Settled.Site.Limits[s.Limit]
			spell.Limit = &Limit{Start: onClock(described.From, r.Log), End: onClock(described.To, r.Log)}
			spell.Limit.Limit.Limit = described
		}
		r.Spells = append(r.Spells, spell)
	}
}

func (r *JobResult) lookAround() {
	wait := accounting.Period{From: r.Job.Submit, To: r.Job.Start()}
	procs := job.Unknown
	if r.Settled != nil {
		procs = r.Settled.Site.TotalProcs()
	}
	r.Utilization = wait.Utilization(wait.Busy(r.Log), procs)

	for _, j := range r.Log.All() {
		neverRan := j.Run <= 0 && j.Status == job.Cancelled
		if j.Wait == job.Unknown || neverRan || j.Start() >= wait.To {
			continue
		}
		if j.Submit > wait.From {
			r.Overtakers++
		}
		if j.Run == job.Unknown {
			r.Unfinished++
		}
	}
}

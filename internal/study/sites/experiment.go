package sites

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"tracekit/internal/study"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/discipline"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// The names of the runs that are no policy.
const (
	SiteRun     = "site"     // the site under its own priority and scheduler, with all changes made
	BaselineRun = "baseline" // the unchanged site, or the one that was named as the baseline
)

// Request says at which site a log is replayed, and with what that is compared.
type Request struct {
	// Setup.Procs changes the site's size. The policies of Setup.Names are tried at the changed site.
	Setup compare.Setup

	Site    Source
	Changes []Change

	Baseline *Source // nil for the unchanged Site
	// BaselineProcs, if above 0, is the baseline's size. For an inferred site, it also stands in for a
	// size that the log does not state.
	BaselineProcs int
}

// Experiment is a compare.Experiment at a site. Its candidates give the schedules of the first phase.
// They are SiteRun, the policies, BaselineRun if anything is changed, and compare.Recorded if it is
// asked for.
type Experiment struct {
	compare.Experiment
	Request Request

	Settled *Settled   // the site before any change
	Site    *site.Site // after all changes
	Cases   []Case     // of each candidate but compare.Recorded

	SiteNotes []Note // what a reader should know, beyond the Notes of any replay

	recorded *compare.Experiment // nil unless the recorded schedule is asked for
}

// Case is a site, with the jobs that come to it.
type Case struct {
	Name     string
	Site     *site.Site
	Workload *replay.Workload
	// AsRecorded says that the site and the arrivals are taken to be those that made the log.
	AsRecorded bool

	policy  discipline.Policy
	options site.Options // the holds
	seed    uint64
}

// HasTimers reports whether the phases of the case differ.
func (c Case) HasTimers() bool { return c.policy.IsOwnRules() && c.Site.HasTimers() }

// Phase returns the nth [site.Options.Phase]. All cases get the same phases, but other ones for each seed.
func Phase(seed uint64, n int) uint64 { return rand.NewPCG(seed, uint64(n)).Uint64() }

func (c Case) phaseOptions(phase int) site.Options {
	o := c.options
	o.Phase = Phase(c.seed, phase)
	return o
}

func (c Case) candidate() compare.Candidate {
	firstPhase := func(ctx context.Context, w *replay.Workload, progress func(int)) (*replay.Schedule, error) {
		o := c.phaseOptions(0)
		o.Progress = progress
		r, err := c.policy.RunAt(ctx, w, c.Site, o)
		if err != nil {
			return nil, err
		}
		return r.Schedule, nil
	}
	return compare.Candidate{Name: c.Name, Schedule: firstPhase, Workload: c.Workload}
}

// NewExperiment settles the sites for the jobs of t, and makes the changes.
func NewExperiment(ctx context.Context, t *job.Table, r Request, progress study.Progress) (Experiment, error) {
	e := Experiment{Request: r}
	e.Setup = r.Setup
	baseline, err := e.settle(ctx, t, progress)
	if err != nil {
		return Experiment{}, err
	}

	changed, unchanged, err := e.makeCases(ctx, t, baseline)
	if err != nil {
		return Experiment{}, err
	}
	e.Site = changed.Site
	e.Workload = changed.Workload
	e.Baseline = SiteRun

	isChanged := r.Baseline != nil || !reflect.DeepEqual(changed.Site, unchanged.Site)
	changed.AsRecorded = unchanged.AsRecorded && !isChanged
	e.Cases = []Case{changed}
	if err := e.addPolicies(changed); err != nil {
		return Experiment{}, err
	}
	if isChanged {
		e.Baseline = BaselineRun
		e.Cases = append(e.Cases, unchanged)
	}
	for _, c := range e.Cases {
		e.Candidates = append(e.Candidates, c.candidate())
	}

	e.addWarnings(baseline, unchanged)
	e.Notes = append(e.Notes, e.Setup.UserNotes(e.Workload)...)
	err = e.addRecorded(t, baseline.Site.TotalProcs())
	return e, err
}

// settle sets e.Settled, and returns the site of the baseline.
func (e *Experiment) settle(ctx context.Context, t *job.Table, progress study.Progress) (*Settled, error) {
	r := e.Request
	var err error
	e.Settled, err = r.Site.Settle(ctx, t, r.BaselineProcs, progress)
	if err != nil || r.Baseline == nil || r.Baseline.Name == r.Site.Name {
		return e.Settled, err
	}
	return r.Baseline.Settle(ctx, t, r.BaselineProcs, progress)
}

// makeCases returns the changed site and the baseline. They get the same arrivals and the same holds:
// the load is that on the baseline's machine, and the holds are inferred under the baseline's rules.
func (e *Experiment) makeCases(ctx context.Context, t *job.Table, baseline *Settled) (changed, base Case, err error) {
	r := e.Request
	changed = Case{Name: SiteRun, policy: r.Setup.Settings.OwnRules(), seed: r.Setup.Settings.Seed}
	base = Case{Name: BaselineRun, policy: r.Setup.Settings.OwnRules(), seed: r.Setup.Settings.Seed}

	changed.Site, err = Apply(e.Settled.Site, withSize(r.Changes, r.Setup.Procs)...)
	if err != nil {
		return changed, base, err
	}
	base.Site, err = Apply(baseline.Site, withSize(nil, r.BaselineProcs)...)
	if err != nil {
		return changed, base, err
	}
	sameArrivals := r.Setup.Load == 0 && r.Setup.Settings.Feedback == nil
	base.AsRecorded = sameArrivals && base.Site.TotalProcs() == baseline.Site.TotalProcs()

	stretch := 1.0
	if r.Setup.Load > 0 {
		w, err := compare.NewWorkload(t, replay.Options{Procs: base.Site.TotalProcs()})
		if err != nil {
			return changed, base, err
		}
		stretch = w.Load() / r.Setup.Load
	}
	for _, c := range []*Case{&changed, &base} {
		c.Workload, err = e.newWorkload(t, c.Site, stretch)
		if err != nil {
			return changed, base, err
		}
		c.options.Holds, err = baseline.HoldsFor(ctx, c.Site)
		if err != nil {
			return changed, base, err
		}
	}
	return changed, base, nil
}

func withSize(changes []Change, procs int) []Change {
	if procs == 0 {
		return changes
	}
	return append(slices.Clone(changes), Resize(procs))
}

// newWorkload returns the jobs of t on the machine of s, with each gap times stretch.
func (e *Experiment) newWorkload(t *job.Table, s *site.Site, stretch float64) (*replay.Workload, error) {
	o := replay.Options{Procs: s.TotalProcs(), ExactEstimates: e.Setup.Exact}
	w, err := compare.NewWorkload(t, o)
	if err != nil || stretch == 1 {
		return w, err
	}
	o.Load = w.Load() / stretch
	if math.IsNaN(o.Load) { // there are no gaps, which NewWorkload will say
		o.Load = e.Setup.Load
	}
	return compare.NewWorkload(t, o)
}

// addPolicies adds a case for each policy that was asked for.
func (e *Experiment) addPolicies(at Case) error {
	if len(e.Setup.Names) == 0 {
		return nil
	}
	for _, name := range e.Setup.PolicyNames(false, false) {
		if name == compare.Recorded {
			continue
		}
		policy, err := e.Setup.Policy(name, e.Workload.Table(), false)
		if err != nil {
			return err
		}
		at.Name = name
		at.policy = policy
		e.Cases = append(e.Cases, at)
	}
	return nil
}

// addRecorded adds the log's own schedule if it is asked for. A survey takes it wherever it can.
func (e *Experiment) addRecorded(t *job.Table, procs int) error {
	asked := slices.Contains(e.Setup.Names, compare.Recorded)
	if !asked && (!e.Setup.Survey || e.Setup.Load > 0) {
		return nil
	}
	if _, err := e.Workload.Recorded(); err != nil {
		if asked {
			e.Notes = append(e.Notes, compare.NoRecordedWaits{})
		}
		return nil
	}

	setup := e.Setup
	setup.Names = []string{compare.Recorded}
	setup.Procs = procs
	recorded, err := compare.NewExperiment(t, setup)
	if err != nil {
		return err
	}
	e.recorded = &recorded

	candidate := recorded.Candidates[0]
	candidate.Workload = recorded.Workload
	e.Candidates = append(e.Candidates, candidate)
	for _, note := range recorded.Notes {
		if note != (compare.RecordedDiffers{}) { // that says that a replay knows no outages or limits
			e.Notes = append(e.Notes, note)
		}
	}
	return nil
}

// IsChanged reports whether there is a BaselineRun.
func (e Experiment) IsChanged() bool { return e.Baseline == BaselineRun }

// NamesAtSite returns the names of the candidates, without BaselineRun.
func (e Experiment) NamesAtSite() []string {
	return slices.DeleteFunc(e.Names(), func(name string) bool { return name == BaselineRun })
}

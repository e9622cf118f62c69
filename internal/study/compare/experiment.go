package compare

import (
	"context"
	"fmt"
	"slices"

	"tracekit/internal/study/discipline"
	"tracekit/internal/study/usage"
	"tracekit/job"
	"tracekit/replay"
)

// Setup is a Request with the machine and the load.
type Setup struct {
	Request
	Procs    int            // 0 for the size in the log's header
	Load     float64        // 0 for the log's own
	Selected job.Selection  // how the jobs were picked from their log
	Usage    usage.Selected // for the recorded schedule; may be zero if no period is selected
	// Survey runs, in place of the default policy alone, a few that are quick on any log.
	// Those that plan for every waiting job take minutes over a long queue.
	Survey bool
}

// workloadOptions are those for a machine of the given size.
func (s Setup) workloadOptions(procs int) replay.Options {
	return replay.Options{Procs: procs, Load: s.Load, ExactEstimates: s.Exact}
}

// Scheduler gives a schedule for a workload. It tells progress how many more jobs are done.
type Scheduler func(ctx context.Context, w *replay.Workload, progress func(jobs int)) (*replay.Schedule, error)

// Candidate is one of the things that are compared. Nothing else in this package knows
// which engine its Scheduler uses.
type Candidate struct {
	Name     string
	Schedule Scheduler
	// Workload has the same jobs on a machine of the candidate's own. It is nil for the
	// experiment's machine.
	Workload *replay.Workload

	sameAs string // names a policy that is sure to give the same schedule, if there is one
}

// Experiment is a workload, and the candidates to run on it.
type Experiment struct {
	Setup      Setup
	Workload   *replay.Workload
	Candidates []Candidate
	Baseline   string // the candidate that the others are compared with; empty if none is simulated

	Warnings []Warning // about the input
	Notes    []Warning // what a reader of the results should know

	shared   replay.Policy // has the streams and the limits that all policies share
	hasWaits bool          // whether the log records waits, and the arrivals are its own
}

// NewExperiment makes a workload of t, and settles the policies. Even with an error, the
// Experiment has the Warnings that were found before it.
func NewExperiment(t *job.Table, setup Setup) (Experiment, error) {
	w, err := NewWorkload(t, setup.workloadOptions(setup.Procs))
	if err != nil {
		return Experiment{}, err
	}
	e := Experiment{Setup: setup, Workload: w}

	if w.Skipped() != (replay.Skipped{}) {
		e.Warnings = append(e.Warnings, SkippedJobs{Skipped: w.Skipped()})
	}
	if w.Load() >= 1 {
		e.Warnings = append(e.Warnings, Overload{Load: w.Load()})
	}
	if unused := discipline.UnusedNames(setup.Settings.Shares.Groups, t); len(unused) > 0 {
		e.Warnings = append(e.Warnings, UnusedShares{Names: unused})
	}

	err = e.addCandidates()
	e.Baseline = e.chooseBaseline()
	return e, err
}

// Names returns the names of the candidates.
func (e Experiment) Names() []string {
	names := make([]string, len(e.Candidates))
	for i, c := range e.Candidates {
		names[i] = c.Name
	}
	return names
}

// BaselineOnly returns the experiment without its other candidates, and without notes.
func (e Experiment) BaselineOnly() Experiment {
	isOther := func(c Candidate) bool { return c.Name != e.Baseline }
	e.Candidates = slices.DeleteFunc(slices.Clone(e.Candidates), isOther)
	e.Notes = nil
	return e
}

// logFacts are what the choice of policies depends on.
type logFacts struct {
	promises, delays bool // whether any job has a maximum wait, and any a minimum delay
	recordedJobs     int  // those with a wait in the log
}

func (e *Experiment) addCandidates() error {
	t := e.Workload.Table()
	shared, err := e.Setup.Settings.Policy("mfifo", t)
	if err != nil {
		return err
	}
	e.shared = shared.Policy
	var facts logFacts
	facts.promises, facts.delays = e.shared.Limits(e.Workload)
	for _, j := range t.All() {
		if j.Wait != job.Unknown {
			facts.recordedJobs++
		}
	}

	e.hasWaits = facts.recordedJobs > 0

	names := e.policyNames(facts)
	if i := slices.Index(names, Recorded); i >= 0 && facts.recordedJobs == 0 {
		if len(names) == 1 {
			return fmt.Errorf("%w; choose a policy to simulate, such as easy", replay.ErrNoWaits)
		}
		names = slices.Delete(names, i, i+1)
		e.Notes = append(e.Notes, NoRecordedWaits{})
	}
	if !slices.Equal(names, []string{Recorded}) {
		options := e.Setup.workloadOptions(e.Setup.Procs)
		e.Notes = append(e.Notes, Cautions(e.Workload, options, e.Setup.Selected)...)
		e.Notes = append(e.Notes, e.Setup.UserNotes(e.Workload)...)
	}
	return e.addPolicies(names, facts)
}

func (e *Experiment) policyNames(facts logFacts) []string {
	request := e.Setup.Request
	recorded := facts.recordedJobs > 0 && e.isAsLogged(facts)
	if e.Setup.Survey && len(request.Names) == 0 && request.Settings.Default(facts.promises) == "easy" {
		request.Names = []string{"fcfs", "easy", "easy-sjbf"}
		if recorded {
			request.Names = append(request.Names, Recorded)
		}
	}
	return request.PolicyNames(facts.promises, recorded)
}

// isAsLogged reports whether the machine, the load and the rules are the log's. The recorded
// schedule says nothing about any others.
func (e *Experiment) isAsLogged(facts logFacts) bool {
	settings := e.Setup.Settings
	logProcs := e.Workload.Table().Header.Procs()
	sameMachine := logProcs == job.Unknown || logProcs == e.Workload.Procs()
	otherRules := facts.promises || facts.delays || settings.Preempt || len(settings.Streams) > 0
	return sameMachine && e.Setup.Load == 0 && !otherRules
}

// addPolicies adds a candidate for each name, and notes on those that do less than they promise.
func (e *Experiment) addPolicies(names []string, facts logFacts) error {
	var sameAsArrival, backfillIgnored []string
	for _, name := range names {
		if name == Recorded {
			e.addRecorded(facts)
			continue
		}
		p, err := e.Setup.Policy(name, e.Workload.Table(), facts.promises)
		if err != nil {
			return err
		}
		candidate := Candidate{Name: name, Schedule: p.Run}
		hasLimits := facts.promises || facts.delays || p.Preempt || len(p.Streams) > 0
		if (name == "wtr" || name == "itr") && !hasLimits {
			candidate.sameAs = "mfifo"
		}
		e.Candidates = append(e.Candidates, candidate)

		order := orderOf(name)
		if (order == "wtr" || order == "itr") && e.limitsAreEqual() {
			sameAsArrival = append(sameAsArrival, name)
		}
		if p.Preempt && p.Backfill != replay.Replan && name != "fairshare" {
			backfillIgnored = append(backfillIgnored, name)
		}
	}

	if len(sameAsArrival) > 0 && (facts.promises || facts.delays) {
		e.Notes = append(e.Notes, SameLimitForAll{Policies: sameAsArrival})
	} else if len(sameAsArrival) > 0 {
		e.Notes = append(e.Notes, SameAsArrivalOrder{Policies: sameAsArrival})
	}
	if len(backfillIgnored) > 0 {
		e.Notes = append(e.Notes, BackfillIgnored{Policies: backfillIgnored})
	}
	return nil
}

// limitsAreEqual reports whether all jobs have the same maximum wait and minimum delay, or none.
// A preempted job's allowed wait changes, so then the limits count as unequal.
func (e *Experiment) limitsAreEqual() bool {
	first, _ := e.shared.Request(e.Workload, 0)
	for i := range e.Workload.Len() {
		if r, _ := e.shared.Request(e.Workload, i); r.MaxWait != first.MaxWait || r.MinDelay != first.MinDelay {
			return false
		}
	}
	return !e.shared.Preempt || first.MaxWait == job.Unknown
}

func (e *Experiment) addRecorded(facts logFacts) {
	recorded := func(_ context.Context, w *replay.Workload, _ func(int)) (*replay.Schedule, error) {
		return w.Recorded()
	}
	e.Candidates = append(e.Candidates, Candidate{Name: Recorded, Schedule: recorded})

	e.Notes = append(e.Notes, RecordedDiffers{})
	if e.Setup.Usage.Outside != nil {
		e.Notes = append(e.Notes, RecordedPeriod{})
	}
	if unrecorded := e.Workload.Len() - facts.recordedJobs; unrecorded > 0 {
		e.Notes = append(e.Notes, UnrecordedJobs{Jobs: unrecorded})
	}
}

// withoutRecorded returns the experiment without the recorded schedule, and the notes on it.
func (e Experiment) withoutRecorded() Experiment {
	e.Candidates = slices.DeleteFunc(slices.Clone(e.Candidates), func(c Candidate) bool { return c.Name == Recorded })
	e.Notes = slices.DeleteFunc(slices.Clone(e.Notes), func(note Warning) bool {
		switch note.(type) {
		case RecordedDiffers, RecordedPeriod, UnrecordedJobs:
			return true
		}
		return false
	})
	return e
}

func (e Experiment) chooseBaseline() string {
	simulated := e.withoutRecorded().Names()
	switch {
	case e.Setup.Baseline != "":
		return e.Setup.Baseline
	case slices.Contains(simulated, "easy"):
		return "easy"
	case slices.Contains(simulated, "mfifo") && slices.Contains(e.Setup.Names, All):
		return "mfifo"
	case len(simulated) > 0:
		return simulated[0]
	}
	return ""
}

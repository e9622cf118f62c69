package compare

import (
	"context"
	"math"
	"slices"

	"tracekit/internal/study/agreement"
	"tracekit/job"
)

// recordedProcs returns the size of the machine that the log was recorded on. If the log does not
// tell, that is taken to be the baseline's.
func (e Experiment) recordedProcs(o Options) int {
	if procs := e.Workload.Table().Header.Procs(); procs != job.Unknown {
		return procs
	}
	if o.BaselineProcs > 0 {
		return o.BaselineProcs
	}
	return e.Workload.Procs()
}

// canAgree reports whether the log has waits, and the workload has the arrivals that led to them.
func (e Experiment) canAgree() bool {
	return e.hasWaits && e.Setup.Load == 0 && e.Setup.Settings.Feedback == nil
}

// findAgreement sets r.Agreement to that of the baseline on the recorded machine. If no run is
// that, one more is made: a change of the machine is just where the agreement matters most.
func (r *Result) findAgreement(ctx context.Context, o Options) error {
	e := r.Experiment
	if !e.canAgree() || e.Baseline == "" {
		return nil
	}
	procs := e.recordedProcs(o)
	r.Agreement = BaselineAgreement{Policy: e.Baseline, Procs: procs}

	isUnchanged := func(run Run) bool { return run.Name == e.Baseline && run.Procs == procs }
	if i := slices.IndexFunc(r.Runs, isUnchanged); i >= 0 {
		r.Agreement.Agreement = r.Runs[i].Agreement
	} else if unchanged, err := e.baselineOn(procs); err == nil { // otherwise no job fits the stated machine
		s, err := unchanged.Schedule(ctx, unchanged.Workload, func(int) {})
		if err != nil {
			return err
		}
		r.Agreement.Agreement = agreement.Of(s, e.Setup.Trim, 0)
	}

	if a := r.Agreement.Agreement; a != nil && a.Poor() {
		r.Experiment.Notes = slices.Concat(e.Notes, r.changeWarnings())
	}
	return nil
}

// changeWarnings is for a replay that agrees badly. It warns if the machine is changed, or seems to be:
// a busy machine is nearly full at some time, so a size far from the recorded peak is likely a change.
func (r *Result) changeWarnings() []Warning {
	const far = 0.05
	procs := r.Agreement.Procs
	if slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Procs != procs }) {
		return []Warning{EffectUnreliable{TooLong: r.Agreement.TooLong()}}
	}

	t := r.Experiment.Workload.Table()
	if t.Header.Procs() != job.Unknown {
		return nil
	}
	if peak := t.PeakProcs(); peak > 0 && math.Abs(float64(procs-peak)) > far*float64(peak) {
		return []Warning{SizeMayBeChanged{Peak: peak, Procs: procs}}
	}
	return nil
}

// BaselineAgreement is the agreement of the baseline's policy, on the recorded machine.
type BaselineAgreement struct {
	*agreement.Agreement // nil without recorded waits, and with another load or other arrivals

	Policy string
	Procs  int
}

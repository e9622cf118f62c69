package compare

import (
	"math"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/internal/study/breakdown"
	"tracekit/replay"
)

// measureSelectedPeriod gives the recorded run, its groups and its streams their utilization
// of the period that was selected. The schedule s alone would not do: it lacks the jobs that
// were submitted earlier, and goes on until its last job ends, which can be months later.
func (r *Result) measureSelectedPeriod(run *Run, s *replay.Schedule) {
	e := &r.Experiment
	selected := e.Setup.Usage
	selected.Period = trimmed(selected.Period, s, e.Setup.Trim)
	run.Utilization = selected.Utilization(selected.Busy(), run.Procs)

	groups := busyByName(selected.Period, e.Workload, r.Groups)
	streams := busyByName(selected.Period, e.Workload, r.Streams)
	// On the largest machine, the only error is that none of these jobs ran.
	if outside, err := replay.NewWorkload(selected.Outside, e.Setup.workloadOptions(math.MaxInt32)); err == nil {
		outsideGroups, outsideStreams := r.split(outside)
		groups.add(selected.Period, outside, outsideGroups)
		streams.add(selected.Period, outside, outsideStreams)
	}

	for i, name := range r.Groups.Names {
		run.Groups[i].Utilization = selected.Utilization(groups[name], run.Procs)
	}
	for i, name := range r.Streams.Names {
		run.Streams[i].Utilization = selected.Utilization(streams[name], run.Procs)
	}
}

// trimmed narrows p to the time from the first measured submit to the next unmeasured one.
func trimmed(p accounting.Period, s *replay.Schedule, trim replay.Trim) accounting.Period {
	first, end := trim.Range(len(s.Results))
	if ran := slices.IndexFunc(s.Results[first:], replay.Result.Ran); first > 0 && ran >= 0 {
		p.From = s.Job(first + ran).Submit
	}
	if end < len(s.Results) {
		p.To = s.Job(end).Submit
	}
	return p
}

// busyGroups has the processor-seconds that each group used, by its name.
type busyGroups map[string]float64

func busyByName(p accounting.Period, w *replay.Workload, groups breakdown.Groups) busyGroups {
	busy := busyGroups{}
	busy.add(p, w, groups)
	return busy
}

func (busy busyGroups) add(p accounting.Period, w *replay.Workload, groups breakdown.Groups) {
	for g, name := range groups.Names {
		for _, i := range groups.Members[g] {
			busy[name] += p.BusyWith(w.Table().At(i))
		}
	}
}

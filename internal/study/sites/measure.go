package sites

import (
	"math"

	"tracekit/internal/study/agreement"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/job"
	"tracekit/replay/site"
)

// Run holds the measures of one case. Each is a mean over the phases, except that the counts of
// jobs, and all that names jobs or reasons, are those of the first phase.
type Run struct {
	compare.Run // its Groups are those of the field that was asked for

	Phases     int
	MeanWait   Wait
	GroupWaits [][]Wait // by Result.Fields, and then by group; nil for the recorded run

	// GPUUse and MemoryUse are the shares of the machine's that jobs held, from the first submit to
	// the last end. They are NaN if the site has none.
	GPUUse, MemoryUse float64

	Waited     map[site.Reason]float64 // the share of all waiting that each reason has
	NotRun     []NotRun
	Mismatches []Mismatch
}

// measure sums up one phase.
func (r *Result) measure(c Case, replayed *site.Replay) Run {
	s := replayed.Schedule
	trim := r.Experiment.Setup.Trim
	run := Run{Phases: 1, Waited: shares(replayed.Waited)}
	run.Name = c.Name
	run.Procs = s.Workload.Procs()
	run.Tally = breakdown.Measure(s, trim)
	run.WithinGrace = compare.CountWithinGrace(s, trim)
	run.GPUUse, run.MemoryUse = use(c.Site, replayed)
	if c.AsRecorded {
		run.Agreement = agreement.Of(s, trim, replayed.Copied)
	}
	if r.By != "" {
		run.Groups = r.Fields[0].Measure(s, trim)
	}

	run.MeanWait = onePhase(run.Wait.Mean, c.HasTimers())
	for _, field := range r.Fields {
		var waits []Wait
		means, jobs := field.MeanWaits(s, trim)
		for g, mean := range means {
			wait := onePhase(mean, c.HasTimers())
			wait.Jobs = jobs[g]
			waits = append(waits, wait)
		}
		run.GroupWaits = append(run.GroupWaits, waits)
	}
	return run
}

func recordedRun(run compare.Run) Run {
	unknown := math.NaN()
	return Run{Run: run, Phases: 1, MeanWait: onePhase(run.Wait.Mean, false), GPUUse: unknown, MemoryUse: unknown}
}

func shares(waited map[site.Reason]float64) map[site.Reason]float64 {
	var total float64
	for _, reason := range Reasons() { // in a fixed order, so that the sum is always the same
		total += waited[reason]
	}
	shares := map[site.Reason]float64{}
	for _, reason := range Reasons() {
		shares[reason] = waited[reason] / total
	}
	return shares
}

// Reasons returns all reasons for which a job can wait.
func Reasons() []site.Reason {
	return []site.Reason{site.Held, site.Dependency, site.InOutage, site.AtLimit, site.NoRoom, site.Behind}
}

func use(s *site.Site, replayed *site.Replay) (gpus, memory float64) {
	var allGPUs, allMemory float64
	for _, class := range s.Nodes {
		allGPUs += float64(class.Count) * float64(class.GPUs)
		allMemory += float64(class.Count) * float64(class.Memory)
	}
	if len(s.Nodes) == 0 {
		allGPUs = float64(s.GPUs)
	}

	var lastEnd job.Time
	for _, result := range replayed.Results {
		lastEnd = max(lastEnd, result.End)
	}
	span := (lastEnd - replayed.Job(0).Submit).Seconds()
	share := func(held, all float64) float64 {
		if all == 0 || span <= 0 {
			return math.NaN()
		}
		return held / (all * span)
	}
	return share(replayed.GPUSeconds, allGPUs), share(replayed.MemorySeconds, allMemory)
}

// meanOf averages the phases of one case.
func meanOf(phases []Run) Run {
	mean := phases[0]
	if len(phases) == 1 {
		return mean
	}
	mean.Phases = len(phases)
	mean.Tally = breakdown.Mean(each(phases, func(p Run) breakdown.Tally { return p.Tally }))
	mean.Agreement = agreement.Mean(each(phases, func(p Run) *agreement.Agreement { return p.Agreement }))
	mean.GPUUse = OverPhases(each(phases, func(p Run) float64 { return p.GPUUse })).Mean
	mean.MemoryUse = OverPhases(each(phases, func(p Run) float64 { return p.MemoryUse })).Mean
	mean.MeanWait = OverPhases(each(phases, func(p Run) float64 { return p.MeanWait.Mean }))

	// These overwrite the first phase's entries, each after it is read.
	for g := range mean.Groups {
		mean.Groups[g] = breakdown.Mean(each(phases, func(p Run) breakdown.Tally { return p.Groups[g] }))
	}
	for f, waits := range mean.GroupWaits {
		for g, first := range waits {
			waits[g] = OverPhases(each(phases, func(p Run) float64 { return p.GroupWaits[f][g].Mean }))
			waits[g].Jobs = first.Jobs
		}
	}
	return mean
}

func each[T any](phases []Run, of func(Run) T) []T {
	values := make([]T, len(phases))
	for i, phase := range phases {
		values[i] = of(phase)
	}
	return values
}

// OfGroup returns the run with the measures of one of its Groups. The use of GPUs and memory is unknown there.
func (r Run) OfGroup(g int) Run {
	r.Tally = r.Groups[g]
	r.MeanWait = onePhase(r.Wait.Mean, false)
	if !r.IsRecorded() {
		r.MeanWait = r.GroupWaits[0][g]
	}
	r.GPUUse = math.NaN()
	r.MemoryUse = math.NaN()
	return r
}

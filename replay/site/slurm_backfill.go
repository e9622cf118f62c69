package site

import (
	"cmp"

	"tracekit/job"
)

// slurmBackfill is Slurm's backfill pass: conservative backfilling in the order of the queue,
// with a plan of whole nodes that is built anew each time.
//
// The plan matters only through the jobs that start now. So the pass ends after the last job
// that could still do so, which spares most of its work.
type slurmBackfill struct {
	*engine
	settings *Slurm
	plan     *nodePlan
	forecast forecast

	usable, chosen nodeSet
	tested         map[testKey]int
	planned        map[testKey]int
	starts         int
}

// testKey is what one of the bf_max_job settings counts by. Fields that it ignores are zero.
type testKey struct {
	setting     uint8
	user        job.Name
	association *association
	partition   *partition
	array       int
}

func newSlurmBackfill(e *engine, settings *Slurm) *slurmBackfill {
	return &slurmBackfill{
		engine:   e,
		settings: settings,
		plan:     newNodePlan(e.machine),
		forecast: newForecast(e, settings),
		usable:   e.machine.noNodes(),
		chosen:   e.machine.noNodes(),
		tested:   map[testKey]int{},
		planned:  map[testKey]int{},
	}
}

func (b *slurmBackfill) pass() {
	if len(b.queue) == 0 || b.machine.idleProcs == 0 {
		return
	}
	b.resetPlan()
	b.forecast.forget()
	clear(b.tested)
	clear(b.planned)
	b.starts = 0

	tests := 0
	last := len(b.queue) - 1
	for i, t := range b.queue {
		for last >= i && !b.mightStartNow(b.queue[last]) {
			last--
		}
		if last < i || tests == b.settings.MaxTests || b.starts == cmp.Or(b.settings.MaxStarts, -1) {
			return
		}
		if !b.mayStart(t) || !b.countTest(t) {
			continue
		}
		tests++
		if planIsFull := !b.test(t); planIsFull || b.ctx.Err() != nil {
			return
		}
	}
}

func (b *slurmBackfill) resetPlan() {
	b.plan.reset(b.now)
	for _, w := range b.outages.upTo(b.now + b.settings.Window + b.longest) {
		switch {
		case w.Procs > 0: // the plan knows only whole nodes
		case w.start <= b.now:
			b.plan.take(w.nodes, b.now, w.end)
		case w.Drain: // a job may end at its very start, which the plan would not allow
			b.plan.take(w.nodes, w.start+job.Millisecond, w.end)
		}
	}
}

// mightStartNow is false only for a task that cannot start in the rest of this pass.
func (b *slurmBackfill) mightStartNow(t *task) bool {
	procs := int(t.procs)
	if procs > b.machine.idleProcs || !b.mayStart(t) {
		return false
	}
	return t.reservation != nil || procs <= b.plan.idleUntil(b.now+t.length)
}

// countTest reports whether t is within the numbers of jobs to test of its user and so on.
func (b *slurmBackfill) countTest(t *task) bool {
	s := b.settings
	bounds := [...]struct {
		most int
		key  testKey
	}{
		{s.MaxPerUser, testKey{setting: 1, user: t.user}},
		{s.MaxPerAssociation, testKey{setting: 2, association: t.association}},
		{s.MaxPerPartition, testKey{setting: 3, partition: t.partition}},
		{s.MaxPerUserAndPartition, testKey{setting: 4, user: t.user, partition: t.partition}},
	}
	for _, bound := range bounds {
		if bound.most > 0 && b.tested[bound.key] == bound.most {
			return false
		}
	}
	if t.array > 0 && s.MaxPlannedPerArray > 0 && b.planned[testKey{array: t.array}] == s.MaxPlannedPerArray {
		return false
	}
	for _, bound := range bounds {
		if bound.most > 0 {
			b.tested[bound.key]++
		}
	}
	return true
}

// test starts t, or gives it a place in the plan, or finds none within the window. It reports
// false if t needs a place and the plan is full.
func (b *slurmBackfill) test(t *task) bool {
	if t.reservation != nil {
		b.countStart(b.startIfFits(t, nil))
		return true
	}
	horizon := b.now + b.settings.Window
	for from := b.now; from <= horizon; {
		copy(b.usable, t.allowed)
		b.plan.removeTaken(b.usable, from, from+t.length)
		nextReturn := b.plan.nextReturn(t.allowed, from)

		fitsAt := b.forecast.whenFits(t, b.usable, min(nextReturn, horizon))
		start := max(fitsAt, from)
		if fitsAt == never {
			from = nextReturn
			continue
		}
		if start == b.now {
			b.startNow(t)
			return true
		}

		b.forecast.chooseNodes(t, b.usable, b.chosen)
		begin, end := b.rounded(start, t.length)
		if start > from && b.plan.meets(b.chosen, max(begin, from), end) {
			from = start
			continue
		}
		return b.givePlace(t, begin, end)
	}
	return true
}

// startNow starts t on the usable nodes, unless a part of a pool is out.
func (b *slurmBackfill) startNow(t *task) {
	copy(b.chosen, t.allowed)
	b.chosen.removeAll(b.usable)
	b.countStart(b.startIfFits(t, b.chosen))
}

func (b *slurmBackfill) countStart(started bool) {
	if started {
		b.starts++
		b.plan.recountIdle()
		b.forecast.forget()
	}
}

// rounded returns the span that the plan holds for a job: at least one step of the resolution.
func (b *slurmBackfill) rounded(start, length job.Time) (begin, end job.Time) {
	step := b.settings.Resolution
	begin = start / step * step
	end = start + length
	if b.settings.RoundEndUp {
		end += step - job.Millisecond
	}
	return begin, max(end/step*step, begin+step)
}

// givePlace plans the chosen nodes for t, if it is owed a place. It reports false if the plan is full.
func (b *slurmBackfill) givePlace(t *task, begin, end job.Time) bool {
	s := b.settings
	ofPartition := testKey{partition: t.partition}
	if !s.isOwedPlace(t, b.now) || s.MaxPlannedPerPartition > 0 && b.planned[ofPartition] == s.MaxPlannedPerPartition {
		return true
	}
	if b.plan.jobSlices >= cmp.Or(s.MaxSlices, s.MaxTests) {
		return false
	}

	b.plan.jobSlices += b.plan.take(b.chosen, begin, end)
	if s.MaxPlannedPerPartition > 0 {
		b.planned[ofPartition]++
	}
	if t.array > 0 {
		b.planned[testKey{array: t.array}]++
	}
	return true
}

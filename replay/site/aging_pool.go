package site

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"tracekit/job"
	"tracekit/replay"
)

// agingPool is EASY backfilling under an [AgingOrder], on one pool and with no other rule. That is
// what most papers run, and it takes a fraction of the engine's time for the same schedule.
type agingPool struct {
	*Replay
	order AgingOrder

	now     job.Time
	due     bool // whether a job has ended or joined the queue; a denial causes no decision
	idle    int
	queue   []poolJob  // in arrival order
	running []poolRun  // by planned end, the latest first
	ending  timer[int] // the running jobs

	ranked []*poolJob        // scratch
	spare  []*replay.Request // of jobs that have started, to be used again
}

// poolJob has at hand what a pass compares.
type poolJob struct {
	key     float64
	procs   int
	length  job.Time
	request *replay.Request // nil once it has started
}

type poolRun struct {
	plannedEnd   job.Time
	index, procs int
}

func compareRanks(a, b *poolJob) int {
	switch {
	case a.key < b.key:
		return -1
	case a.key > b.key:
		return 1
	}
	return a.request.Index - b.request.Index
}

// suitsAgingPool reports whether the options ask for nothing that an agingPool lacks.
func suitsAgingPool(w *replay.Workload, o Options) bool {
	p := o.Policy
	needsEngine := o.Decider != nil || o.Predictor != nil || o.Feedback != nil || o.Holds != nil || o.Reasons || o.Check
	if p == nil || needsEngine {
		return false
	}
	if _, ages := p.Order.(AgingOrder); !ages || p.Backfill != replay.Easy || !supports(*p) {
		return false
	}
	promises, delays := p.Limits(w)
	return !promises && !delays
}

func runAgingPool(ctx context.Context, w *replay.Workload, o Options) (*Replay, error) {
	const progressStep = 256 // jobs

	p := &agingPool{Replay: newReplay(w, o), order: o.Policy.Order.(AgingOrder), idle: w.Procs()}
	p.Policy = *o.Policy
	arrivals := loggedArrivals{workload: w, due: w.Job(0).Submit}
	for reported := 0; reported < w.Len(); {
		p.now = min(arrivals.next(), p.ending.next())
		if p.now > never/2 {
			return nil, errOverflow
		}
		for p.ending.next() == p.now {
			p.finish(p.ending.takeNext())
		}
		for arrivals.next() == p.now {
			if err := p.arrive(arrivals.take()); err != nil {
				return nil, err
			}
		}
		if err := cmp.Or(p.pass(), ctx.Err()); err != nil {
			return nil, err
		}

		done := arrivals.taken - len(p.queue) - len(p.running)
		if done-reported >= progressStep || done == w.Len() {
			if o.Progress != nil {
				o.Progress(done - reported)
			}
			reported = done
		}
	}
	return p.Replay, nil
}

func (p *agingPool) arrive(index int) error {
	if len(p.spare) == 0 {
		p.spare = append(p.spare, new(replay.Request))
	}
	r := p.spare[len(p.spare)-1]
	*r, _ = p.Policy.Request(p.Workload, index)
	if r.Procs > p.Workload.Procs() {
		p.Results[index].Outcome = replay.Denied
		p.Results[index].Denial = replay.TooWide
		return nil
	}
	p.due = true
	p.spare = p.spare[:len(p.spare)-1]
	p.queue = append(p.queue, poolJob{procs: r.Procs, length: r.Requested, request: r})
	_, err := p.order.checkedKey(r, index, 0) // so that a fault shows even if the job never waits
	return err
}

func (p *agingPool) finish(index int) {
	i := len(p.running) - 1
	for p.running[i].index != index {
		i--
	}
	p.due = true
	p.idle += p.running[i].procs
	p.running = slices.Delete(p.running, i, i+1)
}

func (p *agingPool) start(j *poolJob) {
	r := j.request
	j.request = nil
	p.spare = append(p.spare, r)
	p.idle -= j.procs
	p.Results[r.Index] = resultOf(p.Workload.Job(r.Index), r.Submit, p.now)
	p.ending.add(p.Results[r.Index].End, r.Index, r.Index)

	run := poolRun{plannedEnd: p.now + j.length, index: r.Index, procs: j.procs}
	place := sort.Search(len(p.running), func(i int) bool { return p.running[i].plannedEnd < run.plannedEnd })
	p.running = slices.Insert(p.running, place, run)
}

func (p *agingPool) pass() error {
	due := p.due
	p.due = false
	if !due || !slices.ContainsFunc(p.queue, func(j poolJob) bool { return j.procs <= p.idle }) {
		return nil
	}
	head, err := p.rate()
	if err != nil {
		return err
	}

	before := p.idle
	if head.procs <= p.idle {
		head = p.startInOrder()
	}
	if head != nil && p.idle > 0 {
		p.backfill(head)
	}
	if p.idle < before {
		p.queue = slices.DeleteFunc(p.queue, func(j poolJob) bool { return j.request == nil })
	}
	return nil
}

// rate sets the keys, and returns the first job.
func (p *agingPool) rate() (head *poolJob, err error) {
	head = &p.queue[0]
	for i := range p.queue {
		j := &p.queue[i]
		j.key, err = p.order.checkedKey(j.request, j.request.Index, p.now-j.request.Submit)
		if err != nil {
			return nil, err
		}
		if j.key < head.key {
			head = j
		}
	}
	return head, nil
}

// startInOrder starts jobs until one does not fit, and returns that, or nil. It sorts only those
// that fit and go before all that do not.
func (p *agingPool) startInOrder() *poolJob {
	var firstWide *poolJob
	for i := range p.queue {
		if j := &p.queue[i]; j.procs > p.idle && (firstWide == nil || j.key < firstWide.key) {
			firstWide = j
		}
	}
	for _, j := range p.sorted(func(j *poolJob) bool { return firstWide == nil || compareRanks(j, firstWide) < 0 }) {
		if j.procs > p.idle {
			return j
		}
		p.start(j)
	}
	return firstWide
}

// backfill starts the jobs that do not delay the head.
func (p *agingPool) backfill(head *poolJob) {
	var shadow job.Time
	extra := p.idle - head.procs
	for _, run := range slices.Backward(p.running) {
		if extra >= 0 && run.plannedEnd > shadow {
			break
		}
		shadow = run.plannedEnd
		extra += run.procs
	}

	mayStart := func(j *poolJob) bool {
		return j.procs <= p.idle && (p.now+j.length <= shadow || j.procs <= extra) && j.request != nil
	}
	for _, j := range p.sorted(mayStart) {
		if !mayStart(j) {
			continue
		}
		if p.now+j.length > shadow {
			extra -= j.procs
		}
		p.start(j)
	}
}

// sorted returns some of the queue's jobs in order. The list holds until the next call.
func (p *agingPool) sorted(takes func(*poolJob) bool) []*poolJob {
	p.ranked = p.ranked[:0]
	for i := range p.queue {
		if takes(&p.queue[i]) {
			p.ranked = append(p.ranked, &p.queue[i])
		}
	}
	slices.SortFunc(p.ranked, compareRanks)
	return p.ranked
}

package site

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tracekit/job"
	"tracekit/replay"
)

// AgingOrder is a [replay.Order] whose keys change while jobs wait. The queue is sorted afresh for
// each decision: the smallest key first, and of equals the job that arrived first. It is not called
// where the order cannot matter, so it should keep no state. An error or a NaN ends the run with
// an [OrderError].
type AgingOrder func(r replay.Request, wait job.Time) (key float64, err error)

// Key returns NaN, since no single key expresses the order. So [replay.Workload.Run] fails for it,
// instead of giving a wrong schedule. Use [RunOnPool] or [Run].
func (AgingOrder) Key(replay.Request) float64 { return math.NaN() }

// namedOrder is an order that [ParsePolicy] knows beyond those of package replay.
type namedOrder struct {
	replay.Term
	order AgingOrder
}

// agingOrders has wfp3 and unicef from Tang, Lan, Desai and Buettner (Cluster 2009).
var agingOrders = []namedOrder{
	{
		Term: replay.Term{Name: "wfp3", About: "largest (wait / requested)³ × procs first"},
		order: func(r replay.Request, wait job.Time) (float64, error) {
			ratio := float64(wait) / float64(r.Requested)
			return -ratio * ratio * ratio * float64(r.Procs), nil
		},
	},
	{
		Term: replay.Term{Name: "unicef", About: "largest wait / (requested × log2(procs)) first"},
		order: func(r replay.Request, wait job.Time) (float64, error) {
			return -float64(wait) / (float64(r.Requested) * math.Log2(float64(max(r.Procs, 2)))), nil
		},
	},
	{
		Term: replay.Term{Name: "lxf", About: "largest expansion factor, or wait / requested, first"},
		order: func(r replay.Request, wait job.Time) (float64, error) {
			return -float64(wait) / float64(r.Requested), nil
		},
	},
}

// AgingOrders returns the orders that [ParsePolicy] knows beyond [replay.Vocabulary].
func AgingOrders() []replay.Term {
	var terms []replay.Term
	for _, o := range agingOrders {
		terms = append(terms, o.Term)
	}
	return terms
}

// ParsePolicy is [replay.ParsePolicy] with the [AgingOrders] too, as in "wfp3+easy".
func ParsePolicy(name string) (replay.Policy, error) {
	orderName, _, _ := strings.Cut(name, "+")
	i := slices.IndexFunc(agingOrders, func(o namedOrder) bool { return strings.EqualFold(o.Name, orderName) })
	if i < 0 {
		return replay.ParsePolicy(name)
	}
	p, err := replay.ParsePolicy("mfifo" + name[len(orderName):])
	p.Order = agingOrders[i].order
	return p, err
}

// agingOrder is the priority of an [AgingOrder]. Between passes, the queue has stale keys.
type agingOrder struct {
	fixedOrder
	order AgingOrder
}

func (o *agingOrder) enqueued(t *task) {
	t.seen = new(o.seenUnder(&o.policy, t))
	o.rate(t)
}

// rankForPass sorts the queue if a pass is due. It spares itself that when no job fits the idle
// processors, except for conservative backfilling, which also orders reservations.
func (o *agingOrder) rankForPass() {
	if len(o.queue) < 2 || o.scheduler.next() > o.now {
		return
	}
	mightFit := func(t *task) bool { return int(t.procs) <= o.machine.idleProcs }
	if o.policy.Backfill != replay.Conservative && !slices.ContainsFunc(o.queue, mightFit) {
		return
	}
	for _, t := range o.queue {
		o.rate(t)
	}
	slices.SortFunc(o.queue, compareTasks)
}

func (o *agingOrder) rate(t *task) {
	key, err := o.order.checkedKey(t.seen, t.index, o.now-t.submit)
	if o.err == nil {
		o.err = err
	}
	t.key = key
}

// checkedKey returns an [OrderError] for the job with that index in the workload, if it has no key.
func (order AgingOrder) checkedKey(r *replay.Request, index int, wait job.Time) (float64, error) {
	key, err := order(*r, wait)
	if err != nil || math.IsNaN(key) {
		return 0, &OrderError{Job: index, Wait: wait, Err: cmp.Or(err, ErrNotANumber)}
	}
	return key, nil
}

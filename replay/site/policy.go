package site

import (
	"errors"
	"fmt"
	"math"

	"tracekit/job"
	"tracekit/replay"
)

// ErrUnsupportedPolicy is returned for a policy, or a log, that needs what a site does not model.
var ErrUnsupportedPolicy = errors.New("a site cannot be replayed with preemption, streams or maximum waits")

func supports(p replay.Policy) bool {
	return !p.Preempt && len(p.Streams) == 0 && p.MaxWait == replay.Limit{}
}

// usePolicy sets the priority and the scheduler that a policy of package replay stands for.
func (e *engine) usePolicy(p replay.Policy, passes clock, depth int) error {
	if !supports(p) {
		return ErrUnsupportedPolicy
	}
	switch p.Backfill {
	case replay.NoBackfill, replay.Easy, replay.EasySJBF, replay.Replan:
		e.scheduler = newBackfiller(e, p.Backfill, passes, depth)
	case replay.Conservative:
		e.scheduler = newConservative(e, passes)
	default:
		return fmt.Errorf("unknown backfill rule %d", p.Backfill)
	}

	var err error
	switch order := p.Order.(type) {
	case replay.FairShare:
		e.priority, err = newShareOrder(e, order)
	case *replay.FairShare:
		e.priority, err = newShareOrder(e, *order)
	case AgingOrder:
		e.aging = &agingOrder{fixedOrder: fixedOrder{engine: e, policy: p}, order: order}
		e.priority = e.aging
	default:
		e.priority = &fixedOrder{engine: e, policy: p}
	}
	return err
}

// fixedOrder is the priority of a [replay.Order]: a job keeps the key that it gets on joining.
type fixedOrder struct {
	*engine
	policy replay.Policy
}

func (*fixedOrder) advance() bool  { return false }
func (*fixedOrder) started(*task)  {}
func (*fixedOrder) ended(*task)    {}
func (*fixedOrder) next() job.Time { return never }

func (o *fixedOrder) enqueued(t *task) {
	if o.policy.Order == nil {
		return
	}
	t.key = o.policy.Order.Key(o.seenUnder(&o.policy, t))
	if math.IsNaN(t.key) {
		o.err = &OrderError{Job: t.index, Err: ErrNotANumber}
	}
}

// seenUnder returns what a scheduler knows of t: its arrival in this replay, and its estimate.
func (e *engine) seenUnder(p *replay.Policy, t *task) replay.Request {
	r, _ := p.Request(e.workload, t.index)
	r.Index = t.arrival
	r.Submit = t.submit
	r.Requested = t.length
	return r
}

// ErrNotANumber is the cause of an [OrderError] for a key that is NaN.
var ErrNotANumber = errors.New("the key is not a number")

// OrderError reports a job for which an order has no key.
type OrderError struct {
	Job  int      // its index in the workload
	Wait job.Time // until then, under an [AgingOrder]
	Err  error
}

func (e *OrderError) Error() string {
	return fmt.Sprintf("the order fails for job %d in arrival order: %v", e.Job, e.Err)
}

func (e *OrderError) Unwrap() error { return e.Err }

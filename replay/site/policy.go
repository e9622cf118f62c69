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

// usePolicy sets the priority and the scheduler that a policy of package replay stands for.
func (e *engine) usePolicy(p replay.Policy, passes clock, depth int) error {
	if p.Preempt || len(p.Streams) > 0 || p.MaxWait != (replay.Limit{}) {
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
	request, _ := o.policy.Request(o.workload, t.index)
	t.key = o.policy.Order.Key(request)
	if math.IsNaN(t.key) {
		o.err = fmt.Errorf("the order gives job %d, in arrival order, a key that is not a number", t.index)
	}
}

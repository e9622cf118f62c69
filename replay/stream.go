package replay

import (
	"math"

	"tracekit/job"
	"tracekit/replay/internal/shares"
)

// stream is what the tasks of one [Stream] share during a run.
type stream struct {
	order    Order     // within a subqueue
	subqueue *subqueue // of all its tasks, unless the order is fair share

	// Under fair share, and else nil:
	shares *shares.Tree
	byUser map[*shares.Account]*subqueue
}

// newStreams returns the streams of p, and a last one for the jobs that match none.
func newStreams(p *Policy, names *job.Names) ([]stream, error) {
	streams := make([]stream, len(p.Streams)+1)
	for i := range streams {
		s := &streams[i]
		s.subqueue = &subqueue{stream: i}
		s.order = p.Order
		if i < len(p.Streams) && p.Streams[i].Order != nil {
			s.order = p.Streams[i].Order
		}

		switch order := s.order.(type) {
		case nil:
			s.order = byArrival
		case fairShareOrder:
			settings := order.fairShare()
			accounts, err := shares.NewTree(settings.HalfLife, settings.Groups, names)
			if err != nil {
				return nil, err
			}
			s.shares = accounts
			s.byUser = map[*shares.Account]*subqueue{}
			s.order = orderWithinUser(order)
		}
	}
	return streams, nil
}

// orderWithinUser returns the order of one user's jobs under fair share, which is by arrival.
// A type that embeds FairShare may have a Key of its own. If that changes the key, the type
// is not fair share, so the key becomes NaN and the run fails.
func orderWithinUser(order fairShareOrder) Order {
	if _, plain := order.(FairShare); plain {
		return byArrival
	}
	return OrderFunc(func(r Request) float64 {
		if math.Float64bits(order.Key(r)) != fairShareKey {
			return math.NaN()
		}
		return 0
	})
}

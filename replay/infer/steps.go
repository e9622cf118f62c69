package infer

import (
	"math"
	"math/bits"
	"slices"

	"tracekit/internal/stats"
	"tracekit/job"
)

// never lies beyond any instant of a log, and leaves room to add times to it.
const never = job.Time(math.MaxInt64 / 4)

// span is an amount that is in use from one instant until another.
type span struct {
	from, to job.Time
	amount   int
}

// steps is the sum of some spans over time. Each search in it costs the logarithm of their number.
type steps struct {
	at []job.Time // where each step begins; the first and the last step have the value 0
	// Binary trees of the least and the most value. Node i has the children 2i and 2i+1,
	// and step k is node leaves+k.
	least, most []int
	leaves      int
}

func newSteps(spans []span) *steps {
	type change struct {
		at job.Time
		by int
	}
	changes := make([]change, 0, 2*len(spans))
	for _, s := range spans {
		if s.from < s.to {
			changes = append(changes, change{at: s.from, by: s.amount}, change{at: s.to, by: -s.amount})
		}
	}
	stats.SortByKey(changes, func(c change) job.Time { return c.at })

	at := append(make([]job.Time, 0, len(changes)+1), -never)
	values := make([]int, 1, len(changes)+1)
	for _, c := range changes {
		if last := len(at) - 1; at[last] != c.at {
			at = append(at, c.at)
			values = append(values, values[last])
		}
		values[len(values)-1] += c.by
	}

	s := &steps{at: at, leaves: 1 << bits.Len(uint(len(at)))}
	s.least = make([]int, 2*s.leaves)
	copy(s.least[s.leaves:], values)
	s.most = slices.Clone(s.least)
	for i := s.leaves - 1; i > 0; i-- {
		s.least[i] = min(s.least[2*i], s.least[2*i+1])
		s.most[i] = max(s.most[2*i], s.most[2*i+1])
	}
	return s
}

// leaf returns the node of the step that holds t.
func (s *steps) leaf(t job.Time) int {
	after, _ := slices.BinarySearch(s.at, t+1)
	return s.leaves + max(after-1, 0)
}

func (s *steps) valueAt(t job.Time) int { return s.most[s.leaf(t)] }

func (s *steps) peak() int { return s.most[1] }

// firstAbove returns the first instant from t on with a value above bound, or never.
func (s *steps) firstAbove(t job.Time, bound int) job.Time {
	i := s.leaf(t)
	for s.most[i] <= bound {
		i++
		if i&(i-1) == 0 { // past the right edge of the tree
			return never
		}
		i >>= bits.TrailingZeros(uint(i))
	}
	for i < s.leaves {
		i *= 2
		if s.most[i] <= bound {
			i++
		}
	}
	return max(t, s.at[i-s.leaves])
}

// lastAtMost returns the last instant up to t with a value of at most bound, or −never.
func (s *steps) lastAtMost(t job.Time, bound int) job.Time {
	return s.last(t, s.least, func(value int) bool { return value <= bound })
}

// lastAbove returns the last instant up to t with a value above bound, or −never.
func (s *steps) lastAbove(t job.Time, bound int) job.Time {
	return s.last(t, s.most, func(value int) bool { return value > bound })
}

func (s *steps) last(t job.Time, tree []int, matches func(int) bool) job.Time {
	i := s.leaf(t)
	if matches(tree[i]) {
		return t
	}
	for !matches(tree[i]) {
		i >>= bits.TrailingZeros(uint(i))
		if i == 1 { // past the left edge of the tree
			return -never
		}
		i--
	}
	for i < s.leaves {
		i = 2*i + 1
		if !matches(tree[i]) {
			i--
		}
	}
	return s.at[i-s.leaves+1] - job.Millisecond
}

package fit

import (
	"context"
	"math"
	"math/rand/v2"
)

// This file simulates the gaps between floored timestamps.

// clock is the part of a step of the resolution that has passed, in fixed point.
type clock int64

const (
	tick       = 1 << 32  // one step, on a clock
	longestGap = tick / 4 // steps; a longer gap does not fit a clock, and its fraction does not matter
)

// after returns the clock after a gap below longestGap, and the difference of the floored
// timestamps. From 0.5, gaps of 0.25 and 0.25 give 0 and 1.
func (c clock) after(gap float64) (next clock, steps int64) {
	c += clock(gap * tick)
	return c & (tick - 1), int64(c >> 32)
}

// countGaps counts as many gaps in the range as the data have.
func (s *simulator) countGaps(ctx context.Context, random *rand.PCG, c clock, work *workspace) {
	common := float64(len(work.counts))
	first := int64(min(s.least, common))
	usual := work.counts[first:max(first, int64(min(s.most+1, common)))]

	for left := int(s.data.n); ctx.Err() == nil; {
		var bits uint64
		c, left, bits = s.sampler.countUsualGaps(random, c, left, usual, first)
		if left == 0 {
			return
		}

		x := s.sampler.draw(bits)
		if x < longestGap {
			var steps int64
			c, steps = c.after(x)
			x = float64(steps)
		} else {
			x = min(math.Floor(x), maxSteps)
		}
		if x >= s.least && x <= s.most {
			work.count(x)
			left--
		}
	}
}

// countUsualGaps counts gaps of first steps or more, until none is left to draw, or one is not in a
// flat bin or has no place in counts. It then returns that one's random bits. Half of a bootstrap is
// spent in this loop, which calls nothing and so stays in registers.
func (s *sampler) countUsualGaps(
	random *rand.PCG, c clock, left int, counts []int32, first int64,
) (now clock, stillLeft int, bits uint64) {
	for ; left > 0; left-- {
		bits = random.Uint64()
		x, flat := s.drawFlat(bits)
		next, steps := c.after(x)
		i := uint64(steps - first)
		if !flat || x >= longestGap || i >= uint64(len(counts)) {
			break
		}
		counts[i]++
		c = next
	}
	return c, left, bits
}

package synth

import (
	"math"
	"sort"

	"tracekit/job"
)

// dailyCycle makes jobs arrive faster at some hours. Gaps are used up on an even clock, which
// runs at the weight of the current slot of the day. A whole day is as long on both clocks.
type dailyCycle struct {
	starts []float64 // the share of the even day at which each slot starts, and then 1
}

// newDailyCycle takes the weights of equal slots from midnight on, in any unit.
func newDailyCycle(weights []float64) *dailyCycle {
	starts := make([]float64, len(weights)+1)
	for i, weight := range weights {
		starts[i+1] = starts[i] + weight
	}
	for i := range starts {
		starts[i] /= starts[len(weights)]
	}
	return &dailyCycle{starts: starts}
}

// timeOf returns the real time at which the even clock shows a time. Both are seconds.
func (c *dailyCycle) timeOf(even float64) float64 {
	day := job.Day.Seconds()
	slots := len(c.starts) - 1
	days, share := math.Modf(even / day)
	slot := sort.Search(slots, func(i int) bool { return c.starts[i+1] > share })
	within := (share - c.starts[slot]) / (c.starts[slot+1] - c.starts[slot])
	return (days + (float64(slot)+within)/float64(slots)) * day
}

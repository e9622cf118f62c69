package arrivals

import (
	"math"

	"tracekit/internal/study/sweep"
)

// Split divides the wait beyond that of Poisson arrivals into the part that is due to
// the spread of the gaps, and the part that is due to their order. It takes the mean wait
// in each repeat of three kinds. A part is NaN without the kinds that show it.
func Split(logged, shuffled, poisson []sweep.Value) (tail, order sweep.Estimate) {
	tail = sweep.Estimate{Mean: math.NaN(), Margin: math.NaN()}
	order = tail
	if len(shuffled) > 0 && len(poisson) > 0 {
		tail = sweep.Difference(poisson, shuffled)
	}
	if len(shuffled) > 0 && len(logged) > 0 {
		// If order did not matter, the log would be one more shuffle, with a shuffle's own luck.
		e := sweep.EstimateOf(shuffled)
		order = sweep.Estimate{
			Mean:   float64(logged[0]) - e.Mean,
			Margin: e.Margin * math.Sqrt(float64(len(shuffled)+1)),
		}
	}
	return tail, order
}

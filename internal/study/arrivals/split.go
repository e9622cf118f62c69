package arrivals

import (
	"math"

	"tracekit/internal/study/estimate"
)

// Split divides the wait beyond that of Poisson arrivals into the part that is due to
// the spread of the gaps, and the part that is due to their order. It takes the mean wait
// in each repeat of three kinds. A part is NaN without the kinds that show it.
func Split[T ~float64](logged, shuffled, poisson []T) (tail, order estimate.Estimate) {
	tail = estimate.Around(math.NaN(), math.NaN())
	order = tail
	if len(shuffled) > 0 && len(poisson) > 0 {
		tail = estimate.Difference(poisson, shuffled)
	}
	if len(shuffled) > 0 && len(logged) > 0 {
		// If order did not matter, the log would be one more shuffle. So the margin is that
		// of one new value against a mean of n, which is √(n + 1) times that of the mean.
		e := estimate.Of(shuffled)
		order = estimate.Around(float64(logged[0])-e.Mean, e.Margin*math.Sqrt(float64(len(shuffled)+1)))
	}
	return tail, order
}

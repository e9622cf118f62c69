package compare

import (
	"math"

	"tracekit/replay"
)

// Measure is a number by which policies are compared, under its name in JSON. Lower is better.
type Measure string

// The measures.
const (
	MeanWait     Measure = "mean_wait"
	MedianWait   Measure = "median_wait"
	P95Wait      Measure = "p95_wait"
	MaxWait      Measure = "max_wait"
	MeanSlowdown Measure = "mean_bounded_slowdown"
	MeanEF       Measure = "mean_ef"
	Loss         Measure = "loss"
)

// These two tell of users who react. They get intervals, but nothing is ranked by them.
const (
	MeanLateness Measure = "mean_lateness"
	Throughput   Measure = "throughput"
)

// Measures returns the measures by which policies can be ranked.
func Measures() []Measure {
	return []Measure{MeanWait, MedianWait, P95Wait, MaxWait, MeanSlowdown, MeanEF, Loss}
}

// Of returns the measure's value. Only the loss needs the weights.
func (m Measure) Of(all replay.Measures, w replay.Weights) float64 {
	switch m {
	case MeanWait:
		return all.Wait.Mean
	case MedianWait:
		return all.Wait.Median
	case P95Wait:
		return all.Wait.P95
	case MaxWait:
		return all.Wait.Max
	case MeanSlowdown:
		return all.BoundedSlowdown.Mean
	case MeanEF:
		return all.ExpansionFactor.Mean
	case MeanLateness:
		return all.MeanLateness
	case Throughput:
		return all.Throughput
	case Loss:
		wait, idle, denied := all.Loss(w)
		return wait + idle + denied
	}
	return math.NaN()
}

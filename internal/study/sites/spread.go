package sites

import (
	"math"
	"slices"

	"tracekit/internal/study/estimate"
)

// Wait is a mean wait in seconds, over the phases of a site's timers.
type Wait struct {
	Mean float64
	// Spread is how far a single phase may lie from Mean: their standard deviation, times Student's t
	// for 95%. It is 0 without timers, and NaN for one phase of a site with timers.
	Spread          float64
	Lowest, Highest float64 // of single phases
	// Jobs is how many jobs of a group run. It is 0 for a whole run.
	Jobs int
}

func onePhase(mean float64, hasTimers bool) Wait {
	w := Wait{Mean: mean, Lowest: mean, Highest: mean}
	if hasTimers {
		w.Spread = math.NaN()
	}
	return w
}

// OverPhases sums up the mean waits of two or more phases.
func OverPhases(means []float64) Wait {
	e := estimate.Of(means)
	spread := e.Margin * math.Sqrt(float64(len(means))) // of one phase, rather than of their mean
	return Wait{Mean: e.Mean, Spread: spread, Lowest: slices.Min(means), Highest: slices.Max(means)}
}

// Verdict says how a mean wait differs from the baseline's.
type Verdict string

// The verdicts.
const (
	Shorter Verdict = "shorter"
	Longer  Verdict = "longer"
	Same    Verdict = "same" // within the spread
	// OtherJobs says that clearly more, or fewer, jobs of a group run. Their mean wait may then fall
	// just because those that waited longest are denied.
	OtherJobs Verdict = "other-jobs"
	Unknown   Verdict = "unknown" // a spread is unknown, or on one side no job runs
)

// Difference is the change of a mean wait from the baseline's.
type Difference struct {
	Rise    float64 // in seconds; below 0 if the wait is shorter
	Spread  float64 // how far the difference between two single runs may lie from Rise
	Verdict Verdict
}

// Differ calls a difference real only if it is larger than the two spreads together. Those add
// as the errors of two independent runs do: 30 s and 40 s make 50 s.
func Differ(before, after Wait) Difference {
	const (
		resolution = 1e-6 // seconds; a mean over equal phases is rounded
		manyJobs   = 0.05
	)
	d := Difference{Rise: after.Mean - before.Mean, Spread: math.Hypot(before.Spread, after.Spread)}
	switch {
	case math.Abs(float64(after.Jobs-before.Jobs)) > manyJobs*float64(before.Jobs):
		d.Verdict = OtherJobs
	case math.IsNaN(d.Rise + d.Spread):
		d.Verdict = Unknown
	case math.Abs(d.Rise) <= d.Spread+resolution:
		d.Verdict = Same
	case d.Rise < 0:
		d.Verdict = Shorter
	default:
		d.Verdict = Longer
	}
	return d
}

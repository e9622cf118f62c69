package logstat

import (
	"slices"

	"tracekit/fit"
	"tracekit/job"
)

// Sample is the values of one quantity in a log.
type Sample struct {
	// Sample has the values in order of time, each with its moment on the log's clock.
	fit.Sample
	// Resolution is the step at which the log recorded them. See [Quantity.Resolution].
	Resolution float64
	// Lacking counts the jobs that are left out, because the log does not record for them
	// what the quantity needs.
	Lacking int
}

// SampleOf measures a quantity on the jobs of t, which may be in any order. If q is none
// of the [Quantities], all jobs lack it.
func SampleOf(t *job.Table, q Quantity) Sample {
	s := measure(t, q)
	s.Resolution = q.Resolution(s.Values)
	return s
}

// measure is SampleOf without the resolution.
func measure(t *job.Table, q Quantity) Sample {
	switch q {
	case Gap:
		return gapsBetween(t, func(j *job.Job) job.Time { return j.Submit })
	case StartGap:
		return gapsBetween(t, (*job.Job).Start)
	case Run:
		return valuesOf(t, func(j *job.Job) float64 { return seconds(j.Run) })
	case Wait:
		return valuesOf(t, func(j *job.Job) float64 { return seconds(j.Wait) })
	case Procs:
		return valuesOf(t, func(j *job.Job) float64 { return float64(j.Width()) })
	case Area:
		return valuesOf(t, (*job.Job).Area)
	}
	return Sample{Lacking: t.Len()}
}

func seconds(t job.Time) float64 {
	if t == job.Unknown {
		return job.Unknown
	}
	return t.Seconds()
}

// valuesOf takes a value from each job, and leaves out those that are job.Unknown.
func valuesOf(t *job.Table, value func(*job.Job) float64) Sample {
	values := make([]float64, 0, t.Len())
	times := make([]float64, 0, t.Len())
	for _, j := range t.ByArrival().All() {
		if v := value(j); v != job.Unknown {
			values = append(values, v)
			times = append(times, j.Submit.Seconds())
		}
	}
	return Sample{Sample: fit.Sample{Values: values, Times: times}, Lacking: t.Len() - len(values)}
}

// gapsBetween takes the gaps between a moment of each job. A gap has the time of its start.
func gapsBetween(t *job.Table, moment func(*job.Job) job.Time) Sample {
	// The times are whole milliseconds at first, so that their differences are exact.
	times := make([]float64, 0, t.Len())
	for _, j := range t.All() {
		if at := moment(j); at != job.Unknown {
			times = append(times, float64(at))
		}
	}
	if !slices.IsSorted(times) {
		slices.Sort(times)
	}

	gaps := make([]float64, max(len(times)-1, 0))
	for i := range gaps {
		gaps[i] = job.Time(times[i+1] - times[i]).Seconds()
		times[i] = job.Time(times[i]).Seconds()
	}
	return Sample{
		Sample:  fit.Sample{Values: gaps, Times: times[:len(gaps)], Gaps: true},
		Lacking: t.Len() - len(times),
	}
}

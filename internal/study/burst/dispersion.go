package burst

import (
	"cmp"
	"math"
	"slices"

	"tracekit/job"
)

// Dispersion is the variance over the mean of the counts of jobs in windows of one length.
type Dispersion struct {
	Window  job.Time
	Windows int
	Index   float64
	// Low and High hold the index of Poisson arrivals 95% of the time.
	Low, High float64
}

// marked is the least factor from 1 that is of consequence. A long log tells smaller ones from chance.
const marked = 1.5

// Bursty reports whether the index is well above that of Poisson arrivals.
func (d Dispersion) Bursty() bool { return d.Index > max(d.High, marked) }

// Regular reports whether it is well below.
func (d Dispersion) Regular() bool { return d.Index < min(d.Low, 1/marked) }

// NearestDispersion returns the index whose window is closest to the given one. There must be some.
func (m Measures) NearestDispersion(window job.Time) Dispersion {
	distance := func(d Dispersion) float64 { return math.Abs(math.Log(float64(d.Window) / float64(window))) }
	return slices.MinFunc(m.Dispersion, func(a, b Dispersion) int { return cmp.Compare(distance(a), distance(b)) })
}

var windows = []job.Time{
	job.Second, 3 * job.Second, 10 * job.Second, 30 * job.Second,
	job.Minute, 3 * job.Minute, 10 * job.Minute, 30 * job.Minute,
	job.Hour, 3 * job.Hour, 6 * job.Hour, 12 * job.Hour, job.Day, 3 * job.Day, week, 2 * week, 4 * week, 13 * week,
}

// Dispersion returns the index at each length of window that the arrivals can tell
// something about. Windows follow each other from the first submit, in elapsed time,
// and a last one that the log does not fill is left out.
func (a Arrivals) Dispersion() []Dispersion {
	// With few pairs of jobs that share a window, the index is far from its chi-squared law.
	const leastWindows, leastPairs = 10, 10
	if len(a.Times) < MinJobs {
		return nil
	}
	var list []Dispersion
	n := float64(len(a.Times))
	for _, window := range windows {
		// A window that is no multiple of the clock's step would catch its ticks unevenly.
		count := a.Span() / window
		if window%a.Resolution == 0 && count >= leastWindows && n*n/2 >= leastPairs*float64(count) {
			list = append(list, a.dispersion(window, int(count)))
		}
	}
	return list
}

func (a Arrivals) dispersion(window job.Time, count int) Dispersion {
	first := a.Times[0]
	var jobs, squares float64
	// The last submit lies beyond the whole windows, and so ends both loops.
	for i, end := 0, first+job.Time(count)*window; a.Times[i] < end; {
		from := i
		edge := a.Times[i] + window - (a.Times[i]-first)%window
		for a.Times[i] < edge {
			i++
		}
		jobs = jobs + float64(i-from)
		squares = squares + float64(i-from)*float64(i-from)
	}
	freedom := float64(count - 1)
	// Wilson and Hilferty's quantiles of chi-squared, over its degrees of freedom.
	bound := func(z float64) float64 { return math.Pow(1-2/(9*freedom)+z*math.Sqrt(2/(9*freedom)), 3) }
	index := max(0, squares*float64(count)/jobs-jobs) / freedom
	return Dispersion{Window: window, Windows: count, Index: index, Low: bound(-1.96), High: bound(1.96)}
}

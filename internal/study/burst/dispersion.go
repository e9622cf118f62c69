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

// An index must differ from 1 by this factor to matter. In a long log, far smaller
// differences are already more than chance.
const leastFactor = 1.5

// Bursty reports whether the index is well above that of Poisson arrivals.
func (d Dispersion) Bursty() bool { return d.Index > max(d.High, leastFactor) }

// Regular reports whether it is well below.
func (d Dispersion) Regular() bool { return d.Index < min(d.Low, 1/leastFactor) }

// NearestDispersion returns the index whose window is closest to the given one. There must be some.
func (m Measures) NearestDispersion(window job.Time) Dispersion {
	distance := func(d Dispersion) float64 { return math.Abs(math.Log(float64(d.Window) / float64(window))) }
	return slices.MinFunc(m.Dispersion, func(a, b Dispersion) int { return cmp.Compare(distance(a), distance(b)) })
}

var windows = []job.Time{
	job.Second, 3 * job.Second, 10 * job.Second, 30 * job.Second,
	job.Minute, 3 * job.Minute, 10 * job.Minute, 30 * job.Minute,
	job.Hour, 3 * job.Hour, 6 * job.Hour, 12 * job.Hour,
	job.Day, 3 * job.Day, Week, 2 * Week, 4 * Week, 13 * Week,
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
	n := float64(len(a.Times))
	var list []Dispersion
	for _, window := range windows {
		if window%a.Resolution != 0 { // such windows would catch the clock's ticks unevenly
			continue
		}
		count := a.Span() / window
		if count >= leastWindows && n*n/2 >= leastPairs*float64(count) {
			list = append(list, a.dispersion(window, int(count)))
		}
	}
	return list
}

// dispersion visits only the windows that have a job, so its cost is that of the jobs.
func (a Arrivals) dispersion(window job.Time, count int) Dispersion {
	first := a.Times[0]
	end := first + job.Time(count)*window
	var jobs, squares float64
	// The last submit lies beyond the whole windows, and so ends both loops.
	for i := 0; a.Times[i] < end; {
		from := i
		windowEnd := a.Times[i] + window - (a.Times[i]-first)%window
		for a.Times[i] < windowEnd {
			i++
		}
		inWindow := float64(i - from)
		jobs += inWindow
		squares += inWindow * inWindow
	}

	freedom := float64(count - 1)
	return Dispersion{
		Window:  window,
		Windows: count,
		Index:   max(0, squares*float64(count)/jobs-jobs) / freedom,
		Low:     poissonIndexAt(-1.96, freedom),
		High:    poissonIndexAt(1.96, freedom),
	}
}

// poissonIndexAt returns the quantile of chi-squared over its degrees of freedom that
// matches the normal quantile z, by Wilson and Hilferty's approximation.
func poissonIndexAt(z, freedom float64) float64 {
	variance := 2 / (9 * freedom)
	return math.Pow(1-variance+z*math.Sqrt(variance), 3)
}

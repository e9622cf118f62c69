package burst

import (
	"iter"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/job"
)

const week = 7 * job.Day

// Cycle is the rate of submits in each part of a day or a week, by the local clock.
// A week starts on Monday. Without a calendar, both start at the first submit.
type Cycle struct {
	// Rates are in jobs per hour. Low and High are their 95% intervals, from how the
	// count of that part varies from one turn of the cycle to the next.
	Rates, Low, High []float64
	// Mean is the mean of Rates.
	Mean float64
	// Clear is whether some two rates differ by more than chance allows, at 5% for
	// all pairs together.
	Clear bool
}

// Daily returns the rate in each of the 24 hours of the day.
func (a Arrivals) Daily() Cycle { return a.cycle(job.Hour, 24) }

// Weekly returns the rate on each of the 7 days of the week.
func (a Arrivals) Weekly() Cycle { return a.cycle(job.Day, 7) }

// WeeklyByHour returns the rate in each of the 168 hours of the week.
func (a Arrivals) WeeklyByHour() Cycle { return a.cycle(job.Hour, 168) }

// Extremes returns the indexes of the highest and the lowest rate.
func (c Cycle) Extremes() (peak, trough int) {
	return slices.Index(c.Rates, slices.Max(c.Rates)), slices.Index(c.Rates, slices.Min(c.Rates))
}

// stretch is a part of the log's time in which the local clock is not changed.
type stretch struct {
	from, to job.Time
	shift    job.Time // to the local clock, which counts from a Monday's midnight
}

// stretches divides the span at each change of the local clock.
func (a Arrivals) stretches() iter.Seq[stretch] {
	const sinceMonday = week + 3*job.Day // at the Unix epoch; the week keeps western zones above 0
	first := a.Times[0]
	last := a.Times[len(a.Times)-1]
	return func(yield func(stretch) bool) {
		if a.Origin.IsZero() {
			yield(stretch{from: first, to: last, shift: -first})
			return
		}
		toUnix := job.Time(a.Origin.UnixMilli()) - first
		for from := first; from < last; {
			date := time.UnixMilli(int64(from + toUnix)).In(a.Origin.Location())
			_, offset := date.Zone()
			s := stretch{from: from, to: last, shift: toUnix + job.Time(offset)*job.Second + sinceMonday}
			if _, end := date.ZoneBounds(); !end.IsZero() {
				s.to = job.Time(end.UnixMilli()) - toUnix
				if s.to <= from { // as on the last day of a leap year
					s.to = from + job.Hour
				}
				s.to = min(s.to, last)
			}
			from = s.to
			if !yield(s) {
				return
			}
		}
	}
}

// part gathers one part of a cycle over all its turns.
type part struct {
	observed      job.Time
	jobs, squares float64 // the sum of the turns' counts, and of their squares
}

// tally counts the jobs in n parts of a length. It leaves out the hour or day in
// which the log starts, and the one in which it ends, as it sees only some of them.
func (a Arrivals) tally(length job.Time, n int) []part {
	stretches := slices.Collect(a.stretches())
	parts := make([]part, n)
	if len(stretches) == 0 {
		return parts
	}
	head := stretches[0]
	tail := stretches[len(stretches)-1]
	begin := (head.from+head.shift)/length*length + length
	end := (tail.to + tail.shift) / length * length
	period := length * job.Time(n)
	times := a.Times
	for _, s := range stretches {
		from := max(s.from+s.shift, begin)
		to := min(s.to+s.shift, end)
		if from >= to {
			continue
		}
		for i := range parts {
			before := func(t job.Time) job.Time { return t/period*length + min(max(t%period-job.Time(i)*length, 0), length) }
			parts[i].observed += before(to) - before(from)
		}
		skip, _ := slices.BinarySearch(times, from-s.shift)
		for times = times[skip:]; len(times) > 0 && times[0]+s.shift < to; {
			turn := (times[0] + s.shift) / length
			count, _ := slices.BinarySearch(times, min(to, (turn+1)*length)-s.shift)
			p := &parts[turn%job.Time(n)]
			p.jobs = p.jobs + float64(count)
			p.squares = p.squares + float64(count)*float64(count)
			times = times[count:]
		}
	}
	return parts
}

// cycle is empty unless each part has come round twice.
func (a Arrivals) cycle(length job.Time, n int) Cycle {
	if len(a.Times) < MinJobs {
		return Cycle{}
	}
	parts := a.tally(length, n)
	hours := float64(length / job.Hour)
	var c Cycle
	fewest := math.Inf(1)
	for _, p := range parts {
		turns := float64(p.observed) / float64(length)
		fewest = min(fewest, math.Round(turns))
		if fewest < 2 {
			return Cycle{}
		}
		c.Rates = append(c.Rates, p.jobs/turns/hours)
		c.Mean += p.jobs / turns / hours / float64(n)
	}
	if c.Mean == 0 {
		return Cycle{}
	}
	student := distuv.StudentsT{Sigma: 1, Nu: fewest - 1}
	single := student.Quantile(0.975)
	joint := student.Quantile(1 - 0.05/float64(n*(n-1)))
	errs := make([]float64, n)
	for i, p := range parts {
		turns := float64(p.observed) / float64(length)
		// A few counts may be alike by luck, so they vary at least as Poisson counts do.
		variance := max((p.squares-p.jobs*p.jobs/turns)/(turns-1), max(p.jobs, 1)/turns)
		errs[i] = math.Sqrt(variance/turns) / hours
		c.Low = append(c.Low, max(0, c.Rates[i]-single*errs[i]))
		c.High = append(c.High, c.Rates[i]+single*errs[i])
		for k := range i {
			c.Clear = c.Clear || math.Abs(c.Rates[i]-c.Rates[k]) > joint*math.Hypot(errs[i], errs[k])
		}
	}
	return c
}

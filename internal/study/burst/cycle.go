package burst

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/job"
)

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

// Relative returns the rates over their mean.
func (c Cycle) Relative() []float64 {
	relative := make([]float64, len(c.Rates))
	for i, rate := range c.Rates {
		relative[i] = rate / c.Mean
	}
	return relative
}

// cycle measures a cycle of n parts of a length. It is empty unless each part has come
// round twice.
func (a Arrivals) cycle(length job.Time, n int) Cycle {
	if len(a.Times) < MinJobs {
		return Cycle{}
	}
	hours := float64(length / job.Hour)
	c := Cycle{Rates: make([]float64, n)}
	standardErrors := make([]float64, n)
	fewestTurns := math.Inf(1)
	for i, p := range a.tally(length, n) {
		turns := float64(p.observed) / float64(length)
		fewestTurns = min(fewestTurns, math.Round(turns))
		if fewestTurns < 2 {
			return Cycle{}
		}
		c.Rates[i] = p.jobs / turns / hours
		c.Mean += c.Rates[i] / float64(n)
		standardErrors[i] = math.Sqrt(p.variance(turns)/turns) / hours
	}
	if c.Mean == 0 {
		return Cycle{}
	}

	student := distuv.StudentsT{Sigma: 1, Nu: fewestTurns - 1}
	t := student.Quantile(0.975)
	for i, rate := range c.Rates {
		c.Low = append(c.Low, max(0, rate-t*standardErrors[i]))
		c.High = append(c.High, rate+t*standardErrors[i])
	}
	bonferroni := student.Quantile(1 - 0.05/float64(n*(n-1)))
	c.Clear = anyPairDiffers(c.Rates, standardErrors, bonferroni)
	return c
}

// anyPairDiffers reports whether two rates are more than t standard errors apart.
func anyPairDiffers(rates, standardErrors []float64, t float64) bool {
	for i := range rates {
		for k := range i {
			if math.Abs(rates[i]-rates[k]) > t*math.Hypot(standardErrors[i], standardErrors[k]) {
				return true
			}
		}
	}
	return false
}

// part gathers one part of a cycle, such as the hour from 14:00, over all turns of the cycle.
type part struct {
	observed      job.Time
	jobs, squares float64 // the sum of the turns' counts, and of their squares
}

// variance is that of the count from turn to turn. A few counts may be alike by luck, so
// it is at least that of Poisson counts.
func (p part) variance(turns float64) float64 {
	observed := (p.squares - p.jobs*p.jobs/turns) / (turns - 1)
	poisson := max(p.jobs, 1) / turns
	return max(observed, poisson)
}

// tally counts the jobs in n parts of a length. It leaves out the hour or day in
// which the log starts, and the one in which it ends, as it sees only some of them.
//
// It costs one binary search for each hour or day that has a job.
func (a Arrivals) tally(length job.Time, n int) []part {
	parts := make([]part, n)
	periods := a.zonePeriods()
	if len(periods) == 0 {
		return parts
	}
	head := periods[0]
	tail := periods[len(periods)-1]
	begin := (head.from+head.shift)/length*length + length
	end := (tail.to + tail.shift) / length * length

	times := a.Times
	for _, period := range periods {
		// These are on the local clock.
		from := max(period.from+period.shift, begin)
		to := min(period.to+period.shift, end)
		if from >= to {
			continue
		}
		for i := range parts {
			parts[i].observed += timeInPart(to, length, i, n) - timeInPart(from, length, i, n)
		}

		skip, _ := slices.BinarySearch(times, from-period.shift)
		times = times[skip:]
		for len(times) > 0 && times[0]+period.shift < to {
			slot := (times[0] + period.shift) / length // the hour or day of the next job
			slotEnd := min(to, (slot+1)*length)
			count, _ := slices.BinarySearch(times, slotEnd-period.shift)
			p := &parts[slot%job.Time(n)]
			p.jobs += float64(count)
			p.squares += float64(count) * float64(count)
			times = times[count:]
		}
	}
	return parts
}

// timeInPart returns how much of the time from 0 to t lies in part i of n.
func timeInPart(t, length job.Time, i, n int) job.Time {
	turn := length * job.Time(n)
	inLastTurn := min(max(t%turn-job.Time(i)*length, 0), length)
	return t/turn*length + inLastTurn
}

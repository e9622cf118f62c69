package replay

import (
	"math"

	"tracekit/internal/stats"
	"tracekit/job"
)

// Measures sum up a schedule, or some of its jobs. Times are seconds, and what
// needs a job that ran is NaN without one.
type Measures struct {
	Jobs        int // that ran, the killed included
	Killed      int
	Denied      int
	Preemptions int

	Wait            Spread
	ExpansionFactor Spread // 1 + wait / run
	BoundedSlowdown Spread // max(1, (wait + run) / max(run, 10 s))
	MeanRun         float64

	// Utilization is the work done, over what the machine could do from the first
	// submit to the last end. Restarts are not work.
	Utilization float64
}

// Spread describes a measure over jobs. Quantiles are interpolated.
type Spread struct {
	Mean, Median, P95, Max float64
}

// Weights weigh the terms of the loss.
type Weights struct {
	Wait, Idle, Denied float64
}

// Loss returns the weighted terms of the loss, which is their sum: mean wait over
// mean run, 1 − utilization, and the share of jobs denied.
func (m Measures) Loss(w Weights) (wait, idle, denied float64) {
	return w.Wait * m.Wait.Mean / m.MeanRun, w.Idle * (1 - m.Utilization), w.Denied * float64(
		m.Denied,
	) / float64(
		m.Jobs+m.Denied,
	)
}

// ExpansionFactor returns 1 + wait / run.
func ExpansionFactor(wait, run job.Time) float64 { return 1 + float64(wait)/float64(run) }

// BoundedSlowdown returns max(1, (wait + run) / max(run, 10 s)).
func BoundedSlowdown(wait, run job.Time) float64 {
	if slowdown := float64(wait+run) / float64(max(run, 10*job.Second)); slowdown > 1 {
		return slowdown
	}
	return 1
}

// Trim gives the shares of the jobs, by arrival, to leave out of the measures at
// each end, while the machine fills and drains. Utilization is then that of all
// jobs between the first submit that counts and the first that no longer does.
type Trim struct {
	WarmUp, CoolDown float64
}

// Range returns the jobs that count, out of n: from first, and below end.
func (t Trim) Range(n int) (first, end int) {
	count := func(share float64) int {
		if !(share > 0) {
			return 0
		}
		return int(min(share*(1+1e-12), 1) * float64(n))
	}
	first = count(t.WarmUp)
	return first, max(first, n-count(t.CoolDown))
}

// Measure sums up the schedule.
func (s *Schedule) Measure(trim Trim) Measures {
	return s.measure(s.window(trim), len(s.Results), nil)
}

// MeasureGroups sums up each group of jobs, given as indexes into the workload. A
// group's utilization is its part of the whole, so its loss means nothing.
func (s *Schedule) MeasureGroups(trim Trim, groups [][]int) []Measures {
	w := s.window(trim)
	list := make([]Measures, len(groups))
	for g, members := range groups {
		list[g] = s.measure(w, len(members), members)
	}
	return list
}

// window holds the jobs that count, and the period over which utilization is taken.
type window struct {
	first, end int
	from, to   job.Time
}

func (s *Schedule) window(trim Trim) window {
	w := window{from: never}
	w.first, w.end = trim.Range(len(s.Results))
	for i, r := range s.Results {
		w.to = max(w.to, r.End)
		if w.from == never && i >= w.first && r.Ran() {
			w.from = s.Job(i).Submit
		}
	}
	if w.end < len(s.Results) {
		w.to = s.Job(w.end).Submit
	}
	return w
}

// measure sums up so many members, which are the first jobs if there is no list.
func (s *Schedule) measure(w window, size int, members []int) Measures {
	member := func(k int) int {
		if members == nil {
			return k
		}
		return members[k]
	}
	var m Measures
	var work, runs float64
	counts := func(i int) bool { return i >= w.first && i < w.end && s.Results[i].Ran() }
	for k := range size {
		i := member(k)
		r := &s.Results[i]
		source := s.Workload.jobs.At(i)
		procs, run := s.shapeOf(source)
		if r.Ran() {
			work += float64(procs) * s.workWithin(i, run, w)
		} else if r.Outcome == Denied && i >= w.first && i < w.end {
			m.Denied++
		}
		if counts(i) {
			m.Preemptions += int(r.Preemptions)
			if r.Outcome == Killed {
				m.Killed++
			}
			m.Jobs, runs = m.Jobs+1, runs+float64(run)
		}
	}
	m.MeanRun = runs / float64(m.Jobs) / float64(job.Second)
	m.Utilization = math.NaN()
	if w.to > w.from {
		m.Utilization = work / (float64(s.Workload.procs) * float64(w.to-w.from))
	}

	spread := func(of func(wait, run job.Time) float64) Spread {
		summary := stats.SummarizeSeq(m.Jobs, func(yield func(float64) bool) {
			for k := range size {
				if i := member(k); counts(i) {
					r := &s.Results[i]
					run := r.End - r.Start // spares a look at the table's large rows
					if r.Preemptions > 0 {
						run = s.Job(i).Run
					}
					if !yield(of(r.Wait, run)) {
						return
					}
				}
			}
		})
		return Spread{Mean: summary.Mean, Median: summary.Median, P95: summary.P95, Max: summary.Max}
	}
	m.Wait = spread(func(wait, _ job.Time) float64 { return wait.Seconds() })
	m.ExpansionFactor, m.BoundedSlowdown = spread(ExpansionFactor), spread(BoundedSlowdown)
	return m
}

// workWithin returns how much of the run of job i lies in the window's period.
func (s *Schedule) workWithin(i int, run job.Time, w window) float64 {
	r := &s.Results[i]
	if r.Start >= w.from && r.End <= w.to {
		return float64(run)
	}
	var inside, running job.Time
	for start, end := range s.Stretches(i) {
		inside = inside + max(0, min(end, w.to)-max(start, w.from))
		running = running + end - start
	}
	return float64(inside) * float64(run) / float64(running)
}

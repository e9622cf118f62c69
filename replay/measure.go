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
	Denied      int // those that never started included
	Preemptions int
	// DeniedWork is the denied jobs' share of the processor time that all jobs would take.
	DeniedWork float64

	Wait            Spread
	ExpansionFactor Spread // 1 + wait / run
	BoundedSlowdown Spread // max(1, (wait + run) / max(run, 10 s))
	MeanRun         float64

	// Utilization is the work done, over what the machine could do from the first
	// submit to the last end. Restarts are not work.
	Utilization float64
	Throughput  float64 // the jobs that end in a day of that period

	MeanLateness float64 // the simulated submit less the logged one; 0 unless users react
	Prediction   Prediction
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
	wait = w.Wait * m.Wait.Mean / m.MeanRun
	idle = w.Idle * (1 - m.Utilization)
	denied = w.Denied * float64(m.Denied) / float64(m.Jobs+m.Denied)
	return wait, idle, denied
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
		return int(min(share*(1+1e-12), 1) * float64(n)) // 0.29 × 100 must give 29, not 28
	}
	first = count(t.WarmUp)
	return first, max(first, n-count(t.CoolDown))
}

// Measure sums up the schedule.
func (s *Schedule) Measure(trim Trim) Measures {
	return s.measure(s.window(trim), selection{size: len(s.Results)})
}

// MeasureGroups sums up each group of jobs, given as indexes into the workload. A
// group's utilization is its part of the whole, so its loss means nothing.
func (s *Schedule) MeasureGroups(trim Trim, groups [][]int) []Measures {
	w := s.window(trim)
	list := make([]Measures, len(groups))
	for g, members := range groups {
		list[g] = s.measure(w, selection{size: len(members), list: members})
	}
	return list
}

// window holds the jobs that count, and the period over which utilization is taken.
type window struct {
	first, end int
	from, to   job.Time
}

func (w window) includes(i int) bool { return i >= w.first && i < w.end }

// selection is some jobs of a workload: those in the list, or without one the first size jobs.
type selection struct {
	size int
	list []int
}

// at returns the index in the workload of the k-th job.
func (s selection) at(k int) int {
	if s.list == nil {
		return k
	}
	return s.list[k]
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

// measure sums up the selected jobs. Those outside the window count only for utilization.
func (s *Schedule) measure(w window, jobs selection) Measures {
	var m Measures
	var work, runs float64
	var ranArea, deniedArea float64
	for k := range jobs.size {
		i := jobs.at(k)
		r := &s.Results[i]
		procs, run := s.shapeOf(s.Workload.jobs.At(i))
		if r.Ran() {
			work += float64(procs) * s.workWithin(i, run, w)
		}

		switch {
		case !w.includes(i):
		case r.Outcome == Denied || r.Outcome == NeverStarted:
			m.Denied++
			deniedArea += float64(procs) * float64(run)
		case r.Ran():
			m.Jobs++
			m.Preemptions += int(r.Preemptions)
			runs += float64(run)
			ranArea += float64(procs) * float64(run)
			if r.Outcome == Killed {
				m.Killed++
			}
		}
	}

	if deniedArea > 0 {
		m.DeniedWork = deniedArea / (deniedArea + ranArea)
	}
	m.MeanRun = runs / float64(m.Jobs) / float64(job.Second)
	m.Utilization = math.NaN()
	if w.to > w.from {
		m.Utilization = work / (float64(s.Workload.procs) * float64(w.to-w.from))
	}

	m.Throughput = s.throughput(w, jobs)
	s.addLatenessAndPrediction(&m, w, jobs)

	m.Wait = s.spread(w, jobs, m.Jobs, func(wait, _ job.Time) float64 { return wait.Seconds() })
	m.ExpansionFactor = s.spread(w, jobs, m.Jobs, ExpansionFactor)
	m.BoundedSlowdown = s.spread(w, jobs, m.Jobs, BoundedSlowdown)
	return m
}

// spread describes a measure over the n selected jobs that ran and lie in the window.
func (s *Schedule) spread(w window, jobs selection, n int, measure func(wait, run job.Time) float64) Spread {
	summary := stats.SummarizeSeq(n, func(yield func(float64) bool) {
		for k := range jobs.size {
			i := jobs.at(k)
			r := &s.Results[i]
			if !w.includes(i) || !r.Ran() {
				continue
			}

			run := r.End - r.Start // spares a look at the table's large rows
			if r.Preemptions > 0 {
				run = s.Job(i).Run
			}
			if !yield(measure(r.Wait, run)) {
				return
			}
		}
	})
	return Spread{Mean: summary.Mean, Median: summary.Median, P95: summary.P95, Max: summary.Max}
}

// workWithin returns how much of the run of job i lies in the window's period. Restarts are not
// work, and are taken as spread evenly over the job's stretches.
func (s *Schedule) workWithin(i int, run job.Time, w window) float64 {
	r := &s.Results[i]
	if r.Start >= w.from && r.End <= w.to {
		return float64(run)
	}

	var inside, running job.Time
	for start, end := range s.Stretches(i) {
		inside += max(0, min(end, w.to)-max(start, w.from))
		running += end - start
	}
	return float64(inside) * float64(run) / float64(running)
}

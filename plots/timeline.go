package plots

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/job"
)

// change is a step in the number of busy processors or waiting jobs.
type change struct{ at, by float64 }

// changes returns the steps of a run in order, one for each instant.
func (r Replay) changes(run Run) []change {
	s := run.Schedule
	at := r.clock()
	list := make([]change, 0, 2*len(s.Results))
	add := func(procs int, waitingSince, start, end job.Time) {
		if r.Kind == Utilization {
			list = append(list, change{at: at(start), by: float64(procs)}, change{at: at(end), by: -float64(procs)})
		} else if start > waitingSince {
			list = append(list, change{at: at(waitingSince), by: 1}, change{at: at(start), by: -1})
		}
	}
	for i := range s.Results {
		j := s.Job(i)
		waitingSince := j.Submit
		for start, end := range s.Stretches(i) {
			add(j.Procs, waitingSince, start, end)
			waitingSince = end
		}
	}
	if run.Others != nil {
		for _, j := range run.Others.All() {
			if j.Wait != job.Unknown && j.Area() > 0 {
				add(j.Width(), j.Submit, j.Start(), j.Start()+j.Run)
			}
		}
	}

	slices.SortFunc(list, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	merged := list[:0]
	for _, c := range list {
		if n := len(merged) - 1; n >= 0 && merged[n].at == c.at {
			merged[n].by += c.by
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// timeline draws every step if they are few enough to see, and else means over time.
func (r Replay) timeline(from, to float64) Figure {
	const maxSteps = 400
	const maxMeans = 100
	p := Panel{Y: Axis{Label: "Jobs waiting", Min: new(0.0), Ticks: Counts}}
	if r.Kind == Utilization {
		p.Y.Label = "Utilization"
		p.Y.Ticks = Shares
	}
	var curves []Series
	crowded := false
	for _, run := range r.Runs {
		s := Series{Name: run.Name, Mark: Steps}
		whole := 1.0
		if r.Kind == Utilization {
			whole = float64(run.Schedule.Workload.Procs())
		}
		level := 0.0
		s.add(from, 0)
		for _, c := range r.changes(run) {
			level += c.by
			if c.at <= from {
				s.Y[0] = level / whole
			} else if c.at < to && c.by != 0 {
				s.add(c.at, level/whole)
			}
		}
		s.add(to, s.Y[len(s.Y)-1])
		curves = append(curves, s)
		crowded = crowded || len(s.X) > maxSteps
	}
	step := roundStep((to - from) / maxMeans)
	if crowded {
		unit, suffix := timeUnit(step)
		p.Y.Unit = "mean over " + units.Exact(step/unit) + suffix
		if r.Kind == Queue {
			p.Y.Ticks = Numbers
		}
		for i := range curves {
			curves[i] = means(curves[i], step)
		}
	}
	p.Series = curves
	if r.Kind == Utilization {
		top := 1.0 // which only a recorded schedule exceeds
		for _, s := range curves {
			top = max(top, slices.Max(s.Y))
		}
		p.Y.Max = new(1.03 * top)
	}
	var notes []string
	if r.LogY {
		p.Y.Log = true
		p.Y.Min = nil
		notes = zeroTimes(curves, step)
	}
	return Figure{X: r.X, Panels: []Panel{p}, Notes: notes}
}

// zeroTimes says for how much of the period each curve is at 0. Means cover a step each.
func zeroTimes(curves []Series, step float64) []string {
	var shares []string
	for _, s := range curves {
		var zero, all float64
		for i, y := range s.Y {
			length := step
			if s.Mark == Steps {
				length = s.X[min(i+1, len(s.X)-1)] - s.X[i]
			}
			all += length
			if y == 0 {
				zero += length
			}
		}
		if zero > 0 {
			shares = append(shares, units.Percent(zero/all)+" in "+s.Name)
		}
	}
	if len(shares) == 0 {
		return nil
	}
	if len(shares) > MaxCurves {
		return []string{"Time at 0 is off the axis"}
	}
	return []string{"Time at 0 (off the axis): " + strings.Join(shares, ", ")}
}

// means replaces steps by their mean over each interval of a length, or over what
// there is of the last one. Each mean stands at the middle of its interval.
func means(steps Series, length float64) Series {
	s := Series{Name: steps.Name}
	from := steps.X[0]
	to := steps.X[len(steps.X)-1]
	i := 0
	for n := range int(math.Ceil((to-from)/length - 1e-9)) {
		start := from + float64(n)*length
		end := min(to, start+length)
		area := 0.0
		for ; i+1 < len(steps.X); i++ {
			area += steps.Y[i] * (min(end, steps.X[i+1]) - max(start, steps.X[i]))
			if steps.X[i+1] > end {
				break
			}
		}
		s.add((start+end)/2, area/(end-start))
	}
	return s
}

// Package quantity takes the numbers to be fitted or drawn from a table of jobs.
package quantity

import (
	"math"
	"slices"

	"tracekit/fit"
	"tracekit/job"
)

// Quantity is something that can be measured on each job, or between jobs.
type Quantity struct {
	Name   string // as --of takes it
	Plural string // for use in a sentence
	Unit   string // empty for a count

	value func(*job.Job) float64 // job.Unknown if the job lacks it; nil for gaps
}

// The quantities.
var (
	Gap      = Quantity{Name: "gap", Plural: "gaps", Unit: "s"}
	StartGap = Quantity{Name: "start-gap", Plural: "gaps between starts", Unit: "s"}
	Run      = Quantity{
		Name:   "run",
		Plural: "run times",
		Unit:   "s",
		value:  func(j *job.Job) float64 { return seconds(j.Run) },
	}
	Wait = Quantity{
		Name:   "wait",
		Plural: "wait times",
		Unit:   "s",
		value:  func(j *job.Job) float64 { return seconds(j.Wait) },
	}
	Procs = Quantity{
		Name:   "procs",
		Plural: "job sizes",
		value:  func(j *job.Job) float64 { return float64(j.Width()) },
	}
	Area = Quantity{Name: "area", Plural: "job areas", Unit: "proc·s", value: (*job.Job).Area}

	all = []Quantity{Gap, Run, Wait, Procs, Area, StartGap}
)

func seconds(t job.Time) float64 {
	if t == job.Unknown {
		return job.Unknown
	}
	return t.Seconds()
}

// Names returns the names of all quantities.
func Names() []string {
	var names []string
	for _, q := range all {
		names = append(names, q.Name)
	}
	return names
}

// Named returns the quantity with one of the [Names], or else [Gap].
func Named(name string) Quantity {
	return all[max(0, slices.Index(Names(), name))]
}

// Gaps reports whether q is the time between jobs.
func (q Quantity) Gaps() bool { return q.Name == Gap.Name || q.Name == StartGap.Name }

// Sample measures the jobs of t in order of time. It also returns how many jobs
// lack the quantity.
func (q Quantity) Sample(t *job.Table) (s fit.Sample, lacking int) {
	s = fit.Sample{Values: make([]float64, 0, t.Len()), Times: make([]float64, 0, t.Len())}
	if !q.Gaps() {
		for _, j := range t.ByArrival().All() {
			if v := q.value(j); v != job.Unknown {
				s.Values = append(s.Values, v)
				s.Times = append(s.Times, j.Submit.Seconds())
			}
		}
		return s, t.Len() - len(s.Values)
	}
	starts := q.Name == StartGap.Name
	sorted := true
	last := job.Time(0)
	for i := range t.Len() {
		j := t.At(i)
		at := j.Submit
		if starts {
			at = j.Start()
		}
		if at != job.Unknown {
			s.Times = append(s.Times, float64(at)) // whole milliseconds, so differences are exact
			sorted, last = sorted && at >= last, at
		}
	}
	lacking = t.Len() - len(s.Times)
	if !sorted {
		slices.Sort(s.Times)
	}
	for i := 1; i < len(s.Times); i++ {
		s.Values = append(s.Values, job.Time(s.Times[i]-s.Times[i-1]).Seconds())
		s.Times[i-1] = job.Time(s.Times[i-1]).Seconds()
	}
	s.Times = s.Times[:len(s.Values)]
	s.Gaps = true
	return s, lacking
}

// Resolution returns the step at which the log recorded these values of q.
//
// That is a second, or the decimal place that fractions need. It is a larger step,
// such as a minute, only if so many different values are multiples of it that
// chance is out of the question.
func (q Quantity) Resolution(values []float64) float64 {
	const enough = 20 // different values: all are even once in a million
	if q.Name == Procs.Name {
		return 1
	}
	var step int64 // the common divisor, in thousandths
	var different []int64
	for _, v := range values {
		if v > 1e15 || step == 1000 && v == math.Trunc(v) {
			continue // too large to tell, or the usual case
		}
		whole, fraction := math.Modf(v)
		milli := 1000*int64(whole) + int64(1000*fraction+0.5)
		if milli > 0 && len(different) < enough && !slices.Contains(different, milli) {
			different = append(different, milli)
		}
		for step != 0 {
			milli, step = step, milli%step
		}
		step = milli
	}
	if len(different) < enough || q.Name == Area.Name { // an area inherits the factors of the width
		decimal := int64(1000)
		for step%decimal != 0 {
			decimal /= 10
		}
		step = decimal
	}
	return float64(step) / 1000
}

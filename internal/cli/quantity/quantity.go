// Package quantity gives the files of internal/cli a logstat.Quantity with its words.
package quantity

import (
	"tracekit/fit"
	"tracekit/internal/render/words"
	"tracekit/job"
	"tracekit/logstat"
)

// Quantity is a logstat.Quantity with its words.
type Quantity struct{ Name, Plural, Unit string }

// The quantities.
var (
	Gap      = Quantity{Name: "gap", Plural: "gaps", Unit: "s"}
	StartGap = Quantity{Name: "start-gap", Plural: "gaps between starts", Unit: "s"}
	Run      = Quantity{Name: "run", Plural: "run times", Unit: "s"}
	Wait     = Quantity{Name: "wait", Plural: "wait times", Unit: "s"}
	Procs    = Quantity{Name: "procs", Plural: "job sizes"}
	Area     = Quantity{Name: "area", Plural: "job areas", Unit: "proc·s"}
)

// Names returns the names of all quantities.
func Names() []string { return words.Strings(logstat.Quantities()) }

// Named returns the quantity with one of the [Names], or else [Gap].
func Named(name string) Quantity {
	for _, q := range []Quantity{Run, Wait, Procs, Area, StartGap} {
		if q.Name == name {
			return q
		}
	}
	return Gap
}

// Gaps reports whether q is the time between jobs.
func (q Quantity) Gaps() bool { return q == Gap || q == StartGap }

// Sample is logstat.SampleOf.
func (q Quantity) Sample(t *job.Table) (s fit.Sample, lacking int) {
	sample := logstat.SampleOf(t, logstat.Quantity(q.Name))
	return sample.Sample, sample.Lacking
}

// Resolution is logstat.Quantity.Resolution.
func (q Quantity) Resolution(values []float64) float64 {
	return logstat.Quantity(q.Name).Resolution(values)
}

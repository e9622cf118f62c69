// Package fitview shows fits: as sentences, tables, JSON, CSV and figures.
package fitview

import (
	"math"
	"slices"

	"tracekit/fit"
	"tracekit/internal/study/fitting"
	"tracekit/job"
)

// Result is the fits of one or more files. It is a view.Result.
type Result struct {
	Request   fitting.Request
	Selection string // the flags that selected the jobs, as they were typed
	Logs      []Log
}

// Log is the fit of one file.
type Log struct {
	fitting.Fit
	Path, Name string
	Problems   job.Problems
	Groups     []fitting.Group // if the request has a grouping
}

// The parameters that listedModels adds to the power law.
const (
	tailStart = "xmin"
	tailSize  = "n_tail"
)

// listedModels returns all models of f. The power law is last, and has the start and the
// size of its tail among its parameters, without intervals.
func listedModels(f fitting.Fit) []fit.Model {
	if f.Tail == nil {
		return f.Models
	}
	powerLaw := f.Tail.Model
	if powerLaw.Params != nil {
		start := withoutInterval(tailStart, f.Tail.Xmin)
		size := withoutInterval(tailSize, float64(f.Tail.N))
		powerLaw.Params = append(slices.Clip(powerLaw.Params), start, size)
	}
	return append(slices.Clip(f.Models), powerLaw)
}

func withoutInterval(name string, value float64) fit.Param {
	nan := math.NaN()
	return fit.Param{Name: name, Value: value, Low: nan, High: nan, SE: nan, IndependentSE: nan}
}

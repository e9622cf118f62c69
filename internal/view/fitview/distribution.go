package fitview

import (
	"tracekit/fit"
	"tracekit/internal/study/fitting"
	"tracekit/logstat"
	"tracekit/plots"
)

// Sample is what a figure shows of one file.
type Sample struct {
	logstat.Sample
	Name string
	Fit  *fit.Result // nil to draw the data alone
}

// Distribution describes the figure of some samples; its Figure method draws it. Of several
// samples, each shows only its closest model, unless the request names models.
func Distribution(kind plots.Kind, r fitting.Request, samples ...Sample) plots.Distribution {
	d := plots.Distribution{
		Kind: kind,
		X:    valueAxis(r.Of),
		LogY: LogY(kind, true),
		Noun: Plural(r.Of),
	}
	for _, s := range samples {
		options := r.OptionsAt(s.Resolution)
		if len(samples) > 1 && s.Fit != nil && len(options.Models) == 0 {
			options.Models = []string{fitting.ClosestModel(s.Fit).Name}
		}
		d.Samples = append(d.Samples, plots.Sample{Name: s.Name, Values: s.Values, Options: options, Fit: s.Fit})
	}
	return d
}

// LogY reports whether a kind of figure has a logarithmic y axis by default.
func LogY(kind plots.Kind, logX bool) bool {
	if kind == plots.QQ { // both axes show the same quantity
		return logX
	}
	return kind != plots.CDF
}

func valueAxis(of logstat.Quantity) plots.Axis {
	axis := plots.Axis{Label: wordsFor[of].label, Unit: wordsFor[of].unit, Log: true}
	switch {
	case IsTime(of):
		axis.Ticks = plots.Seconds
	case of == logstat.Procs:
		axis.Ticks = plots.Counts
	}
	return axis
}

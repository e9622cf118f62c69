package fitview

import (
	"strings"

	"tracekit/internal/render/units"
	"tracekit/logstat"
)

// Spoken is a model's name in a sentence.
func Spoken(model string) string { return strings.ReplaceAll(model, "-", " ") }

// quantityWords are what a quantity is called.
type quantityWords struct {
	plural string // in a sentence
	label  string // on an axis
	unit   string // empty for a count
}

var wordsFor = map[logstat.Quantity]quantityWords{
	logstat.Gap:      {plural: "gaps", label: "Interarrival time", unit: "s"},
	logstat.StartGap: {plural: "gaps between starts", label: "Time between starts", unit: "s"},
	logstat.Run:      {plural: "run times", label: "Run time", unit: "s"},
	logstat.Wait:     {plural: "waits", label: "Wait", unit: "s"},
	logstat.Procs:    {plural: "job sizes", label: "Processors per job"},
	logstat.Area:     {plural: "job areas", label: "Job area", unit: "proc·s"},
	"":               {plural: "values", label: "Value"}, // plain numbers
}

// Plural names the values of a quantity in a sentence, as in "run times".
func Plural(q logstat.Quantity) string { return wordsFor[q].plural }

// IsTime reports whether a quantity is in seconds.
func IsTime(q logstat.Quantity) bool { return wordsFor[q].unit == "s" }

// withUnit puts the quantity's unit, if it has one, after a number.
func withUnit(number string, q logstat.Quantity) string {
	return strings.TrimSpace(number + " " + wordsFor[q].unit)
}

// exactValue writes a value of a quantity with all its digits.
func exactValue(v float64, q logstat.Quantity) string { return withUnit(units.Exact(v), q) }

// symbol spells a parameter for a terminal and for LaTeX.
type symbol struct {
	name, text, latex string
	hasUnit           bool // that of the values
}

// symbols has the parameters of all models, each model's in their usual order.
var symbols = []symbol{
	{name: "x0", text: "x0", latex: "x_0", hasUnit: true},
	{name: "beta", text: "β", latex: `\beta`},
	{name: "mu", text: "μ", latex: `\mu`},
	{name: "sigma", text: "σ", latex: `\sigma`},
	{name: "mean", text: "mean", latex: `\mathrm{mean}`, hasUnit: true},
	{name: "alpha", text: "α", latex: `\alpha`},
	{name: "xmin", text: "xmin", latex: `x_{\min}`, hasUnit: true},
	{name: "shape", text: "k", latex: "k"},
	{name: "scale", text: "θ", latex: `\theta`, hasUnit: true},
	{name: "weight", text: "w", latex: "w"},
	{name: "mu1", text: "μ1", latex: `\mu_1`},
	{name: "sigma1", text: "σ1", latex: `\sigma_1`},
	{name: "mu2", text: "μ2", latex: `\mu_2`},
	{name: "sigma2", text: "σ2", latex: `\sigma_2`},
}

func symbolOf(name string) symbol {
	for _, s := range symbols {
		if s.name == name {
			return s
		}
	}
	return symbol{}
}

// TimeParams writes the parameters of a model of times, as in "x0 = 524 s, β = 0.57".
func TimeParams(params map[string]float64) string {
	var parts []string
	for _, s := range symbols {
		value, has := params[s.name]
		if !has {
			continue
		}
		text := s.text + " = " + units.Short(value)
		if s.hasUnit {
			text += " s"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

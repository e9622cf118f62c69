// Package workloadflags has the flags that describe a synthetic workload.
package workloadflags

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/cli/command"
	"tracekit/internal/cli/fitflags"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/render/units"
	"tracekit/internal/study/workload"
	"tracekit/internal/view/fitview"
	"tracekit/synth"
)

var parseTime = command.Above0(units.ParseSeconds)

// paramFlags each set the parameter of their name. β has flags of its own.
var paramFlags = []struct {
	name, model, usage string
	parse              func(string) (float64, error)
}{
	{name: "x0", model: fit.StretchedExponential, parse: parseTime,
		usage: "TIME: the scale of the stretched exponential"},
	{name: "mu", model: fit.Lognormal, parse: command.Within(-50, 50), usage: "X: the μ of the lognormal"},
	{name: "sigma", model: fit.Lognormal, parse: command.Within(0.001, 20), usage: "X: the σ of the lognormal"},
	{name: "xmin", model: fit.PowerLaw, parse: parseTime, usage: "TIME: the shortest gap of the power law"},
	{name: "alpha", model: fit.PowerLaw, parse: command.Within(1.001, 100), usage: "X: the exponent of the power law"},
	{name: "scale", model: fit.Gamma, parse: parseTime, usage: "TIME: the scale θ of the gamma"},
	{name: "shape", model: fit.Gamma, parse: command.Within(0.001, 1e6), usage: "X: the shape k of the gamma"},
}

// Flags returns the flags. With lists, the help says that β, load and size take several values.
func Flags(lists bool) []cli.Flag {
	const category = "Workload"
	single := func(name, usage string) *cli.StringFlag {
		return &cli.StringFlag{Category: category, Name: name, Usage: usage}
	}
	axis := func(name, placeholder, usage string) cli.Flag {
		if lists {
			placeholder = "A,B"
		}
		return &cli.StringSliceFlag{Category: category, Name: name, Usage: placeholder + ": " + usage}
	}
	flags := []cli.Flag{
		single("like", "LOG: fit the gaps to this log, keep its load, and draw whole jobs from it"),
		command.Choice(workload.PresetNames(),
			single("preset", "NAME: blue-mountain (the default), blue-pacific or lublin, in place of a log")),
		single("jobs", "N: how many jobs; by default as many as the log or preset has"),
		command.Choice(fit.Models(), single("model", "NAME: the model of the gaps; by default stretched-exponential")),
		axis("beta", "X", "the β of the stretched exponential; the mean gap stays"),
		axis("levels", "N", "levels of decision-making, for β = 4/(4 + levels)"),
		single("mean-gap", "TIME: scale the gaps to this mean"),
		axis("load", "0.8", "scale the gaps to this offered load"),
		axis("procs", "N", "the machine's size; by default that of the log or preset"),
	}
	for _, p := range paramFlags {
		flags = append(flags, single(p.name, p.usage))
	}
	return flags
}

// Workload is what Flags and command.LogFlags say.
type Workload struct {
	Input  command.Input
	Like   string // the log to imitate; empty for a preset
	Preset string
	workload.Request
}

// Read reads Flags and command.LogFlags.
func Read(f *command.Flags) Workload {
	w := Workload{
		Input:  f.Input(),
		Like:   command.Parsed(f, "like", command.ParseFileName),
		Preset: f.Choice("preset"),
	}
	w.MeanGap = command.Parsed(f, "mean-gap", parseTime)
	w.Jobs = command.Parsed(f, "jobs", command.WholeNumber(1, synth.MaxJobs))
	w.Betas = ReadBetas(f, synth.Alpha)
	w.Loads = command.ParsedList(f, "load", replayflags.ParseLoad)
	w.Procs = command.ParsedList(f, "procs", command.ParseCount)
	w.Model = command.Parsed(f, "model", func(text string) (string, error) { return fitflags.ParseModel(text) })
	f.Exclude("like", "jobs come from one or the other", "preset")
	f.Exclude("load", "both set the mean gap", "mean-gap")

	w.readParams(f)
	if w.Preset == workload.Lublin {
		w.Model = cmp.Or(w.Model, synth.LublinModel)
	}
	w.Model = cmp.Or(w.Model, fit.StretchedExponential)
	return w
}

func (w *Workload) readParams(f *command.Flags) {
	if len(w.Betas) > 0 {
		w.requireModel(f, "beta", fit.StretchedExponential)
	}
	w.Params = map[string]float64{}
	for _, p := range paramFlags {
		if !f.IsSet(p.name) {
			continue
		}
		w.requireModel(f, p.name, p.model)
		w.Params[p.name] = command.Parsed(f, p.name, p.parse)
		if p.name == workload.ScaleParam(p.model) {
			f.Exclude(p.name, "both set the mean gap", "mean-gap", "load")
		}
	}
}

// requireModel chooses the model to which a flag belongs, or refuses the flag if another is chosen.
func (w *Workload) requireModel(f *command.Flags, flag, model string) {
	w.Model = cmp.Or(w.Model, model)
	if w.Model != model {
		f.Refuse(fmt.Errorf("%s belongs to the %s, not the %s",
			command.Dashed(flag), fitview.Spoken(model), fitview.Spoken(w.Model)))
	}
}

// RefuseLogFlags refuses the flags for reading a log. It is for a command that reads none.
func RefuseLogFlags(f *command.Flags) {
	for _, name := range command.FlagNames(command.LogFlags()) {
		if f.IsSet(name) {
			f.Refuse(fmt.Errorf("%s applies to a log; name one with --like", command.Dashed(name)))
		}
	}
}

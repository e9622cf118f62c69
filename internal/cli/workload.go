package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/render/units"
	"tracekit/synth"
)

// This file has what generate and sweep share: the flags that describe a synthetic
// workload.

const workloadCategory = "Workload"

// lawFlags set one parameter of one model each. β has flags of its own.
var lawFlags = []struct {
	name, model, usage string
	scale              bool // whether it sets the unit of time, and so the mean gap
	parse              func(string) (float64, error)
}{
	{
		name:  "x0",
		model: fit.StretchedExponential,
		usage: "TIME: the scale of the stretched exponential",
		scale: true,
		parse: above0(units.ParseSeconds),
	},
	{name: "mu", model: fit.Lognormal, usage: "X: the μ of the lognormal", scale: true, parse: within(-50, 50)},
	{name: "sigma", model: fit.Lognormal, usage: "X: the σ of the lognormal", scale: false, parse: within(0.001, 20)},
	{
		name:  "xmin",
		model: fit.PowerLaw,
		usage: "TIME: the shortest gap of the power law",
		scale: true,
		parse: above0(units.ParseSeconds),
	},
	{
		name:  "alpha",
		model: fit.PowerLaw,
		usage: "X: the exponent of the power law",
		scale: false,
		parse: within(1.001, 100),
	},
	{
		name:  "scale",
		model: fit.Gamma,
		usage: "TIME: the scale θ of the gamma",
		scale: true,
		parse: above0(units.ParseSeconds),
	},
	{name: "shape", model: fit.Gamma, usage: "X: the shape k of the gamma", scale: false, parse: within(0.001, 1e6)},
}

func presetNames() []string { return []string{"blue-mountain", "blue-pacific"} }

// workloadFlags lets β, load and size take lists if many is set.
func workloadFlags(many bool) []cli.Flag {
	flag := func(name, usage string) *cli.StringFlag {
		return &cli.StringFlag{Category: workloadCategory, Name: name, Usage: usage}
	}
	list := func(name, one, usage string) cli.Flag {
		if many {
			one = "A,B"
		}
		return &cli.StringSliceFlag{Category: workloadCategory, Name: name, Usage: one + ": " + usage}
	}
	flags := []cli.Flag{
		flag("like", "LOG: fit the gaps to this log, and draw whole jobs from it"),
		choiceFlag{
			StringFlag: flag("preset", "NAME: blue-mountain (the default) or blue-pacific, in place of a log"),
			choices:    presetNames(),
		},
		flag("jobs", "N: how many jobs; by default as many as the log or preset has"),
		choiceFlag{
			StringFlag: flag("model", "NAME: the law of the gaps; by default stretched-exponential"),
			choices:    fit.Models(),
		},
		list("beta", "X", "the β of the stretched exponential; the mean gap stays"),
		list("levels", "N", "levels of decision-making, for β = 4/(4 + levels)"),
		flag("mean-gap", "TIME: scale the gaps to this mean"),
		list("load", "0.8", "scale the gaps to this offered load"),
		list("procs", "N", "the machine's size; by default that of the log or preset"),
	}
	for _, f := range lawFlags {
		flags = append(flags, flag(f.name, f.usage))
	}
	return flags
}

// workloadRequest is what workloadFlags say.
type workloadRequest struct {
	input
	like, preset, model string
	params              map[string]float64
	scaled              bool // whether params fix the mean gap
	meanGap             float64
	jobs                int

	betas, loads []float64
	procs        []int
}

func readWorkloadRequest(f *flagReader) workloadRequest {
	r := workloadRequest{
		input:   readInput(f),
		like:    parsed(f, "like", parseFileName),
		preset:  f.choice("preset"),
		params:  map[string]float64{},
		meanGap: parsed(f, "mean-gap", above0(units.ParseSeconds)),
		jobs:    parsed(f, "jobs", wholeNumber(1, synth.MaxJobs)),
		betas:   readBetas(f, synth.Alpha),
		loads:   parsedList(f, "load", parseLoad),
		procs:   parsedList(f, "procs", parseCount),
	}
	r.model = parsed(f, "model", func(text string) (string, error) { return parseModel(text, nil) })
	f.exclude("like", "jobs come from one or the other", "preset")
	f.exclude("load", "both set the mean gap", "mean-gap")
	belongs := func(flag, model string) {
		r.model = cmp.Or(r.model, model)
		if r.model != model {
			f.refuse(fmt.Errorf("%s belongs to the %s, not the %s", dashed(flag), spoken(model), spoken(r.model)))
		}
	}
	if len(r.betas) > 0 {
		belongs("beta", fit.StretchedExponential)
	}
	for _, flag := range lawFlags {
		if !f.IsSet(flag.name) {
			continue
		}
		belongs(flag.name, flag.model)
		r.params[flag.name] = parsed(f, flag.name, flag.parse)
		if flag.scale {
			r.scaled = true
			f.exclude(flag.name, "both set the mean gap", "mean-gap", "load")
		}
	}
	r.model = cmp.Or(r.model, fit.StretchedExponential)
	return r
}

// excludeLogFlags refuses the flags for reading a log when none is read.
func excludeLogFlags(f *flagReader) {
	for _, flag := range logFlags() {
		if name := flag.Names()[0]; f.IsSet(name) {
			f.refuse(fmt.Errorf("%s applies to a log; name one with --like", dashed(name)))
		}
	}
}

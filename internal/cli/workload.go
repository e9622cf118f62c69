package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/fit"
	"tracekit/internal/quantity"
	"tracekit/internal/units"
	"tracekit/job"
	"tracekit/synth"
)

// This file has what generate and sweep share: the flags that describe a synthetic
// workload, and its making.

const workloadCategory = "Workload"

// lawFlags set one parameter of one model each. β has flags of its own.
var lawFlags = []struct {
	name, model, usage string
	scale              bool // whether it sets the unit of time, and so the mean gap
	parse              func(string) (float64, error)
}{
	{"x0", fit.StretchedExponential, "TIME: the scale of the stretched exponential", true, above0(units.ParseSeconds)},
	{"mu", fit.Lognormal, "X: the μ of the lognormal", true, within(-50, 50)},
	{"sigma", fit.Lognormal, "X: the σ of the lognormal", false, within(0.001, 20)},
	{"xmin", fit.PowerLaw, "TIME: the shortest gap of the power law", true, above0(units.ParseSeconds)},
	{"alpha", fit.PowerLaw, "X: the exponent of the power law", false, within(1.001, 100)},
	{"scale", fit.Gamma, "TIME: the scale θ of the gamma", true, above0(units.ParseSeconds)},
	{"shape", fit.Gamma, "X: the shape k of the gamma", false, within(0.001, 1e6)},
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
		choiceFlag{flag("preset", "NAME: blue-mountain (the default) or blue-pacific, in place of a log"), presetNames()},
		flag("jobs", "N: how many jobs; by default as many as the log or preset has"),
		choiceFlag{flag("model", "NAME: the law of the gaps; by default stretched-exponential"), fit.Models()},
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
		input: readInput(f), like: parsed(f, "like", parseFileName), preset: f.choice("preset"),
		params: map[string]float64{}, meanGap: parsed(f, "mean-gap", above0(units.ParseSeconds)), jobs: parsed(f, "jobs", parseJobCount),
		betas: readBetas(f, synth.Alpha), loads: parsedList(f, "load", parseLoad), procs: parsedList(f, "procs", parseCount),
	}
	r.model = parsed(f, "model", func(text string) (string, error) {
		if strings.EqualFold(text, "weibull") {
			return fit.StretchedExponential, nil
		}
		return oneOf(fit.Models())(text)
	})
	f.exclude("like", "jobs come from one or the other", "preset")
	f.exclude("load", "both set the mean gap", "mean-gap")
	belongs := func(flag, model string) {
		if r.model = cmp.Or(r.model, model); r.model != model {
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
		if r.params[flag.name] = parsed(f, flag.name, flag.parse); flag.scale {
			r.scaled = true
			f.exclude(flag.name, "both set the mean gap", "mean-gap", "load")
		}
	}
	r.model = cmp.Or(r.model, fit.StretchedExponential)
	return r
}

// parseJobCount also takes 1e6.
func parseJobCount(text string) (int, error) {
	n, err := within(1, synth.MaxJobs)(text)
	if err != nil || n != math.Trunc(n) {
		return 0, fmt.Errorf("it must be a whole number from 1 to %s", units.Count(synth.MaxJobs))
	}
	return int(n), nil
}

// excludeLogFlags refuses the flags for reading a log when none is read.
func excludeLogFlags(f *flagReader) {
	for _, flag := range logFlags() {
		if name := flag.Names()[0]; f.IsSet(name) {
			f.refuse(fmt.Errorf("%s applies to a log; name one with --like", dashed(name)))
		}
	}
}

// origin is the log or the preset that workloads are modelled on.
type origin struct {
	workloadRequest
	synth.Preset
	log        *job.Table // empty for a preset
	resolution job.Time
}

func (c *console) loadOrigin(ctx context.Context, r workloadRequest) (*origin, error) {
	o := &origin{workloadRequest: r, log: new(job.Table)}
	if r.like == "" {
		o.Preset = synth.Presets()[max(0, slices.Index(presetNames(), r.preset))]
	} else if err := c.fitOrigin(ctx, o); err != nil {
		return nil, err
	}
	o.Jobs = cmp.Or(r.jobs, o.Jobs)
	return o, nil
}

func (c *console) fitOrigin(ctx context.Context, o *origin) (err error) {
	if o.log, err = c.loadLog(ctx, o.like, o.input); err != nil {
		return err
	}
	o.Name, o.Procs, o.Jobs = shortName(o.like), o.log.Header.Procs(), o.log.Len()
	if o.Mix, err = synth.Resample(o.log); err != nil {
		return about(o.like, err)
	}
	gaps, _ := quantity.Gap.Sample(o.log)
	step := quantity.Gap.Resolution(gaps.Values)
	o.resolution, _ = job.FromSeconds(step)
	result, err := fit.Fit(ctx, gaps, fit.Options{Resolution: step, Models: []string{o.model}})
	if err == nil {
		o.Gaps, err = synth.Fitted(result, o.model)
	}
	if err != nil {
		return about(o.like, fmt.Errorf("cannot fit the gaps: %w", err))
	}
	// A law that fits most gaps can still miss the few long ones that make the mean.
	first, last := o.log.Span()
	logged := (last - first).Seconds() / float64(len(gaps.Values))
	if fitted := o.Gaps.Mean(); math.Abs(fitted/logged-1) > 0.05 && !o.scaled && o.meanGap == 0 && len(o.loads) == 0 {
		c.noticeAbout(o.like, fmt.Sprintf("the fitted law has a mean gap of %s s, but the log %s s; --mean-gap %.4g keeps the log's rate, and --load sets the load",
			units.Short(fitted), units.Short(logged), logged))
	}
	return nil
}

// recipe is one workload of an origin, but for its seed.
type recipe struct {
	synth.Spec
	procs         int     // job.Unknown if neither the log nor a flag tells
	meanGap, load float64 // on average; the load is NaN without the machine's size
}

// recipe returns the workload with the given settings. Those that are 0 stay as they are.
func (o *origin) recipe(beta, load float64, procs int) (recipe, error) {
	r := recipe{Spec: synth.Spec{Jobs: o.Jobs, Mix: o.Mix, Resolution: o.resolution}, procs: cmp.Or(procs, o.Procs), meanGap: o.meanGap}
	perProc := math.NaN() // the seconds of the whole machine that a job takes
	if r.procs != job.Unknown {
		perProc = o.Mix.Work(r.procs) / float64(r.procs)
	}
	switch {
	case perProc == 0:
		return r, fmt.Errorf("every job of %s is wider than %s; raise --procs", o.Name, units.Plural(r.procs, "processor"))
	case load > 0 && r.procs == job.Unknown:
		return r, about(o.like, missingMachine(o.log))
	case load > 0:
		r.meanGap = perProc / load
	}
	var err error
	if r.Gaps, err = o.gaps(beta, r.meanGap); err == nil {
		err = r.Check()
	}
	if err != nil {
		return r, usageError{err}
	}
	if r.meanGap == 0 {
		// All values of β must give the very same number, as cells are paired by it.
		if r.meanGap = o.Gaps.Mean(); o.scaled {
			r.meanGap = r.Gaps.Mean()
		}
	}
	r.load = cmp.Or(load, perProc/r.meanGap)
	return r, nil
}

// gaps returns the origin's law with the parameters that were given. Unless those fix
// its scale, it has the given mean, or if that is 0 the origin's.
func (o *origin) gaps(beta, mean float64) (synth.Gaps, error) {
	g := synth.Gaps{Model: o.model, Params: maps.Clone(o.Gaps.Params)}
	if o.model != o.Gaps.Model { // a preset has no other law than its own
		g.Params = map[string]float64{}
		if o.model == fit.Exponential {
			g.Params["mean"] = 1
		}
		var lacking []string
		for _, flag := range lawFlags {
			if _, given := o.params[flag.name]; flag.model == o.model && flag.scale {
				g.Params[flag.name] = 1
			} else if flag.model == o.model && !given {
				lacking = append(lacking, dashed(flag.name))
			}
		}
		if len(g.Params) == 0 {
			return g, fmt.Errorf("the model %s needs --like, to be fitted to a log", o.model)
		} else if len(lacking) > 0 {
			return g, fmt.Errorf("the %s needs %s, or --like to fit it to a log", spoken(o.model), strings.Join(lacking, " and "))
		}
	}
	if maps.Copy(g.Params, o.params); beta > 0 {
		g.Params["beta"] = beta
	}
	if o.scaled || mean == 0 && maps.Equal(g.Params, o.Gaps.Params) {
		return g, nil
	}
	return g.WithMean(cmp.Or(mean, o.Gaps.Mean()))
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"tracekit/fit"
	"tracekit/internal/cli/quantity"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/synth"
)

// This file makes the workloads that a request describes.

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
	o.log, err = c.loadLog(ctx, o.like, o.input)
	if err != nil {
		return err
	}
	o.Name = shortName(o.like)
	o.Procs = o.log.Header.Procs()
	o.Jobs = o.log.Len()
	o.Mix, err = synth.Resample(o.log)
	if err != nil {
		return about(o.like, err)
	}
	gaps, _ := quantity.Gap.Sample(o.log)
	step := quantity.Gap.Resolution(gaps.Values)
	o.resolution, _ = job.FromSeconds(step)
	options := fit.Options{Resolution: step, Models: []string{o.model}}
	result, err := fit.Fit(ctx, gaps, options)
	if err == nil && slices.ContainsFunc(result.Warnings, func(w fit.Warning) bool { return w.Kind == "many-zeros" }) {
		options.Floored = true // or else the bias would go into the new log
		result, err = fit.Fit(ctx, gaps, options)
	}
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
		c.noticeAbout(
			o.like,
			fmt.Sprintf(
				"the fitted law has a mean gap of %s s, but the log %s s; --mean-gap %.4g keeps the log's rate, and --load sets the load",
				units.Short(fitted),
				units.Short(logged),
				logged,
			),
		)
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
	r := recipe{
		Spec:    synth.Spec{Jobs: o.Jobs, Mix: o.Mix, Resolution: o.resolution},
		procs:   cmp.Or(procs, o.Procs),
		meanGap: o.meanGap,
	}
	perProc := math.NaN() // the seconds of the whole machine that a job takes
	if r.procs != job.Unknown {
		perProc = o.Mix.Work(r.procs) / float64(r.procs)
	}
	switch {
	case perProc == 0:
		return r, fmt.Errorf(
			"every job of %s is wider than %s; raise --procs",
			o.Name,
			units.Plural(r.procs, "processor"),
		)
	case load > 0 && r.procs == job.Unknown:
		return r, about(o.like, missingMachine(o.log))
	case load > 0:
		r.meanGap = perProc / load
	}
	var err error
	r.Gaps, err = o.gaps(beta, r.meanGap)
	if err == nil {
		err = r.Check()
	}
	if err != nil {
		return r, usageError{err}
	}
	if r.meanGap == 0 {
		// All values of β must give the very same number, as cells are paired by it.
		r.meanGap = o.Gaps.Mean()
		if o.scaled {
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
			return g, fmt.Errorf(
				"the %s needs %s, or --like to fit it to a log",
				spoken(o.model),
				strings.Join(lacking, " and "),
			)
		}
	}
	maps.Copy(g.Params, o.params)
	if beta > 0 {
		g.Params["beta"] = beta
	}
	if o.scaled || mean == 0 && maps.Equal(g.Params, o.Gaps.Params) {
		return g, nil
	}
	return g.WithMean(cmp.Or(mean, o.Gaps.Mean()))
}

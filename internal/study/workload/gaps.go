package workload

import (
	"cmp"
	"fmt"
	"maps"

	"tracekit/fit"
	"tracekit/synth"
)

// paramNames lists the models that can be set up without a fit. The scale sets the unit
// of time, and so the mean gap.
var paramNames = map[string]struct{ scale, shape string }{
	fit.StretchedExponential: {scale: "x0", shape: "beta"},
	fit.Exponential:          {scale: "mean"},
	fit.Lognormal:            {scale: "mu", shape: "sigma"},
	fit.PowerLaw:             {scale: "xmin", shape: "alpha"},
	fit.Gamma:                {scale: "scale", shape: "shape"},
}

// ScaleParam returns the name of the parameter that fixes a model's mean gap, given its shape.
func ScaleParam(model string) string { return paramNames[model].scale }

// FixesScale reports whether the given parameters settle the mean gap.
func (r Request) FixesScale() bool {
	_, given := r.Params[ScaleParam(r.Model)]
	return given
}

// gaps returns the model with the parameters that were given. Unless those fix its scale,
// it has the given mean, or if that is 0 the origin's.
func (o *Origin) gaps(beta, mean float64) (synth.Gaps, error) {
	params, err := o.defaultParams()
	if err != nil {
		return synth.Gaps{}, err
	}
	maps.Copy(params, o.Request.Params)
	if beta > 0 {
		params["beta"] = beta
	}

	gaps := synth.Gaps{Model: o.Request.Model, Params: params}
	unchanged := mean == 0 && maps.Equal(params, o.Preset.Gaps.Params)
	if unchanged || o.Request.FixesScale() {
		return gaps, nil
	}
	return gaps.WithMean(cmp.Or(mean, o.Preset.Gaps.Mean()))
}

// defaultParams returns the parameters that hold unless the request gives them. A preset
// has only those of its own model. Another one needs its shape, and is scaled afterwards.
func (o *Origin) defaultParams() (map[string]float64, error) {
	model := o.Request.Model
	if model == o.Preset.Gaps.Model {
		return maps.Clone(o.Preset.Gaps.Params), nil
	}
	names, known := paramNames[model]
	if !known {
		return nil, fmt.Errorf("the model %s needs --like, to be fitted to a log", model)
	}
	if _, given := o.Request.Params[names.shape]; !given && names.shape != "" {
		return nil, &MissingParamError{Model: model, Param: names.shape}
	}
	return map[string]float64{names.scale: 1}, nil
}

package fit

import (
	"context"

	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// The least and the most replicates of a bootstrap.
const (
	MinBootstrap = 10
	MaxBootstrap = 100_000
)

const (
	// fewReplicates cannot place the ends of a 95% interval, but can give a standard error.
	fewReplicates = 200
	// maxFailures is the share of replicates that may lack a fit: one tail of the interval.
	maxFailures = 0.025
)

// bootstrapModel is a model with its replicates. Each replicate fits it to two samples: one of
// resampled blocks, for the intervals, and one simulated from the model, for the test of its fit.
type bootstrapModel struct {
	model     *Model
	params    []parameter
	simulator *simulator
	// refit returns the parameters for another sample, or nil if it has no finite fit,
	// and a way to measure their KS distance.
	refit func(context.Context, *histogram) ([]parameter, func() float64)

	// For each replicate; NaN without a fit.
	values    []vector  // the parameters, from resampled blocks
	distances []float64 // from simulated samples
}

// bootstrapFamily prepares a model that covers the whole sample. A refit starts from e where it can.
func bootstrapFamily(ctx context.Context, m *Model, f family, e estimate, data *histogram, gaps bool) *bootstrapModel {
	refit := func(ctx context.Context, h *histogram) ([]parameter, func() float64) {
		var again estimate
		var done bool
		if e.warmStart != nil && len(h.cells) > e.freeParams {
			again, done = e.warmStart(ctx, h)
		}
		if !done {
			h = newHistogram(slices.Clone(h.cells), h.resolution, h.lower, h.upper, h.floored)
			again = f.fit(ctx, h)
		}
		return again.params, func() float64 { return ksDistance(again.law, h) }
	}

	return &bootstrapModel{model: m, params: e.params, simulator: simulatorOf(ctx, f, e, data, gaps), refit: refit}
}

// bootstrapTail prepares the power law. A refit searches for xmin again.
func bootstrapTail(t *Tail, data *histogram) *bootstrapModel {
	least := t.law.(tailLaw).leastAlpha()
	params := func(alpha float64) []parameter {
		return []parameter{{value: math.Log(alpha), positive: true, least: least}}
	}
	refit := func(ctx context.Context, h *histogram) ([]parameter, func() float64) {
		best, ok := scanTails(ctx, h)
		if !ok {
			return nil, nil
		}
		return params(best.law.alpha), func() float64 { return best.ks }
	}

	return &bootstrapModel{
		model:     &t.Model,
		params:    params(t.Params[0].Value),
		simulator: tailSimulator(t, data),
		refit:     refit,
	}
}

// bootstrap replaces the intervals of r, and tests each model's fit. The families and
// estimates are those of r.Models.
func (r *Result) bootstrap(
	ctx context.Context, s Sample, o Options, data *histogram, b *blocks, families []family, estimates []estimate,
) {
	var models []*bootstrapModel
	for i, e := range estimates {
		if e.params != nil && ctx.Err() == nil {
			models = append(models, bootstrapFamily(ctx, &r.Models[i], families[i], e, data, s.Gaps))
		}
	}
	if r.Tail != nil && r.Tail.Params != nil && ctx.Err() == nil {
		models = append(models, bootstrapTail(r.Tail, data))
	}

	runReplicates(ctx, o, newResampler(data, b), models)
	if ctx.Err() != nil {
		return
	}

	r.Replicates = o.Bootstrap
	if o.Bootstrap < fewReplicates {
		r.warnf(WarnFewReplicates, "with fewer than %d replicates, the intervals and p-values are rough", fewReplicates)
	}
	for _, m := range models {
		m.setGoodness()
		failed := m.setIntervals(b)
		if !m.model.Bootstrapped {
			const text = "the %s has no finite fit in %d of %d resamples, " +
				"so it keeps its usual intervals, which may be too narrow"
			r.warnf(WarnFailedReplicates, text, strings.ReplaceAll(m.model.Name, "-", " "), failed, o.Bootstrap)
		}
	}
}

// runReplicates fills in the replicates of the models, on all cores. Each replicate has random
// numbers of its own, so the result does not depend on which worker takes it.
func runReplicates(ctx context.Context, o Options, blocks resampler, models []*bootstrapModel) {
	for _, m := range models {
		m.values = make([]vector, o.Bootstrap)
		m.distances = make([]float64, o.Bootstrap)
	}

	var taken atomic.Int64
	work := func() {
		var forResampling, forSimulation workspace
		for ctx.Err() == nil {
			i := int(taken.Add(1)) - 1
			if i >= o.Bootstrap {
				return
			}

			resampled := blocks.resample(rand.New(newStream(o.Seed, i, "blocks")), &forResampling)
			for _, m := range models {
				simulated := m.simulator.simulate(ctx, newStream(o.Seed, i, m.model.Name), &forSimulation)
				m.replicate(ctx, i, resampled, simulated)
			}
			if o.Progress != nil {
				o.Progress()
			}
		}
	}

	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(work)
	}
	workers.Wait()
}

// replicate fits the model to both samples of replicate i.
func (s *bootstrapModel) replicate(ctx context.Context, i int, resampled, simulated *histogram) {
	s.values[i][0] = math.NaN()
	s.distances[i] = math.NaN()

	if len(resampled.cells) > 1 && ctx.Err() == nil {
		params, _ := s.refit(ctx, resampled)
		for k, p := range params {
			s.values[i][k] = p.value
		}
	}

	if len(simulated.cells) > 1 && ctx.Err() == nil {
		if params, distance := s.refit(ctx, simulated); params != nil {
			s.distances[i] = distance()
		}
	}
}

// setGoodness sets the model's Goodness. The data had a finite fit, so they are compared with the
// simulated samples that have one: P = (1 + those as far from their fit as the data) / (1 + all).
func (s *bootstrapModel) setGoodness() {
	distances := slices.DeleteFunc(s.distances, math.IsNaN)
	g := &Goodness{P: math.NaN(), ChanceKS: math.NaN(), Samples: len(distances)}
	s.model.Goodness = g
	if len(distances) == 0 {
		return
	}

	slices.Sort(distances)
	closer, _ := slices.BinarySearch(distances, s.model.KS*(1-1e-4)) // a tie is not closer
	g.P = float64(len(distances)-closer+1) / float64(len(distances)+1)
	g.ChanceKS = percentile(distances, 0.95)
}

// setIntervals replaces the model's intervals, unless too many replicates failed. It returns how
// many did. They are percentile intervals, or with few replicates the estimate ± t standard errors.
func (s *bootstrapModel) setIntervals(b *blocks) (failed int) {
	all := len(s.values)
	fitted := slices.DeleteFunc(s.values, func(v vector) bool { return math.IsNaN(v[0]) })
	failed = all - len(fitted)
	if float64(failed) > maxFailures*float64(all) {
		return failed
	}
	s.model.Bootstrapped = true

	// Resampling m blocks understates a variance by (m − 1)/m, and knows nothing of Student's t.
	widen := math.Sqrt(float64(b.Count) / float64(b.Count-1))
	t := distuv.StudentsT{Sigma: 1, Nu: float64(min(b.Count, len(fitted)) - 1)}.Quantile(0.975)

	values := make([]float64, len(fitted))
	for k, p := range s.params {
		if p.held {
			continue
		}
		for i := range values {
			values[i] = fitted[i][k]
		}
		slices.Sort(values)

		se := widen * stat.StdDev(values, nil)
		low, high := p.value-t*se, p.value+t*se
		if all >= fewReplicates {
			tail := distuv.UnitNormal.CDF(-widen * t)
			low = min(percentile(values, tail), p.value)
			high = max(percentile(values, 1-tail), p.value)
		}

		reported := &s.model.Params[k]
		low = p.natural(low)
		high = p.natural(high)
		se *= p.naturalSlope()
		if len(b.cellOf) < fewValues { // a handful of values resample far too alike
			low = min(low, reported.Low)
			high = max(high, reported.High)
			se = max(se, reported.SE)
		}
		reported.Low = low
		reported.High = high
		reported.SE = se
	}
	return failed
}

// percentile returns the point that a further draw falls below with probability p. That is the
// value of rank p·(n + 1), counted from 1, interpolated and kept within the n ≥ 1 values.
func percentile(sorted []float64, p float64) float64 {
	place := min(max(p*float64(len(sorted)+1)-1, 0), float64(len(sorted)-1))
	i := int(place)
	return sorted[i] + (place-float64(i))*(sorted[min(i+1, len(sorted)-1)]-sorted[i])
}

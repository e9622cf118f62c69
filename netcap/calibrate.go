package netcap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/internal/stats"
	"tracekit/netcap/capture"
)

const (
	// stretches is into how many parts cross-validation cuts the time.
	stretches  = 10
	maxClasses = 1000
)

// CalibrateOptions say how to calibrate. They need labels.
type CalibrateOptions struct {
	WindowOptions
	// Method defaults to Energy.
	Method Method
	// BusyAt is the load, in percent, from which a node is unavailable. It defaults to 70.
	BusyAt float64
}

// Calibrate makes a model for each hardware class in the labels. The energy method can do
// with busy windows alone. It keeps about 1 KB for each labelled window, and refuses over 100,000.
//
// The evaluation is cross-validated: each tenth of the time is judged by a model that was made
// from the other nine. Neighbouring windows are alike, so holding out single ones would flatter it.
func Calibrate(ctx context.Context, r *capture.Reader, o CalibrateOptions) (*Calibration, *Evaluation, error) {
	c := &Calibration{
		Traffic: cmp.Or(o.Traffic, UDP), Method: cmp.Or(o.Method, Energy), BusyAt: cmp.Or(o.BusyAt, 70),
		classes: map[netip.Addr]string{}, from: math.MaxInt64,
	}
	if err := cmp.Or(c.Method.check(), checkBusyAt(c.BusyAt)); err != nil {
		return nil, nil, err
	}
	c.Window = cmp.Or(o.Size, c.Traffic.DefaultWindow())
	for _, l := range o.Labels {
		c.classes[l.Node] = l.Class
	}
	if len(slices.Compact(slices.Sorted(maps.Values(c.classes)))) > maxClasses {
		return nil, nil, fmt.Errorf(
			"the labels have over %s classes, the most that a calibration holds; give like nodes one class",
			units.Count(maxClasses),
		)
	}
	var trials []*trial
	tally, err := measureTrials(r, o.WindowOptions, func(t *trial) error {
		trials = append(trials, t)
		return checkTrials(len(trials))
	})
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return a.compare(&b.Trial) })
	byClass := map[string][]*trial{}
	for _, t := range trials {
		byClass[t.Class] = append(byClass[t.Class], t)
		c.from = min(c.from, t.Start)
		c.to = max(c.to, t.End)
	}
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		m, err := c.makeModel(ctx, class, byClass[class])
		if err != nil {
			return nil, nil, err
		}
		c.Models = append(c.Models, m)
	}
	if c.Traffic == ICMP {
		c.PingInterval = c.pace(trials)
	}
	s := newScorer(c)
	s.Trials = make([]Trial, len(trials))
	for i, t := range trials {
		s.add(t)
		s.Trials[i] = t.Trial
	}
	e := s.finish(tally)
	e.Warnings = append(e.Warnings, c.Warnings()...)
	return c, e, nil
}

// makeModel also gives each trial its held-out verdicts.
func (c *Calibration) makeModel(ctx context.Context, class string, trials []*trial) (Model, error) {
	m := Model{Class: class}
	edges := stretchEdges(trials)
	for halvings, size := range windowSizes(c.Window) {
		examples := make([]example, len(trials))
		for i, t := range trials {
			examples[i] = example{Features: t.features(halvings), busy: t.Label.CPU >= c.BusyAt}
		}
		whole, err := learn(c.Method, c.Traffic, size, examples)
		switch {
		case err != nil && halvings == 0:
			return m, c.explain(err, class, trials)
		case err == nil && len(m.rules) == halvings:
			m.rules = append(m.rules, whole)
		}
		for k, from := range edges[:len(edges)-1] {
			if err := ctx.Err(); err != nil {
				return m, err
			}
			to := edges[k+1]
			rest, err := learn(c.Method, c.Traffic, size, slices.Concat(examples[:from], examples[to:]))
			for _, t := range trials[from:to] {
				if err != nil {
					t.note(halvings, unknown("the other stretches of time are too little to learn from"))
				} else {
					t.note(halvings, rest.judge(t.features(halvings)))
				}
			}
		}
	}
	for _, t := range trials {
		m.HeldOut.add(t.Label.CPU >= c.BusyAt, t.Verdict.State)
	}
	return m, nil
}

// stretchEdges cuts the trials into runs of about equal length. It cuts only between labels,
// unless there are fewer of those than stretches.
func stretchEdges(trials []*trial) []int {
	var between, all []int
	for i, t := range trials {
		all = append(all, i)
		if i == 0 || t.Label.Start != trials[i-1].Label.Start {
			between = append(between, i)
		}
	}
	if len(between) < stretches {
		between = all
	}
	var edges []int
	for k := range stretches {
		edges = append(edges, between[k*len(between)/stretches])
	}
	return append(slices.Compact(edges), len(trials))
}

func (c *Calibration) explain(err error, class string, trials []*trial) error {
	low, high := math.Inf(1), math.Inf(-1)
	for _, t := range trials {
		low = min(low, t.Label.CPU)
		high = max(high, t.Label.CPU)
	}
	advice := "record the node under more load, or lower that limit"
	switch {
	case errors.Is(err, errNoAvailable):
		advice = "the profile method needs both states, and the energy method does not"
	case high <= 1:
		advice = "cpu_percent runs to 100, not to 1"
	}
	if !errors.Is(err, errNoGaps) {
		err = fmt.Errorf(
			"%w: their loads are %g%% to %g%%, and busy begins at %g%%; %s",
			err,
			low,
			high,
			c.BusyAt,
			advice,
		)
	}
	if class != "" {
		return fmt.Errorf("class %s: %w", lines.Quote(class), err)
	}
	return err
}

// pace returns the interval at which a punctual pinger gives the energy of the typical available
// window. That takes mean gaps: a median gap can be off by more than the energy method tolerates.
func (c *Calibration) pace(trials []*trial) time.Duration {
	if available := keep(trials, func(t *trial) bool { return t.Label.CPU < c.BusyAt }); len(available) > 0 {
		trials = available
	}
	gaps := make([]float64, len(trials))
	for i, t := range trials {
		gaps[i] = t.MeanGap
	}
	return max(1, time.Duration(math.Round(stats.Summarize(gaps).Median*1e9)))
}

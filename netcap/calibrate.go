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
	// folds is the number of parts into which cross-validation cuts the time.
	folds      = 10
	maxClasses = 1000
	// maxKinds is how many kinds of load are held out in turn, at the cost of a fit each.
	maxKinds      = 50
	defaultBusyAt = 70
)

// CalibrateOptions say how to calibrate. They need labels.
type CalibrateOptions struct {
	WindowOptions
	// Method defaults to Energy.
	Method Method
	// BusyAt is the load, in percent, from which a node is unavailable. It defaults to 70.
	BusyAt float64
}

// Calibrate makes a model for each hardware class in the labels. The energy method needs only
// busy windows. It keeps about 2 KB for each labelled window, and refuses over 100,000.
//
// The evaluation is cross-validated: each tenth of the time is judged by a model that was made
// from the other nine. Neighbouring windows are alike, so holding out single ones would give too
// high an accuracy.
func Calibrate(ctx context.Context, r *capture.Reader, o CalibrateOptions) (*Calibration, *Evaluation, error) {
	c, err := newCalibration(o)
	if err != nil {
		return nil, nil, err
	}

	var trials []*trial
	tally, err := measureTrials(r, o.WindowOptions, func(t *trial) error {
		trials = append(trials, t)
		return checkTrialCount(len(trials))
	})
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return a.compare(&b.Trial) })

	if err := c.fit(ctx, trials); err != nil {
		return nil, nil, err
	}

	s := newScorer(c)
	s.Trials = make([]Trial, len(trials))
	for i, t := range trials {
		s.add(t)
		s.Trials[i] = t.Trial
	}
	return c, s.finish(tally, c.TypedWarnings()), nil
}

// newCalibration returns one that has its settings, and no models yet.
func newCalibration(o CalibrateOptions) (*Calibration, error) {
	traffic := cmp.Or(o.Traffic, UDP)
	c := &Calibration{
		Traffic: traffic,
		Method:  cmp.Or(o.Method, Energy),
		Window:  cmp.Or(o.Size, traffic.DefaultWindow()),
		BusyAt:  cmp.Or(o.BusyAt, defaultBusyAt),
		version: calibrationFormat.Version,
		classes: map[netip.Addr]string{},
		from:    math.MaxInt64,
	}
	if err := cmp.Or(c.Method.check(), checkBusyAt(c.BusyAt)); err != nil {
		return nil, err
	}

	for _, l := range o.Labels {
		c.classes[l.Node] = l.Class
	}
	classes := slices.Compact(slices.Sorted(maps.Values(c.classes)))
	if len(classes) > maxClasses {
		return nil, fmt.Errorf("the labels have over %s classes, the most that a calibration holds; "+
			"give similar nodes one class", units.Count(maxClasses))
	}
	return c, nil
}

func (c *Calibration) isBusy(t *trial) bool { return t.Label.CPU >= c.BusyAt }

func (c *Calibration) example(t *trial, halvings int) example {
	return example{
		Features: t.features(halvings),
		busy:     c.isBusy(t),
		excess:   t.Label.CPU - c.BusyAt,
		kind:     t.Label.Kind,
	}
}

// fit makes the models from trials in the order of time, and gives each trial its held-out verdicts.
func (c *Calibration) fit(ctx context.Context, trials []*trial) error {
	byClass := map[string][]*trial{}
	for _, t := range trials {
		byClass[t.Class] = append(byClass[t.Class], t)
		c.from = min(c.from, t.Start)
		c.to = max(c.to, t.End)
	}

	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		m, err := c.fitModel(ctx, class, byClass[class])
		if err != nil {
			return err
		}
		c.Models = append(c.Models, m)
	}
	c.noteCostly()
	if c.Traffic == ICMP {
		c.PingInterval = c.pingInterval(trials)
	}
	return nil
}

// fitModel learns a rule for each window size. With the cross-validation, that is up to
// 5 sizes × 11 fits.
func (c *Calibration) fitModel(ctx context.Context, class string, trials []*trial) (Model, error) {
	m := Model{Class: class}
	for halvings, size := range windowSizes(c.Window) {
		examples := make([]example, len(trials))
		for i, t := range trials {
			examples[i] = c.example(t, halvings)
		}

		// m.rules[i] is the rule for i halvings, so the list ends at the first size that has none.
		r, err := learn(c.Method, c.Traffic, size, examples)
		if err != nil && halvings == 0 {
			return m, c.explain(err, class, trials)
		}
		if err == nil && len(m.rules) == halvings {
			m.rules = append(m.rules, r)
		}

		verdicts, err := c.crossValidate(ctx, size, examples, foldEdges(trials))
		if err != nil {
			return m, err
		}
		for i, t := range trials {
			t.setVerdict(halvings, verdicts[i])
		}
	}

	for _, t := range trials {
		m.HeldOut.add(c.isBusy(t), t.Verdict.State)
	}
	return m, c.judgeUnseenKinds(ctx, trials)
}

// judgeUnseenKinds judges the trials of each kind of load by a rule that was learned from the other kinds.
func (c *Calibration) judgeUnseenKinds(ctx context.Context, trials []*trial) error {
	byKind := map[string][]*trial{}
	for _, t := range trials {
		if t.Label.Kind != "" {
			byKind[t.Label.Kind] = append(byKind[t.Label.Kind], t)
		}
	}
	if len(byKind) > maxKinds {
		return nil
	}

	for kind, unseen := range byKind {
		if err := ctx.Err(); err != nil {
			return err
		}
		var others []example
		for _, t := range trials {
			if t.Label.Kind != kind {
				others = append(others, c.example(t, 0))
			}
		}
		r, err := learn(c.Method, c.Traffic, c.Window, others)
		if err != nil {
			continue // the other kinds are too few to learn from
		}
		for _, t := range unseen {
			t.asUnseen = r.judge(&t.Features).State
		}
	}
	return nil
}

// crossValidate judges each example by a rule that was learned without its fold.
func (c *Calibration) crossValidate(ctx context.Context, size int, examples []example, edges []int) ([]Verdict, error) {
	verdicts := make([]Verdict, len(examples))
	for fold := range len(edges) - 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		from, to := edges[fold], edges[fold+1]
		r, err := learn(c.Method, c.Traffic, size, slices.Concat(examples[:from], examples[to:]))
		for i := from; i < to; i++ {
			if err != nil {
				verdicts[i] = unknown("the other periods are too short to learn from")
			} else {
				verdicts[i] = r.judge(examples[i].Features)
			}
		}
	}
	return verdicts, nil
}

// foldEdges cuts the trials into folds of about equal length: fold k is trials[edges[k]:edges[k+1]].
// It cuts only between labels, unless there are fewer labels than folds.
func foldEdges(trials []*trial) []int {
	var labelStarts, all []int
	for i, t := range trials {
		all = append(all, i)
		if i == 0 || t.Label.Start != trials[i-1].Label.Start {
			labelStarts = append(labelStarts, i)
		}
	}
	candidates := labelStarts
	if len(labelStarts) < folds {
		candidates = all
	}

	var edges []int
	for k := range folds {
		edges = append(edges, candidates[k*len(candidates)/folds])
	}
	return append(slices.Compact(edges), len(trials))
}

// explain adds the class, the loads and advice to an error of learn.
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
		err = fmt.Errorf("%w: their loads are %g%% to %g%%, and unavailable begins at %g%%; %s",
			err, low, high, c.BusyAt, advice)
	}
	if class != "" {
		return fmt.Errorf("class %s: %w", lines.Quote(class), err)
	}
	return err
}

// pingInterval returns the interval at which an exact pinger gives the energy of the typical
// available window. It uses each window's mean gap, because the median gap can differ from the
// interval by more than the energy method tolerates.
func (c *Calibration) pingInterval(trials []*trial) time.Duration {
	available := filter(trials, func(t *trial) bool { return !c.isBusy(t) })
	if len(available) > 0 {
		trials = available
	}
	gaps := make([]float64, len(trials))
	for i, t := range trials {
		gaps[i] = t.MeanGap
	}
	return max(1, time.Duration(math.Round(stats.Summarize(gaps).Median*1e9)))
}

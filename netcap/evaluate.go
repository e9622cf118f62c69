package netcap

import (
	"cmp"
	"fmt"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/netcap/capture"
)

// Evaluation compares verdicts with labels.
type Evaluation struct {
	Score
	// Levels scores the windows by their load, in steps of 10%. Steps with no window are left out.
	Levels []Level
	// Sizes scores verdicts on whole windows, and then on their first half, quarter and so on.
	Sizes []SizeScore
	// Trials has every window, in the order of their labels' starts. [Evaluate] keeps them only if asked.
	Trials   []Trial
	Tally    Tally
	Warnings []string
}

// Level is the score of the loads from From up to To percent. Only 100 belongs to its upper end.
type Level struct {
	From, To float64
	Score
}

// SizeScore is the score of verdicts on so many packets.
type SizeScore struct {
	Packets int
	Score
}

// EvaluateOptions say how to evaluate.
type EvaluateOptions struct {
	// Labels are needed.
	Labels []Label
	// Trials keeps every window with its verdict, and refuses over 100,000. Without it, memory
	// does not grow with the capture.
	Trials bool
}

// Evaluate judges the labelled windows of a capture, each on its own, and compares with the labels.
func Evaluate(r *capture.Reader, c *Calibration, o EvaluateOptions) (*Evaluation, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	s, seen := newScorer(c), 0
	tally, err := measureTrials(
		r,
		WindowOptions{Traffic: c.Traffic, Size: c.Window, Labels: o.Labels},
		func(t *trial) error {
			class, labelled := c.classes[t.Node]
			t.Class = cmp.Or(t.Class, class)
			if labelled && t.Start >= c.from && t.End <= c.to {
				seen++
			}
			for halvings := range s.Sizes {
				t.note(halvings, c.judge(t.features(halvings), t.Class, halvings))
			}
			s.add(t)
			if !o.Trials {
				return nil
			}
			s.Trials = append(s.Trials, t.Trial)
			return checkTrials(len(s.Trials))
		},
	)
	if err != nil {
		return nil, err
	}
	e := s.finish(tally)
	slices.SortStableFunc(e.Trials, func(a, b Trial) int { return a.compare(&b) })
	if seen > 0 {
		e.Warnings = append(
			e.Warnings,
			fmt.Sprintf(
				"the calibration was made over the time of %s of the windows, which flatters it; evaluate on another recording",
				units.Percent(float64(seen)/float64(e.Windows())),
			),
		)
	}
	if !slices.ContainsFunc(o.Labels, func(l Label) bool { return l.CPU > 1 }) {
		e.Warnings = append(e.Warnings, "no label's load is above 1%; cpu_percent runs to 100, not to 1")
	}
	return e, nil
}

// scorer sums up trials that have their verdicts.
type scorer struct {
	Evaluation
	busyAt float64
	levels [10]Score
	reason string // for the first unknown window
}

func newScorer(c *Calibration) *scorer {
	s := &scorer{busyAt: c.BusyAt}
	for _, size := range windowSizes(c.Window) {
		s.Sizes = append(s.Sizes, SizeScore{Packets: size})
	}
	return s
}

func (s *scorer) add(t *trial) {
	busy := t.Label.CPU >= s.busyAt
	s.Score.add(busy, t.Verdict.State)
	s.levels[min(int(t.Label.CPU/10), 9)].add(busy, t.Verdict.State)
	for i := range s.Sizes {
		s.Sizes[i].add(busy, t.states[i])
	}
	s.reason = cmp.Or(s.reason, t.Verdict.Reason)
}

func (s *scorer) finish(tally Tally) *Evaluation {
	e := &s.Evaluation
	e.Tally = tally
	e.Warnings = tally.Warnings()
	for i, score := range s.levels {
		if score.Windows() > 0 {
			e.Levels = append(e.Levels, Level{From: float64(10 * i), To: float64(10*i + 10), Score: score})
		}
	}
	if e.Unknown() > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%s could not be judged, which counts as wrong (the first: %s)",
			units.Plural(e.Unknown(), "window"), s.reason))
	}
	return e
}

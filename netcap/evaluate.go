package netcap

import (
	"cmp"
	"slices"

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
	Trials []Trial
	Tally  Tally
	// Warnings has the sentences of TypedWarnings.
	Warnings      []string
	TypedWarnings []Warning
}

// Level is the score of the loads from From up to To percent. It includes To only if that is 100.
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

	s := newScorer(c)
	notHeldOut := 0 // the windows of the calibration's own nodes and time
	options := WindowOptions{Traffic: c.Traffic, Size: c.Window, Labels: o.Labels}
	tally, err := measureTrials(r, options, func(t *trial) error {
		class, calibrated := c.classes[t.Node]
		t.Class = cmp.Or(t.Class, class)
		if calibrated && t.Start >= c.from && t.End <= c.to {
			notHeldOut++
		}
		for halvings := range s.Sizes {
			t.setVerdict(halvings, c.judge(t.features(halvings), t.Class, halvings))
		}
		s.add(t)
		if o.Trials {
			s.Trials = append(s.Trials, t.Trial)
		}
		return checkTrialCount(len(s.Trials))
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.Trials, func(a, b Trial) int { return a.compare(&b) })

	var warnings []Warning
	if notHeldOut > 0 {
		warnings = append(warnings, Warning{Kind: NotHeldOut, Count: notHeldOut, score: s.Score})
	}
	if !slices.ContainsFunc(o.Labels, func(l Label) bool { return l.CPU > 1 }) {
		warnings = append(warnings, Warning{Kind: FractionLoads})
	}
	return s.finish(tally, warnings), nil
}

// scorer builds an Evaluation from trials that have their verdicts.
type scorer struct {
	Evaluation
	calibration *Calibration
	levels      [10]Score // by load, in steps of 10%
	firstReason string    // of the first unknown window
}

func newScorer(c *Calibration) *scorer {
	s := &scorer{calibration: c}
	for _, size := range windowSizes(c.Window) {
		s.Sizes = append(s.Sizes, SizeScore{Packets: size})
	}
	return s
}

func (s *scorer) add(t *trial) {
	busy := s.calibration.isBusy(t)
	level := min(int(t.Label.CPU/10), len(s.levels)-1)
	s.Score.add(busy, t.Verdict.State)
	s.levels[level].add(busy, t.Verdict.State)
	for halvings := range s.Sizes {
		s.Sizes[halvings].add(busy, t.states[halvings])
	}
	s.firstReason = cmp.Or(s.firstReason, t.Verdict.Reason)
}

// finish completes the evaluation. The given warnings follow its own.
func (s *scorer) finish(tally Tally, more []Warning) *Evaluation {
	e := &s.Evaluation
	e.Tally = tally
	for i, score := range s.levels {
		if score.Windows() > 0 {
			e.Levels = append(e.Levels, Level{From: float64(10 * i), To: float64(10*i + 10), Score: score})
		}
	}

	warnings := tally.TypedWarnings()
	if e.Unknown() > 0 {
		warnings = append(warnings, Warning{Kind: UnjudgedWindows, Count: e.Unknown(), firstReason: s.firstReason})
	}
	e.TypedWarnings = slices.Concat(warnings, more)
	e.Warnings = sentences(e.TypedWarnings)
	return e
}

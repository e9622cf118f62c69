package netcap

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"tracekit/netcap/capture"
)

// Evaluation compares verdicts with labels.
type Evaluation struct {
	Score
	// Levels scores the windows by their load, in steps of 10%. Steps with no window are left out.
	Levels []Level
	// Sizes scores verdicts on whole windows, and then on their first half, quarter and so on.
	// The Idle method has none.
	Sizes []SizeScore
	// Kinds scores the windows by their labels' kind of load, in the order of the names.
	Kinds []KindScore
	// MeanError is the mean distance of the Idle method's loads from the labels', in points. It leaves
	// out unknown windows, and is NaN for the other methods.
	MeanError float64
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

// KindScore is the score of one kind of load.
type KindScore struct {
	Kind string
	Score
	// Unseen scores the same windows by a model that was made from the other kinds alone. Only
	// [Calibrate] fills it in.
	Unseen Score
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

	measureAll := func(visit func(*trial) error) (Tally, error) {
		if c.Method == Idle {
			return measureIdleTrials(r, c, o.Labels, visit)
		}
		return measureTrials(r, WindowOptions{Traffic: c.Traffic, Size: c.Window, Labels: o.Labels}, visit)
	}

	s := newScorer(c)
	notHeldOut := 0 // the windows of the calibration's own nodes and time
	tally, err := measureAll(func(t *trial) error {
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
	kinds       map[string]*KindScore
	errorSum    float64 // of the measured loads
	loads       int     // how many were measured
	firstReason string  // of the first unknown window
}

func newScorer(c *Calibration) *scorer {
	s := &scorer{calibration: c, kinds: map[string]*KindScore{}}
	if c.Method == Idle {
		return s
	}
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
	if load := t.Verdict.Load; load != nil {
		s.errorSum += math.Abs(load.Percent - t.Label.CPU)
		s.loads++
	}
	if t.Label.Kind != "" {
		s.addToKind(t, busy)
	}
}

func (s *scorer) addToKind(t *trial, busy bool) {
	score := s.kinds[t.Label.Kind]
	if score == nil {
		score = &KindScore{Kind: t.Label.Kind}
		s.kinds[score.Kind] = score
	}
	score.add(busy, t.Verdict.State)
	if t.asUnseen != "" {
		score.Unseen.add(busy, t.asUnseen)
	}
}

// finish completes the evaluation. The given warnings follow its own.
func (s *scorer) finish(tally Tally, more []Warning) *Evaluation {
	e := &s.Evaluation
	e.Tally = tally
	e.MeanError = s.errorSum / float64(s.loads)
	for _, kind := range slices.Sorted(maps.Keys(s.kinds)) {
		e.Kinds = append(e.Kinds, *s.kinds[kind])
	}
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

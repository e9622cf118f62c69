package netcap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tracekit/internal/units"
	"tracekit/internal/windows"
	"tracekit/netcap/capture"
)

const maxTrials = 100_000

// Evaluation compares verdicts with labels.
type Evaluation struct {
	Score
	// Levels scores the windows by their load, in steps of 10%. Steps with no window are left out.
	Levels []Level
	// Sizes scores verdicts on whole windows, and then on their first half, quarter and so on.
	Sizes []SizeScore
	// Trials has every window, in the order of their labels' starts.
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

// Trial is a labelled window with its verdict.
type Trial struct {
	Window
	// Class is the node's hardware class, by its label or else by the calibration.
	Class   string
	Verdict Verdict

	shorter []Features // of its first half, quarter and so on
	states  []State    // by those, after the whole window's
}

// features returns those of the window after so many halvings.
func (t *Trial) features(halvings int) *Features {
	if halvings == 0 {
		return &t.Features
	}
	return &t.shorter[halvings-1]
}

func (t *Trial) note(halvings int, v Verdict) {
	if t.states = append(t.states, v.State); halvings == 0 {
		t.Verdict = v
	}
}

// windowSizes returns a size with up to four of its halvings.
func windowSizes(size int) []int {
	const least = 16
	sizes := []int{size}
	for len(sizes) < 5 && size/2 >= least {
		size = size / 2 &^ 1
		sizes = append(sizes, size)
	}
	return sizes
}

// collect measures the labelled windows of a capture.
func collect(r *capture.Reader, o WindowOptions) (*Evaluation, error) {
	if len(o.Labels) == 0 {
		return nil, errors.New("there are no labels")
	}
	s, err := newScanner(o)
	if err != nil {
		return nil, err
	}
	e, sizes := new(Evaluation), windowSizes(s.Size)
	for _, size := range sizes {
		e.Sizes = append(e.Sizes, SizeScore{Packets: size})
	}
	err = s.scan(r, func(n *node, w windows.Window) error {
		if len(e.Trials) == maxTrials {
			return fmt.Errorf("the labels hold over %s windows, the most that are kept; use fewer labels, or a larger window", units.Count(maxTrials))
		}
		t := Trial{Window: n.window(w)}
		t.Class = t.Label.Class
		for _, size := range sizes[1:] {
			t.shorter = append(t.shorter, Measure(w.Times[:size], w.RoundTrips[:min(size, len(w.RoundTrips))]))
		}
		e.Trials = append(e.Trials, t)
		return nil
	})
	slices.SortStableFunc(e.Trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Label.Start, b.Label.Start), a.Node.Compare(b.Node), cmp.Compare(a.Start, b.Start))
	})
	e.Tally, e.Warnings = s.tally, s.tally.Warnings()
	return e, err
}

// score sums up the trials, once they have their verdicts.
func (e *Evaluation) score(busyAt float64) {
	var levels [10]Score
	for _, t := range e.Trials {
		busy := t.Label.CPU >= busyAt
		e.add(busy, t.Verdict.State)
		levels[min(int(t.Label.CPU/10), 9)].add(busy, t.Verdict.State)
		for i, state := range t.states {
			e.Sizes[i].add(busy, state)
		}
	}
	for i, s := range levels {
		if s.Windows() > 0 {
			e.Levels = append(e.Levels, Level{float64(10 * i), float64(10*i + 10), s})
		}
	}
	if i := slices.IndexFunc(e.Trials, func(t Trial) bool { return t.Verdict.State == Unknown }); i >= 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%s could not be judged, which counts as wrong (the first: %s)",
			units.Plural(e.Unknown(), "window"), e.Trials[i].Verdict.Reason))
	}
}

// Evaluate judges the labelled windows of a capture, each on its own, and compares with the labels.
func Evaluate(r *capture.Reader, labels []Label, c *Calibration) (*Evaluation, error) {
	e, err := collect(r, WindowOptions{c.Traffic, c.Window, labels})
	if err != nil {
		return nil, err
	}
	seen := 0
	for i := range e.Trials {
		t := &e.Trials[i]
		class, labelled := c.classes[t.Node]
		t.Class = cmp.Or(t.Class, class)
		if labelled && t.Start >= c.from && t.End <= c.to {
			seen++
		}
		for halvings := range e.Sizes {
			t.note(halvings, c.judge(t.features(halvings), t.Class, halvings))
		}
	}
	e.score(c.BusyAt)
	if seen > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("the calibration was made over the time of %s of the windows, which flatters it; evaluate on another recording",
			units.Percent(float64(seen)/float64(len(e.Trials)))))
	}
	return e, nil
}

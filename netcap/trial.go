package netcap

import (
	"cmp"
	"errors"
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/windows"
)

const (
	maxTrials = 100_000
	// maxHalvings is how often a window is halved, to see what fewer packets would tell.
	maxHalvings = 4
)

// Trial is a labelled window with its verdict.
type Trial struct {
	Window
	// Class is the node's hardware class, by its label or else by the calibration.
	Class   string
	Verdict Verdict
}

func (t *Trial) compare(other *Trial) int {
	return cmp.Or(
		cmp.Compare(t.Label.Start, other.Label.Start),
		t.Node.Compare(other.Node),
		cmp.Compare(t.Start, other.Start),
	)
}

// trial is a Trial that is also judged by fewer packets.
type trial struct {
	Trial
	shorter [maxHalvings]Features  // of its first half, quarter and so on
	states  [1 + maxHalvings]State // the verdicts, by the number of halvings
	// asUnseen is the verdict of a rule that has not seen its kind of load, or "" if there is none.
	asUnseen State
}

// features returns those of the window after so many halvings.
func (t *trial) features(halvings int) *Features {
	if halvings == 0 {
		return &t.Features
	}
	return &t.shorter[halvings-1]
}

func (t *trial) setVerdict(halvings int, v Verdict) {
	t.states[halvings] = v.State
	if halvings == 0 {
		t.Verdict = v
	}
}

// windowSizes returns a size and its halvings, each rounded down to an even number:
// 520 gives 520, 260, 130, 64 and 32.
func windowSizes(size int) []int {
	const minSize = 16
	sizes := []int{size}
	for len(sizes) <= maxHalvings && size/2 >= minSize {
		size = size / 4 * 2
		sizes = append(sizes, size)
	}
	return sizes
}

// measureTrials calls visit for each labelled window of a capture.
func measureTrials(r *capture.Reader, o WindowOptions, visit func(*trial) error) (Tally, error) {
	if len(o.Labels) == 0 {
		return Tally{}, errors.New("there are no labels")
	}
	s, err := newScanner(o)
	if err != nil {
		return Tally{}, err
	}

	shorter := windowSizes(s.Size)[1:]
	err = s.scan(r, func(n *node, w windows.Window) error {
		t := &trial{Trial: Trial{Window: n.measure(w, true)}}
		t.Class = t.Label.Class
		for i, size := range shorter {
			roundTrips := w.RoundTrips[:min(size, len(w.RoundTrips))] // empty unless the traffic is ICMP
			t.shorter[i] = Measure(w.Times[:size], roundTrips)
		}
		return visit(t)
	})
	return s.tally, err
}

// checkTrialCount returns an error if n trials are too many to keep.
func checkTrialCount(n int) error {
	if n > maxTrials {
		return fmt.Errorf("the labels hold over %s windows, the most that are kept; use fewer or shorter labels",
			units.Count(maxTrials))
	}
	return nil
}

package netcap

import (
	"cmp"
	"errors"
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/windows"
	"tracekit/netcap/capture"
)

const (
	maxTrials = 100_000
	// mostHalvings is how often a window is halved, to see what fewer packets would tell.
	mostHalvings = 4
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
	shorter [mostHalvings]Features  // of its first half, quarter and so on
	states  [1 + mostHalvings]State // by those, after the whole window's
}

// features returns those of the window after so many halvings.
func (t *trial) features(halvings int) *Features {
	if halvings == 0 {
		return &t.Features
	}
	return &t.shorter[halvings-1]
}

func (t *trial) note(halvings int, v Verdict) {
	t.states[halvings] = v.State
	if halvings == 0 {
		t.Verdict = v
	}
}

// windowSizes returns a size with its halvings.
func windowSizes(size int) []int {
	const least = 16
	sizes := []int{size}
	for len(sizes) <= mostHalvings && size/2 >= least {
		size = size / 2 &^ 1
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
		t := &trial{Trial: Trial{Window: n.window(w)}}
		t.Class = t.Label.Class
		for i, size := range shorter {
			t.shorter[i] = Measure(w.Times[:size], w.RoundTrips[:min(size, len(w.RoundTrips))])
		}
		return visit(t)
	})
	return s.tally, err
}

// checkTrials returns an error if so many are too many to keep.
func checkTrials(n int) error {
	if n > maxTrials {
		return fmt.Errorf(
			"the labels hold over %s windows, the most that are kept; use fewer or shorter labels",
			units.Count(maxTrials),
		)
	}
	return nil
}

// Package hysteresis turns a node's verdicts, window by window, into a state that does not flap.
package hysteresis

import "math"

const (
	// A window adds to the pressure for a change what its probability of the other state
	// exceeds doubt by. So one window never suffices, two clear ones do, and windows that
	// hover around a half add nothing.
	doubt  = 0.55
	enough = 0.6
	// patience is how many windows in a row change the state, however unsure they are.
	patience = 5
	// misfits is how many windows in a row that cannot be judged make the state unknown.
	misfits = 2
)

// State is what a node's recent windows say. The zero value is unknown.
type State struct {
	known, busy bool
	chance      float64 // of being busy; each window has twice the weight of the one before
	pressure    float64
	against     int
	unjudged    int
}

// Observe takes a window's verdict, with its probability of being busy or NaN.
func (s *State) Observe(busy bool, chance float64) {
	if !s.known {
		*s = State{known: true, busy: busy, chance: chance}
		return
	}
	s.chance, s.unjudged = (s.chance+chance)/2, 0
	s.against++
	if busy == s.busy {
		s.against = 0
	}
	other := chance
	switch {
	case math.IsNaN(chance):
		other = float64(min(s.against, 1))
	case s.busy:
		other = 1 - chance
	}
	s.pressure = max(0, s.pressure+other-doubt)
	if s.pressure >= enough || s.against >= patience {
		*s = State{known: true, busy: !s.busy, chance: s.chance}
	}
}

// ObserveUnknown takes a window that could not be judged.
func (s *State) ObserveUnknown() {
	s.unjudged++
	if s.unjudged >= misfits {
		*s = State{}
	}
}

// Known reports whether there is a state.
func (s *State) Known() bool { return s.known }

// Busy reports whether the node is held to be busy.
func (s *State) Busy() bool { return s.busy }

// Confidence is the recent windows' probability of the state, or NaN. It falls below a half
// when a change is near.
func (s *State) Confidence() float64 {
	switch {
	case !s.known:
		return math.NaN()
	case s.busy:
		return s.chance
	}
	return 1 - s.chance
}

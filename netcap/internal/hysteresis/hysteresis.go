// Package hysteresis turns a node's verdicts, window by window, into a state. Each window
// costs constant time and no memory.
package hysteresis

import "math"

// A state that lags changes by a CUSUM test. Each window adds its probability of the other state, minus
// drift, to a sum that never falls below 0. The state changes when the sum reaches threshold.
//
// So one window is never enough (it adds at most 0.45), two at 0.9 are (0.35 each), and windows
// near a half add nothing.
const (
	drift     = 0.55
	threshold = 0.6
	// maxOpposed is how many verdicts in a row change the state, however unsure they are.
	maxOpposed = 5
	// maxUnknown is how many windows in a row that cannot be judged make the state unknown.
	maxUnknown = 2
)

// State is what a node's recent windows say. The zero value is unknown.
type State struct {
	known, busy bool
	chance      float64 // of being busy; each window has twice the weight of the one before
	cusum       float64
	opposed     int // the latest verdicts in a row that differ from the state
	unknown     int // the latest windows in a row that could not be judged
}

// Observe takes a window's verdict, with its probability of being busy or NaN. The state becomes
// that verdict, unless it is to lag. Then one verdict does not change it.
func (s *State) Observe(busy bool, chance float64, lag bool) {
	if !s.known || !lag {
		*s = State{known: true, busy: busy, chance: chance}
		return
	}
	s.chance = (s.chance + chance) / 2
	s.unknown = 0
	if busy == s.busy {
		s.opposed = 0
	} else {
		s.opposed++
	}

	chanceOfOther := ChanceOrVerdict(busy, chance)
	if s.busy {
		chanceOfOther = 1 - chanceOfOther
	}
	s.cusum = max(0, s.cusum+chanceOfOther-drift)
	if s.cusum >= threshold || s.opposed >= maxOpposed {
		*s = State{known: true, busy: !s.busy, chance: s.chance}
	}
}

// ChanceOrVerdict returns the probability of being busy. A verdict without one counts as certain.
func ChanceOrVerdict(busy bool, chance float64) float64 {
	switch {
	case !math.IsNaN(chance):
		return chance
	case busy:
		return 1
	}
	return 0
}

// ObserveUnknown takes a window that could not be judged. One is enough to make the state unknown,
// unless that is to lag.
func (s *State) ObserveUnknown(lag bool) {
	s.unknown++
	if !lag || s.unknown >= maxUnknown {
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

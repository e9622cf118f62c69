package netcap

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/files/lines"
)

// Calibration judges windows of one kind of traffic. It comes from [Calibrate], [ReadCalibration]
// or [NewIdle], and its fields are for reading. It is safe for concurrent use.
type Calibration struct {
	Traffic Traffic
	Method  Method
	// Window is the number of packets in a window.
	Window int
	// BusyAt is the load, in percent, from which a node is unavailable.
	BusyAt float64
	// PingInterval is the time between the pings that an ICMP calibration was made with.
	PingInterval time.Duration
	// Models has one for each hardware class, in the order of their names.
	Models []Model
	// Port, unless 0, is the only UDP port to which the senders of the Idle method send.
	Port uint16

	version    int  // of the stored format
	usesCostly bool // whether a rule has a feature from firstCostly on
	// caution is the logarithm of the cost of a false "available", and is added to the log odds of being busy.
	caution  float64
	classes  map[netip.Addr]string // of the labelled nodes
	from, to int64                 // the time that its windows cover
}

// Model is the part of a calibration for one class of hardware.
type Model struct {
	// Class is empty for nodes that were labelled with none.
	Class string
	// HeldOut scores each of its windows by a model that was made without that stretch of time.
	HeldOut Score

	rules []rule // for whole windows, and then for their first half, quarter and so on
}

// Threshold returns the energy from which a node is unavailable, or NaN for the profile method.
func (m *Model) Threshold() float64 {
	if len(m.rules) == 0 || m.rules[0].Threshold == 0 {
		return math.NaN()
	}
	return m.rules[0].Threshold
}

// MedianGap returns the range of the median gaps of its windows, in seconds.
func (m *Model) MedianGap() (low, high float64) {
	if len(m.rules) == 0 {
		return math.NaN(), math.NaN()
	}
	return m.rules[0].MedianGap[0], m.rules[0].MedianGap[1]
}

// check refuses a calibration that a caller has put together, or changed.
func (c *Calibration) check() error {
	if c != nil && c.Method == Idle {
		return checkBusyAt(c.BusyAt)
	}
	lacksRule := func(m Model) bool { return len(m.rules) == 0 || m.rules[0].Window != c.Window }
	if c == nil || len(c.Models) == 0 || slices.ContainsFunc(c.Models, lacksRule) {
		return errors.New("the calibration is not as Calibrate or ReadCalibration gave it")
	}
	return nil
}

// Class returns the class that a node was labelled with, or "".
func (c *Calibration) Class(node netip.Addr) string { return c.classes[node] }

// Model returns the model for a class, or nil. A calibration without classes serves every
// class, and one with a single model serves nodes of no known class.
func (c *Calibration) Model(class string) *Model {
	if len(c.Models) == 1 && (class == "" || c.Models[0].Class == "") {
		return &c.Models[0]
	}
	if i := slices.IndexFunc(c.Models, func(m Model) bool { return m.Class == class }); i >= 0 {
		return &c.Models[i]
	}
	return nil
}

// Judge gives the verdict on a window of c.Window packets, from a node of a class.
func (c *Calibration) Judge(f Features, class string) Verdict { return c.judge(&f, class, 0) }

// judge uses the rule for windows that were halved so many times.
func (c *Calibration) judge(f *Features, class string, halvings int) Verdict {
	m := c.Model(class)
	if m == nil && class == "" {
		return unknown("its hardware class is not known")
	}
	if m == nil || halvings >= len(m.rules) {
		return unknown("the calibration has no classifier for class " + lines.Quote(class))
	}
	return c.weigh(m.rules[halvings].judge(f))
}

// WithFalseFreeCost returns a calibration for which it is so many times as costly to call a busy node
// available as to call an available one busy. At a cost of 4, a node is unavailable from a probability
// of 1 in 5. A verdict that has no probability stays as it is. The cost is not stored.
func (c *Calibration) WithFalseFreeCost(cost float64) (*Calibration, error) {
	if !(cost >= 0.01 && cost <= 100) {
		return nil, fmt.Errorf("the cost of calling a busy node available must be from 0.01 to 100, not %g", cost)
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	weighted := *c
	weighted.caution = math.Log(cost)
	return &weighted, nil
}

func (c *Calibration) weigh(v Verdict) Verdict {
	if c.caution != 0 && !math.IsNaN(v.Busy) {
		v.State = stateOf(v.Busy >= sigmoid(-c.caution))
	}
	return v
}

// Lags reports whether a node's state changes only after two clear windows. That is so for a file of
// version 1, unless it was given a cost. Otherwise the state is the verdict on the latest window.
func (c *Calibration) Lags() bool { return c.version == 1 && c.caution == 0 }

// Measure is like the function [Measure], but faster if the calibration uses none of the costly
// features, which are then NaN.
func (c *Calibration) Measure(times, roundTrips []int64) Features {
	return measure(times, roundTrips, c.usesCostly)
}

// noteCostly sets usesCostly by the rules for whole windows.
func (c *Calibration) noteCostly() {
	isCostly := func(t term) bool { return featureIndex(t.Feature) >= featureIndex(firstCostly) }
	for _, m := range c.Models {
		c.usesCostly = c.usesCostly || slices.ContainsFunc(m.rules[0].Terms, isCostly)
	}
}

// Warnings returns the sentences of [Calibration.TypedWarnings].
func (c *Calibration) Warnings() []string { return sentences(c.TypedWarnings()) }

// TypedWarnings returns the reasons not to rely on the calibration.
func (c *Calibration) TypedWarnings() []Warning {
	var warnings []Warning
	for i := range c.Models {
		warnings = append(warnings, c.modelWarnings(&c.Models[i])...)
	}
	if c.Traffic == ICMP && c.Method == Energy {
		warnings = append(warnings, Warning{Kind: EchoEnergy})
	}
	return warnings
}

func (c *Calibration) modelWarnings(m *Model) []Warning {
	const (
		minWindows  = 10 // of each state
		maxGapRatio = 1.2
	)
	var warnings []Warning
	score := m.HeldOut
	available := score.Available.Total()
	if available == 0 {
		warnings = append(warnings, Warning{Kind: NoAvailableWindow, Class: m.Class})
	} else if min(available, score.Unavailable.Total()) < minWindows {
		warnings = append(warnings, Warning{Kind: FewWindows, Class: m.Class, score: score})
	}

	// A model should avoid a third of the errors of guessing: if that scores 70%, it needs 80%.
	baseline := score.Baseline()
	if available > 0 && score.Accuracy() < baseline+(1-baseline)/3 {
		warnings = append(warnings, Warning{Kind: LowAccuracy, Class: m.Class, score: score})
	}

	low, high := m.MedianGap()
	if high > maxGapRatio*low {
		warnings = append(warnings, Warning{Kind: UnevenGaps, Class: m.Class, gaps: [2]float64{low, high}})
	}
	if c.Traffic == ICMP && c.Method == Profile && len(m.rules) > 0 && m.rules[0].RoundTrip == nil {
		warnings = append(warnings, Warning{Kind: NoRoundTrips, Class: m.Class})
	}
	return warnings
}

package netcap

import (
	"errors"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/files/lines"
)

// Calibration judges windows of one kind of traffic. It comes from [Calibrate] or
// [ReadCalibration], and its fields are for reading. It is safe for concurrent use.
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
	return m.rules[halvings].judge(f)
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

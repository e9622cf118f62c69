package netcap

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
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
	// PingInterval is the pace of the pings that an ICMP calibration was made with.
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
	if c == nil || len(c.Models) == 0 ||
		slices.ContainsFunc(
			c.Models,
			func(m Model) bool { return len(m.rules) == 0 || m.rules[0].Window != c.Window },
		) {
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
	switch m := c.Model(class); {
	case m == nil && class == "":
		return unknown("its hardware class is not known")
	case m == nil || halvings >= len(m.rules):
		return unknown("the calibration has no model for class " + lines.Quote(class))
	default:
		return m.rules[halvings].judge(f)
	}
}

// Warnings says what speaks against relying on the calibration.
func (c *Calibration) Warnings() []string {
	var warnings []string
	for _, m := range c.Models {
		for _, text := range c.doubts(&m) {
			if m.Class != "" {
				text = "class " + lines.Quote(m.Class) + ": " + text
			}
			warnings = append(warnings, text)
		}
	}
	if c.Traffic == ICMP && c.Method == Energy {
		warnings = append(
			warnings,
			"the energy of echo replies mostly measures the pinger's pace; the profile method suits ICMP better",
		)
	}
	return warnings
}

func (c *Calibration) doubts(m *Model) []string {
	const few = 10
	var doubts []string
	s := m.HeldOut
	switch available, busy := s.Available.Total(), s.Unavailable.Total(); {
	case available == 0:
		doubts = append(
			doubts,
			"no labelled window is available, so nothing shows that the threshold tells the two states apart",
		)
	case min(available, busy) < few:
		doubts = append(
			doubts,
			fmt.Sprintf(
				"%d available and %d busy windows are too few to trust; record dozens of each",
				available,
				busy,
			),
		)
	}
	// It should mend at least a third of the errors that guessing makes.
	if guess := s.Baseline(); s.Available.Total() > 0 && s.Accuracy() < guess+(1-guess)/3 {
		verdict := "little"
		if s.Accuracy() <= guess {
			verdict = "no"
		}
		doubts = append(doubts, fmt.Sprintf("its held-out accuracy of %s is %s better than guessing, which scores %s",
			units.Percent(s.Accuracy()), verdict, units.Percent(guess)))
	}
	if low, high := m.MedianGap(); high > 1.2*low {
		doubts = append(
			doubts,
			"its median gaps range from "+describeRange(
				[2]float64{low, high},
			)+" ms, so a node that merely sends more slowly may look busy",
		)
	}
	if c.Traffic == ICMP && c.Method == Profile && len(m.rules) > 0 && m.rules[0].RoundTrip == nil {
		doubts = append(
			doubts,
			"the capture lacked the echo requests, so round trips, the best sign of load, are not used",
		)
	}
	return doubts
}

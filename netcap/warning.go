package netcap

import (
	"fmt"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
)

// WarningKind says what a [Warning] is about.
type WarningKind string

// Warnings about the packets of a capture. Count is the number of the [Tally] that each names.
const (
	LatePackets    WarningKind = "late_packets"
	ClockJumps     WarningKind = "clock_jumps"
	ForgottenNodes WarningKind = "forgotten_nodes"
	EmptyLabels    WarningKind = "empty_labels"
)

// Warnings about a calibration. All but EchoEnergy are about the model of one Class.
const (
	NoAvailableWindow WarningKind = "no_available_window" // it was made from busy windows alone
	FewWindows        WarningKind = "few_windows"         // one of the states has under 10 windows
	LowAccuracy       WarningKind = "low_accuracy"        // it is little or no better than guessing
	UnevenGaps        WarningKind = "uneven_gaps"         // the median gaps differ by over 20%
	NoRoundTrips      WarningKind = "no_round_trips"      // the echo requests were not captured
	EchoEnergy        WarningKind = "echo_energy"         // the energy method is used on ICMP
)

// Warnings about a classification or an evaluation.
const (
	HistoryTrimmed  WarningKind = "history_trimmed"  // histories hold only the later windows
	UnjudgedWindows WarningKind = "unjudged_windows" // Count windows are Unknown
	NotHeldOut      WarningKind = "not_held_out"     // Count windows are from the time of the calibration
	FractionLoads   WarningKind = "fraction_loads"   // the labels seem to have fractions, not percentages
)

// Warning is a reason to take care with a result.
type Warning struct {
	Kind  WarningKind
	Class string // the hardware class, if it is about one
	Count int    // how many packets, windows or labels it is about, if its kind counts any

	score       Score      // for FewWindows, LowAccuracy and NotHeldOut
	gaps        [2]float64 // for UnevenGaps
	firstReason string     // for UnjudgedWindows
	inherited   bool       // it is the calibration's, and stands among the warnings about a capture
}

// String puts the warning into words, which may change from release to release.
func (w Warning) String() string {
	subject := ""
	if w.inherited {
		subject = "the calibration: "
	}
	if w.Class != "" {
		subject += "class " + lines.Quote(w.Class) + ": "
	}
	return subject + w.describe()
}

func (w Warning) describe() string {
	count := func(noun string) string { return units.Plural(w.Count, noun) }
	switch w.Kind {
	case LatePackets:
		return "left out " + count("packet") + " that came too far out of order; sort the capture with reordercap"
	case ClockJumps:
		return "the clock went back " + count("time") + ", and windows began again; sort the capture with reordercap"
	case ForgottenNodes:
		return "too many addresses to follow: " + count("time") + ", one of those with the fewest packets was dropped"
	case EmptyLabels:
		return "no whole window lies in " + count("label") + ", for lack of packets or because of a silence"

	case NoAvailableWindow:
		return "no labelled window is available, so nothing shows that the threshold separates the two states"
	case FewWindows:
		return fmt.Sprintf("%d available and %d unavailable windows are too few to trust; record dozens of each",
			w.score.Available.Total(), w.score.Unavailable.Total())
	case LowAccuracy:
		howMuch := "little"
		if w.score.Accuracy() <= w.score.Baseline() {
			howMuch = "no"
		}
		return fmt.Sprintf("its held-out accuracy of %s is %s better than guessing, which scores %s",
			units.Percent(w.score.Accuracy()), howMuch, units.Percent(w.score.Baseline()))
	case UnevenGaps:
		return "its median gaps range from " + describeRange(w.gaps) +
			" ms, so a node that only sends more slowly may look unavailable"
	case NoRoundTrips:
		return "the capture lacked the echo requests, so round trips, the best sign of load, are not used"
	case EchoEnergy:
		return "the energy of echo replies mostly measures the pinger's pace; the profile method suits ICMP better"

	case HistoryTrimmed:
		return "there are over " + units.Count(maxHistory) + " windows, so histories hold only the later ones"
	case UnjudgedWindows:
		return count("window") + " could not be classified, which counts as wrong (the first: " + w.firstReason + ")"
	case NotHeldOut:
		share := units.Percent(float64(w.Count) / float64(w.score.Windows()))
		return "the calibration was made over the time of " + share +
			" of the windows, which makes it look too good; evaluate on another capture"
	case FractionLoads:
		return "no label's load is above 1%; cpu_percent runs to 100, not to 1"
	}
	return string(w.Kind)
}

func sentences(warnings []Warning) []string {
	var texts []string
	for _, w := range warnings {
		texts = append(texts, w.String())
	}
	return texts
}

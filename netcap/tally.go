package netcap

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"tracekit/internal/render/units"
	"tracekit/internal/windows"
)

// Tally accounts for a capture's packets of one kind of traffic.
type Tally struct {
	// Packets is the sum of the packets in Windows, and of the next four counts.
	Packets, Windows int
	// Unlabelled counts those in no labelled span.
	Unlabelled int
	// Leftover counts those that were too few for a window when a silence, a span or the capture ended it.
	Leftover int
	// Late counts those so far out of order that their window had been cut.
	Late int
	// Forgotten counts those that were waiting for a window when their node was forgotten.
	Forgotten int

	// ForgottenNodes counts the times that a quiet address was dropped, to make room for others.
	ForgottenNodes int
	// ClockJumps counts the times that a node's packets went back by over a second, and it began afresh.
	ClockJumps int
	// EmptyLabels counts the labels that hold no whole window.
	EmptyLabels int
}

// Warnings describes whatever in the tally is out of the ordinary.
func (t Tally) Warnings() []string {
	var warnings []string
	warn := func(count int, noun, text string) {
		if count > 0 {
			warnings = append(warnings, fmt.Sprintf(text, units.Plural(count, noun)))
		}
	}
	warn(t.Late, "packet", "left out %s that came too far out of order; sort the capture with reordercap")
	warn(t.ClockJumps, "time", "the clock went back %s, and windows began afresh; sort the capture with reordercap")
	warn(
		t.ForgottenNodes,
		"time",
		"too many addresses to follow: %s, one of those with the fewest packets was forgotten",
	)
	warn(t.EmptyLabels, "label", "no whole window lies in %s, for want of packets or because of a silence")
	return warnings
}

func (s *scanner) finishTally(usedLabels int) {
	t, c := &s.tally, s.cutter.Counts
	t.Packets = s.all.Count(s.Traffic)
	t.Unlabelled = t.Packets - s.ofLabels.Count(s.Traffic) + c.Outside
	t.Leftover = c.Leftover
	t.Late = c.Late
	t.ClockJumps = c.Jumps
	t.EmptyLabels = len(s.Labels) - usedLabels
}

// whyNoWindow explains labels that gave no window.
func (s *scanner) whyNoWindow() error {
	const noMatch = "the labels match no packets: "
	switch inside := s.tally.Packets - s.tally.Unlabelled; {
	case s.all.Packets == 0:
		return errors.New(noMatch + "the capture has none")
	case s.ofLabels.Packets == 0:
		return fmt.Errorf(
			noMatch+"no labelled node, such as %s, is a source in the capture; \"tracekit netcap sources\" lists those",
			s.Labels[0].Node,
		)
	case s.ofLabels.Count(s.Traffic) == 0:
		return fmt.Errorf(
			noMatch+"the traffic is to be %s, and the labelled nodes sent %s",
			s.Traffic,
			describeTraffic(&s.ofLabels),
		)
	case inside == 0:
		first, last := s.Labels[0].Start, s.Labels[0].End
		for _, l := range s.Labels {
			first = min(first, l.Start)
			last = max(last, l.End)
		}
		return fmt.Errorf(
			noMatch+"they lie between %s and %s, and their nodes sent from %s to %s; check the clocks and time zones",
			clock(first),
			clock(last),
			clock(s.ofLabels.First),
			clock(s.ofLabels.Last),
		)
	case s.cutter.Silences > 0:
		return fmt.Errorf("no label holds a window of %s %s packets with no silence of %d median gaps; "+
			"the sender is not steady, or the mirror port shows each packet twice", units.Count(s.Size), s.Traffic, windows.Silence)
	default:
		return fmt.Errorf(
			"no label holds a window of %s %s packets (they hold %s on average); use longer spans, or calibrate with a smaller --window",
			units.Count(s.Size),
			s.Traffic,
			units.Short(float64(inside)/float64(len(s.Labels))),
		)
	}
}

// describeTraffic names the kinds of traffic that s has.
func describeTraffic(s *Source) string {
	var kinds []string
	for _, t := range traffics {
		if n := s.Count(t); n > 0 {
			kinds = append(kinds, units.Plural(n, string(t)+" packet"))
		}
	}
	if kinds == nil {
		return "no udp, tcp or echo replies"
	}
	return "only " + strings.Join(kinds, " and ")
}

func clock(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339) }

package netcap

import (
	"errors"
	"fmt"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/netcap/internal/windows"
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
	// ClockJumps counts the times that a node's packets went back by over a second, and its windows began again.
	ClockJumps int
	// EmptyLabels counts the labels that hold no whole window.
	EmptyLabels int
}

// Warnings returns the sentences of [Tally.TypedWarnings].
func (t Tally) Warnings() []string { return sentences(t.TypedWarnings()) }

// TypedWarnings has a warning for each count that is normally 0, and is not.
func (t Tally) TypedWarnings() []Warning {
	return filter([]Warning{
		{Kind: LatePackets, Count: t.Late},
		{Kind: ClockJumps, Count: t.ClockJumps},
		{Kind: ForgottenNodes, Count: t.ForgottenNodes},
		{Kind: EmptyLabels, Count: t.EmptyLabels},
	}, func(w Warning) bool { return w.Count > 0 })
}

func (s *scanner) finishTally(usedLabels int) {
	counts := s.cutter.Counts
	t := &s.tally
	t.Packets = s.all.Count(s.Traffic)
	t.Unlabelled = t.Packets - s.followed.Count(s.Traffic) + counts.Outside
	t.Leftover = counts.Leftover
	t.Late = counts.Late
	t.ClockJumps = counts.Jumps
	t.EmptyLabels = len(s.Labels) - usedLabels
}

// whyNoWindow explains labels that gave no window. It names the first step at which no packet was left.
func (s *scanner) whyNoWindow() error {
	const noMatch = "the labels match no packets: "
	labelled := s.tally.Packets - s.tally.Unlabelled
	switch {
	case s.all.Packets == 0:
		return errors.New(noMatch + "the capture has none")

	case s.followed.Packets == 0:
		return fmt.Errorf(noMatch+"no labelled node, such as %s, is a source in the capture; "+
			`"tracekit netcap sources" lists those`, s.Labels[0].Node)

	case s.followed.Count(s.Traffic) == 0:
		return fmt.Errorf(noMatch+"the traffic is to be %s, and the labelled nodes sent %s",
			s.Traffic, describeTraffic(&s.followed))

	case labelled == 0:
		first, last := s.Labels[0].Start, s.Labels[0].End
		for _, l := range s.Labels {
			first = min(first, l.Start)
			last = max(last, l.End)
		}
		return fmt.Errorf(
			noMatch+"they lie between %s and %s, and their nodes sent from %s to %s; check the clocks and time zones",
			formatInstant(first), formatInstant(last), formatInstant(s.followed.First), formatInstant(s.followed.Last))

	case s.cutter.Silences > 0:
		return fmt.Errorf("no label holds a window of %s %s packets with no silence of %d median gaps; "+
			"the sender is not steady, or the mirror port shows each packet twice",
			units.Count(s.Size), s.Traffic, windows.Silence)
	}

	perLabel := float64(labelled) / float64(len(s.Labels))
	return fmt.Errorf("no label holds a window of %s %s packets (they hold %s on average); "+
		"use longer spans, or calibrate with a smaller --window",
		units.Count(s.Size), s.Traffic, units.Short(perLabel))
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

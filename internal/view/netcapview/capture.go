package netcapview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/netcap"
	"tracekit/netcap/capture"
)

// Capture is a file that was read, with what became of its records.
type Capture struct {
	Path   string
	Counts capture.Counts
}

func (c Capture) name() string { return view.ShortName(c.Path) }

// Notices tells of the records that gave no packet, and of the packets that were lost.
func (c Capture) Notices() []string {
	var notices []string
	counts := c.Counts
	if counts.CutOff {
		notices = append(notices, fmt.Sprintf(
			"the capture is cut off in the middle of a record; the %s whole ones were read",
			units.Count(counts.Records)))
	}

	add := func(count int, noun, format string) {
		if count > 0 {
			notices = append(notices, fmt.Sprintf(format, units.Plural(count, noun)))
		}
	}
	add(counts.Undecodable, "frame",
		"left out %s that could not be decoded: malformed, or cut off before the IP source")
	add(counts.UnsupportedLink, "frame", "left out %s of interfaces whose link type is not supported")
	add(counts.Untimed, "record", "left out %s with no usable time")
	add(counts.Duplicates, "duplicate",
		"left out %s: packets that were captured again on another interface, such as a bond, a bridge or a VLAN")
	add(counts.BlindTunnels, "tunnelled packet",
		"the inside of %s is cut off or malformed, so the tunnel counts as the source; raise the snap length")
	add(counts.Dropped, "packet", "the capturing system lost %s, which can make nodes look unavailable")
	return notices
}

type captureJSON struct {
	File            string `json:"file"`
	Records         int    `json:"records"`
	NotIP           int    `json:"not_ip"`
	Undecodable     int    `json:"undecodable"`
	UnsupportedLink int    `json:"unsupported_link"`
	Untimed         int    `json:"untimed"`
	Duplicates      int    `json:"duplicates"`
	BlindTunnels    int    `json:"blind_tunnels"`
	Dropped         int    `json:"dropped"`
	CutOff          bool   `json:"cut_off"`
}

func (c Capture) toJSON() captureJSON {
	return captureJSON{
		File:            c.Path,
		Records:         c.Counts.Records,
		NotIP:           c.Counts.NotIP,
		Undecodable:     c.Counts.Undecodable,
		UnsupportedLink: c.Counts.UnsupportedLink,
		Untimed:         c.Counts.Untimed,
		Duplicates:      c.Counts.Duplicates,
		BlindTunnels:    c.Counts.BlindTunnels,
		Dropped:         c.Counts.Dropped,
		CutOff:          c.Counts.CutOff,
	}
}

// tallyJSON has the fields of netcap.Tally, in its order.
type tallyJSON struct {
	Packets        int `json:"packets"`
	Windows        int `json:"windows"`
	Unlabelled     int `json:"unlabelled"`
	Leftover       int `json:"leftover"`
	Late           int `json:"late"`
	Forgotten      int `json:"forgotten"`
	ForgottenNodes int `json:"forgotten_nodes"`
	ClockJumps     int `json:"clock_jumps"`
	EmptyLabels    int `json:"empty_labels"`
}

// describeTally says how many of the packets are in windows. The size is 0 for windows that go by time.
func describeTally(t netcap.Tally, traffic netcap.Traffic, size int) string {
	if size == 0 {
		return fmt.Sprintf("%s of a second or so, which hold %s of the capture's %s", units.Plural(t.Windows, "window"),
			units.Count(t.Packets-t.Unlabelled-t.Leftover-t.Forgotten),
			units.Plural(t.Packets, string(traffic)+" packet"))
	}
	return fmt.Sprintf("%s of %s packets, which hold %s of the capture's %s",
		units.Plural(t.Windows, "window"), units.Count(size),
		units.Count(t.Windows*size), units.Plural(t.Packets, string(traffic)+" packet"))
}

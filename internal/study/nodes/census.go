// Package nodes summarizes what package netcap finds about the nodes of a capture.
package nodes

import (
	"cmp"

	"tracekit/netcap"
	"tracekit/netcap/capture"
)

// Census says who sent the packets of a capture, and who sent enough to be judged.
type Census struct {
	Sources []Source // those with the most packets first
	// Window is how many packets are enough. If it is 0, each kind of traffic has its default.
	Window int
	// Packets counts all IP packets, and Unlisted those whose source was forgotten to save memory.
	Packets, Unlisted int
	// Judgeable counts the sources that sent enough of some kind.
	Judgeable int
}

// Source is an address that sent packets.
type Source struct {
	netcap.Source
	// Enough has the kinds of traffic of which it sent enough packets for a window.
	Enough []netcap.Traffic
}

// TakeCensus reads a capture to its end.
func TakeCensus(r *capture.Reader, window int) (Census, error) {
	sources, unlisted, err := netcap.Sources(r)
	if err != nil {
		return Census{}, err
	}

	census := Census{Window: window, Packets: unlisted, Unlisted: unlisted}
	for _, s := range sources {
		source := Source{Source: s}
		for _, traffic := range []netcap.Traffic{netcap.UDP, netcap.ICMP, netcap.TCP} {
			if s.Count(traffic) >= cmp.Or(window, traffic.DefaultWindow()) {
				source.Enough = append(source.Enough, traffic)
			}
		}
		if len(source.Enough) > 0 {
			census.Judgeable++
		}
		census.Packets += s.Packets
		census.Sources = append(census.Sources, source)
	}
	return census, nil
}

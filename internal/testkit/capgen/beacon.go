package capgen

import (
	"net/netip"

	"tracekit/netcap/capture"
)

// Beacon returns the packets of netcap beacon on one CPU, from [Epoch] on, for a second at each load.
// The CPU is busy for the last part of every 100 ms. At 100% one packet a second gets through, and
// at a negative load the beacon is off.
func Beacon(address string, cpu uint16, loads ...float64) (packets []capture.Packet) {
	const gap, period = 1_100_000, 100e6
	p := capture.Packet{
		Source:      netip.MustParseAddr(address),
		Destination: Monitor,
		Kind:        capture.UDP,
		UDP:         capture.UDPHeader{SourcePort: 61000 + cpu, DestinationPort: 9, Length: 9},
	}
	for second, load := range loads {
		for t := int64(0); t < 1e9 && load >= 0; t += gap {
			if t == 0 || float64(t%period) < period*(1-load/100) {
				p.Time = Epoch + int64(second)*1e9 + t
				packets = append(packets, p)
			}
		}
	}
	return packets
}

// Package mark is what a beacon and a monitor agree on. The UDP header shows that a packet is a
// beacon's, so the monitor reads no payload.
package mark

import "time"

const (
	// FirstPort is the source port of the sender on CPU 0, and each further CPU has the next. They lie
	// above the ports that Linux hands out by itself.
	FirstPort = 61000
	maxCPUs   = 1024

	// PauseUnit is what each byte of the payload adds to the pause after a packet.
	PauseUnit = time.Millisecond
	// MaxPause keeps the payload within the padding of the smallest Ethernet frame.
	MaxPause = 16 * PauseUnit

	udpHeaderSize = 8
)

// Pause returns the pause of a beacon's sender from the UDP header of its packet, or 0 for another packet.
func Pause(sourcePort, length uint16) time.Duration {
	pause := (time.Duration(length) - udpHeaderSize) * PauseUnit
	if sourcePort < FirstPort || sourcePort >= FirstPort+maxCPUs || pause < PauseUnit || pause > MaxPause {
		return 0
	}
	return pause
}

package netcap

import (
	"net/netip"

	"tracekit/netcap/capture"
	"tracekit/netcap/internal/windows"
)

// WindowOptions say how to cut a capture into windows.
type WindowOptions struct {
	// Traffic defaults to UDP.
	Traffic Traffic
	// Size is the number of packets in a window. It defaults to [Traffic.DefaultWindow].
	Size int
	// Labels, if there are any, confine windows to their nodes and spans. Each span is cut
	// from its first packet.
	Labels []Label
}

// Window is a run of one node's packets, with no silence of 100 median gaps in it.
type Window struct {
	Node netip.Addr
	// Start and End are the times of its first and last packet.
	Start, End int64
	// Label is the one that it lies in, if the options had labels.
	Label *Label
	Features
}

// Windows calls visit for each window of a capture, and stops at its first error. A node's
// windows come in order and do not overlap. Memory does not grow with the capture.
//
// If labels leave no window at all, the error says why.
func Windows(r *capture.Reader, o WindowOptions, visit func(Window) error) (Tally, error) {
	s, err := newScanner(o)
	if err != nil {
		return Tally{}, err
	}
	err = s.scan(r, func(n *node, w windows.Window) error { return visit(n.measure(w, true)) })
	return s.tally, err
}

// CheckWindowSize returns an error unless a window can have so many packets.
func CheckWindowSize(size int) error { return windows.CheckSize(size) }

package netcap

import (
	"cmp"
	"net/netip"

	"tracekit/netcap/capture"
	"tracekit/netcap/internal/addrmap"
	"tracekit/netcap/internal/idle"
	"tracekit/netcap/internal/windows"
)

const (
	// maxNodes is how many addresses are followed at once. Longer windows than the default get fewer.
	maxNodes = 1 << 14
	// A window waits for some more packets, in case they are out of order. Each takes 8 bytes at
	// every node, so the slack is wide for up to fewNodes addresses, and narrow from then on.
	wideSlack   = 4096
	narrowSlack = 256
	fewNodes    = 500
)

// scanner sorts the packets of a capture by node, and cuts each node's packets into windows.
type scanner struct {
	WindowOptions
	labelsOf   map[netip.Addr][]*Label
	cutter     windows.Cutter
	meter      idle.Meter
	nodes      *addrmap.Map[node]
	nodesAdded int
	tally      Tally
	all        Source // every packet, whoever sent it
	followed   Source // the packets of labelled nodes, or every packet if there are no labels
}

// node is what a scanner keeps of an address.
type node struct {
	address netip.Addr
	hasSent bool // false for an address that was only pinged
	packets int  // of the scanner's kind of traffic
	labels  []*Label
	stream  windows.Stream
	result  *Node // for Classify

	// For the Idle method:
	senders    idle.Node
	cursor     int64 // the time up to which its windows are cut
	lastForget int64 // when its old packets were last dropped
	label      int   // the index of the label that is being cut
}

// measure returns the features and the label of one of the node's windows.
func (n *node) measure(w windows.Window, withCostly bool) Window {
	window := Window{
		Node:     n.address,
		Start:    w.Times[0],
		End:      w.Times[len(w.Times)-1],
		Features: measure(w.Times, w.RoundTrips, withCostly),
	}
	if n.labels != nil {
		window.Label = n.labels[w.Span]
	}
	return window
}

func newScanner(o WindowOptions) (*scanner, error) {
	o.Traffic = cmp.Or(o.Traffic, UDP)
	o.Size = cmp.Or(o.Size, o.Traffic.DefaultWindow())
	if err := cmp.Or(o.Traffic.check(), windows.CheckSize(o.Size)); err != nil {
		return nil, err
	}
	labelsOf, err := labelsByNode(o.Labels)
	if err != nil {
		return nil, err
	}

	s := &scanner{WindowOptions: o, labelsOf: labelsOf, cutter: windows.Cutter{Size: o.Size, Slack: wideSlack}}
	limit := maxNodes * 1024 / max(o.Size, 1024)
	weight := func(n *node) int { return n.packets }
	s.nodes = addrmap.New(limit, weight, s.countForgotten)
	return s, nil
}

func (s *scanner) countForgotten(_ netip.Addr, n *node) {
	s.tally.ForgottenNodes++
	s.tally.Forgotten += n.stream.Pending()
	s.meter.Release(&n.senders)
}

// findOrAdd returns nil for an address that the labels leave out.
func (s *scanner) findOrAdd(address netip.Addr) *node {
	if n := s.nodes.Find(address); n != nil {
		return n
	}
	labels := s.labelsOf[address]
	if len(s.Labels) > 0 && labels == nil {
		return nil
	}

	s.nodesAdded++
	if s.nodesAdded > fewNodes {
		s.cutter.Slack = narrowSlack
	}
	n := s.nodes.Add(address)
	n.address = address
	n.labels = labels
	for _, l := range labels {
		n.stream.Spans = append(n.stream.Spans, windows.Span{Start: l.Start, End: l.End})
	}
	return n
}

// scan calls visit for each window of the capture, and stops at its first error.
func (s *scanner) scan(r *capture.Reader, visit func(*node, windows.Window) error) error {
	var current *node // the node whose packets are being cut; so one closure serves all packets
	var visitErr error
	usedLabels := map[*Label]bool{}
	yield := func(w windows.Window) {
		s.tally.Windows++
		if current.labels != nil {
			usedLabels[current.labels[w.Span]] = true
		}
		if visitErr == nil {
			visitErr = visit(current, w)
		}
	}

	kind := s.Traffic.Kind()
	for visitErr == nil && r.Scan() {
		p := r.Packet()
		s.all.add(p)
		if kind == capture.EchoReply && windows.IsRequest(p) {
			if pinged := s.findOrAdd(p.Destination); pinged != nil {
				pinged.stream.Request(p.Time, p.Echo)
			}
		}
		current = s.findOrAdd(p.Source)
		if current == nil {
			continue
		}
		current.hasSent = true
		s.followed.add(p)
		if p.Kind == kind {
			current.packets++
			s.cutter.Add(&current.stream, p, yield)
		}
	}
	if err := cmp.Or(visitErr, r.Err()); err != nil {
		return err
	}

	for _, n := range s.nodes.All() {
		current = n
		s.cutter.Flush(&n.stream, yield)
	}
	s.finishTally(len(usedLabels))
	if len(s.Labels) > 0 && s.tally.Windows == 0 {
		return s.whyNoWindow()
	}
	return visitErr
}

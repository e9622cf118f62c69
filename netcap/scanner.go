package netcap

import (
	"cmp"
	"net/netip"

	"tracekit/internal/windows"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/addrmap"
)

const (
	// maxNodes is how many addresses are followed at once. Longer windows than the default get fewer.
	maxNodes = 1 << 14
	// A window waits for so many more packets, in case they are out of order: many while
	// memory is plentiful, and few once there are more than fewNodes.
	wideSlack, narrowSlack, fewNodes = 4096, 256, 500
)

// scanner follows the nodes of a capture.
type scanner struct {
	WindowOptions
	labelled map[netip.Addr][]*Label
	cutter   windows.Cutter
	nodes    *addrmap.Map[node]
	added    int
	tally    Tally
	all      Source // every packet, whoever sent it
	ofLabels Source // the packets of labelled nodes
}

type node struct {
	address netip.Addr
	sent    bool // and was not just pinged
	packets int  // of the traffic
	labels  []*Label
	stream  windows.Stream
	result  *Node // for Classify
}

func (n *node) window(w windows.Window) Window {
	window := Window{
		Node:     n.address,
		Start:    w.Times[0],
		End:      w.Times[len(w.Times)-1],
		Features: Measure(w.Times, w.RoundTrips),
	}
	if n.labels != nil {
		window.Label = n.labels[w.Span]
	}
	return window
}

func newScanner(o WindowOptions) (*scanner, error) {
	o.Traffic = cmp.Or(o.Traffic, UDP)
	o.Size = cmp.Or(o.Size, o.Traffic.DefaultWindow())
	labelled, err := byNode(o.Labels)
	if err := cmp.Or(o.Traffic.check(), windows.CheckSize(o.Size), err); err != nil {
		return nil, err
	}
	s := &scanner{WindowOptions: o, labelled: labelled, cutter: windows.Cutter{Size: o.Size, Slack: wideSlack}}
	s.nodes = addrmap.New(maxNodes*1024/max(o.Size, 1024),
		func(n *node) int { return n.packets },
		func(_ netip.Addr, n *node) {
			s.tally.ForgottenNodes++
			s.tally.Forgotten += n.stream.Pending()
		})
	return s, nil
}

// find returns nil for an address that the labels leave out.
func (s *scanner) find(address netip.Addr) *node {
	if n := s.nodes.Find(address); n != nil {
		return n
	}
	labels := s.labelled[address]
	if len(s.Labels) > 0 && labels == nil {
		return nil
	}
	s.added++
	if s.added > fewNodes {
		s.cutter.Slack = narrowSlack
	}
	n := s.nodes.Add(address)
	n.address, n.labels = address, labels
	for _, l := range labels {
		n.stream.Spans = append(n.stream.Spans, windows.Span{Start: l.Start, End: l.End})
	}
	return n
}

func (s *scanner) scan(r *capture.Reader, visit func(*node, windows.Window) error) (err error) {
	var current *node
	used := map[*Label]bool{}
	yield := func(w windows.Window) {
		s.tally.Windows++
		if current.labels != nil {
			used[current.labels[w.Span]] = true
		}
		if err == nil {
			err = visit(current, w)
		}
	}
	kind := s.Traffic.Kind()
	for err == nil && r.Scan() {
		p := r.Packet()
		s.all.add(p)
		if kind == capture.EchoReply && p.Kind == capture.EchoRequest && p.HasEcho && p.Destination.IsValid() {
			if n := s.find(p.Destination); n != nil {
				n.stream.Request(p.Time, p.Echo)
			}
		}
		current = s.find(p.Source)
		if current == nil {
			continue
		}
		current.sent = true
		s.ofLabels.add(p)
		if p.Kind == kind {
			current.packets++
			s.cutter.Add(&current.stream, p, yield)
		}
	}
	if err := cmp.Or(err, r.Err()); err != nil {
		return err
	}
	for _, current = range s.nodes.All() {
		s.cutter.Flush(&current.stream, yield)
	}
	s.finishTally(len(used))
	if err == nil && len(s.Labels) > 0 && s.tally.Windows == 0 {
		return s.whyNoWindow()
	}
	return err
}

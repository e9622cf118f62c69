package netcap

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/windows"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/steady"
)

const (
	// shortHistory is how many verdicts each node keeps, unless all are asked for.
	shortHistory = 32
	// maxHistory is how many are kept then, over all nodes.
	maxHistory = 500_000
)

// ClassifyOptions say how to classify.
type ClassifyOptions struct {
	// Class is the hardware class of nodes for which the calibration's labels gave none.
	Class string
	// History keeps the verdict on every window, up to 500,000 over all nodes. Without it, a node
	// keeps its latest 32, and memory does not grow with the capture.
	History bool
}

// Classification holds the states of a capture's sources.
type Classification struct {
	// Nodes is in the order of the addresses.
	Nodes []Node
	// Start and End are the times of the capture's earliest and latest packet.
	Start, End int64
	Tally      Tally
	Warnings   []string
}

// Node is a source, with its state after its last window.
type Node struct {
	Address netip.Addr
	Class   string
	// State follows the windows, but not every waver: it takes two clear ones in a row to change it.
	State State
	// Confidence is the probability of that state by the last few windows, or NaN.
	Confidence float64
	// Reason says why the state is Unknown.
	Reason string
	// Packets counts those of the calibration's kind.
	Packets int
	// Windows counts the verdicts on all its windows.
	Windows Verdicts
	// History has the latest of them, in order: see [ClassifyOptions].
	History []Judged

	past steady.State // by the windows that have left History
}

// Judged is a window's verdict.
type Judged struct {
	Start, End int64
	Energy     float64
	Verdict
}

// Classify judges every source of a capture. It is an error if the capture has none of the
// calibration's kind of traffic, but has another.
func Classify(r *capture.Reader, c *Calibration, o ClassifyOptions) (*Classification, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	s, err := newScanner(WindowOptions{Traffic: c.Traffic, Size: c.Window})
	if err != nil {
		return nil, err
	}
	result := func(n *node) *Node {
		if n.result == nil {
			n.result = &Node{Address: n.address, Class: cmp.Or(c.Class(n.address), o.Class)}
		}
		return n.result
	}
	kept, trimmed := 0, false
	err = s.scan(r, func(n *node, cut windows.Window) error {
		w, node := n.window(cut), result(n)
		v := c.Judge(w.Features, node.Class)
		node.Windows.add(v.State)
		node.History = append(node.History, Judged{Start: w.Start, End: w.End, Energy: w.Energy, Verdict: v})
		if !o.History {
			if len(node.History) >= 2*shortHistory {
				node.trim(shortHistory)
			}
		} else if kept++; kept > maxHistory {
			kept, trimmed = s.halveHistories(), true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if s.tally.Packets == 0 && slices.ContainsFunc(traffics[:], func(t Traffic) bool { return s.all.Count(t) > 0 }) {
		return nil, fmt.Errorf(
			"the calibration is for %s traffic, and the capture has %s; use a calibration of that kind",
			c.Traffic,
			describeTraffic(&s.all),
		)
	}

	all := &Classification{Start: s.all.First, End: s.all.Last, Tally: s.tally, Warnings: s.tally.Warnings()}
	if trimmed {
		all.Warnings = append(
			all.Warnings,
			fmt.Sprintf("there are over %s windows, so histories hold only the later ones", units.Count(maxHistory)),
		)
	}
	for _, text := range c.Warnings() {
		all.Warnings = append(all.Warnings, "the calibration: "+text)
	}
	for _, n := range s.nodes.All() {
		if n.sent {
			result(n).conclude(n.packets, c)
			if !o.History {
				n.result.trim(shortHistory)
			}
			all.Nodes = append(all.Nodes, *n.result)
		}
	}
	slices.SortFunc(all.Nodes, func(a, b Node) int { return a.Address.Compare(b.Address) })
	return all, nil
}

// halveHistories drops the older half of each history, and returns how many verdicts are left.
func (s *scanner) halveHistories() (kept int) {
	for _, n := range s.nodes.All() {
		if n.result != nil {
			n.result.trim((len(n.result.History) + 1) / 2)
			kept += len(n.result.History)
		}
	}
	return kept
}

// trim puts the history in order, and keeps at most so many verdicts. The rest still count
// towards the state.
func (n *Node) trim(most int) {
	slices.SortStableFunc(n.History, func(a, b Judged) int { return cmp.Compare(a.Start, b.Start) })
	if old := len(n.History) - most; old > 0 {
		n.past = follow(n.past, n.History[:old])
		n.History = slices.Clone(n.History[old:])
	}
}

// follow returns the state after further windows.
func follow(state steady.State, history []Judged) steady.State {
	for _, j := range history {
		if j.State == Unknown {
			state.Misfit()
		} else {
			state.Observe(j.State == Unavailable, j.Busy)
		}
	}
	return state
}

func (n *Node) conclude(packets int, c *Calibration) {
	n.trim(len(n.History))
	state := follow(n.past, n.History)
	n.Packets = packets
	n.State = Unknown
	n.Confidence = math.NaN()
	switch {
	case state.Known():
		n.State = stateOf(state.Busy())
		n.Confidence = state.Confidence()
	case len(n.History) > 0:
		n.Reason = n.History[len(n.History)-1].Reason
	case packets < c.Window:
		n.Reason = fmt.Sprintf(
			"too few %s packets: %s, and a window has %s",
			c.Traffic,
			units.Count(packets),
			units.Count(c.Window),
		)
	default:
		n.Reason = fmt.Sprintf("no %s %s packets in a row without a silence", units.Count(c.Window), c.Traffic)
	}
}

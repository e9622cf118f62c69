package evaluator

import (
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/internal/hysteresis"
	"tracekit/netcap/internal/windows"
)

// Node is a row of the table. In JSON, what is not known is null or left out.
type Node struct {
	Facts
	State netcap.State `json:"state"`
	// Confidence is the probability of the state by the last few windows.
	Confidence *float64 `json:"confidence"`
	// Age is the seconds since the last window that could be judged, and Traffic is its kind.
	Age     *float64       `json:"age"`
	Traffic netcap.Traffic `json:"traffic,omitempty"`
	// Reason says why the state is unknown.
	Reason   string    `json:"reason,omitempty"`
	Forecast *Forecast `json:"forecast"`
	// Windows counts those that went into its state, and Packets all that it sent.
	Windows    int  `json:"windows"`
	Packets    int  `json:"packets"`
	Registered bool `json:"registered"`
	// Pinged is set if the evaluator has lately pinged it.
	Pinged bool `json:"pinged"`
}

// Forecast is the state that a node is expected to have three windows after its last.
type Forecast struct {
	State netcap.State `json:"state"`
	// Busy is the probability that it will be unavailable.
	Busy float64 `json:"p_busy"`
	// Horizon is how long three windows take, in seconds.
	Horizon float64 `json:"horizon"`
}

// node is what the table keeps of an address. Its instants are 0 until they happen.
type node struct {
	address netip.Addr
	facts   *Facts // nil unless it is registered
	packets int
	heard   int64 // its last packet
	kinds   [3]struct {
		stream windows.Stream
		judged int64 // the end of its last window that could be judged
	} // by the rank of their judge

	*opinion       // nil until its first window, so that a flood of addresses costs little
	pinged   int64 // when a round of pings to it last began
	turn     int   // of that round, among all nodes
	unasked  int64 // the end of its last judged window that pings did not cause
}

// opinion is what a node's windows say.
type opinion struct {
	state    hysteresis.State
	forecast hysteresis.Forecast
	windows  int
	judged   int64
	length   int64 // of the window that ended then
	traffic  netcap.Traffic
	troubled int64 // the end of the last window that gave no verdict
	trouble  string
}

// register changes a node's facts. What another class's model said of it no longer holds.
func (n *node) register(facts *Facts) {
	before := n.class()
	n.facts = facts
	if n.class() != before {
		n.opinion = nil
	}
}

func (n *node) class() string {
	if n.facts == nil {
		return ""
	}
	return n.facts.Class
}

// Nodes returns every node that is registered or has sent a packet, in the order of their addresses.
func (t *Table) Nodes() []Node {
	if t.nodes == nil {
		return nil
	}
	nodes, _ := t.snapshot(func(*Node) bool { return true })
	return nodes
}

// snapshot returns the nodes that pass a test, with the source's status at the same moment.
func (t *Table) snapshot(wanted func(*Node) bool) ([]Node, status) {
	nodes := []Node{}
	t.mu.Lock()
	t.followRegistry()
	var row Node
	for _, n := range t.nodes.All() {
		if n.facts == nil && n.packets == 0 {
			continue // it was only pinged
		}
		row = t.describe(n)
		if wanted(&row) {
			nodes = append(nodes, row)
		}
	}
	s := t.status()
	t.mu.Unlock()
	slices.SortFunc(nodes, func(a, b Node) int { return a.Address.Compare(b.Address) })
	return nodes, s
}

func (t *Table) describe(n *node) Node {
	row := Node{
		Facts:      Facts{Address: n.address},
		State:      netcap.Unknown,
		Packets:    n.packets,
		Registered: n.facts != nil,
		Pinged:     t.within(n.pinged, t.stale),
	}
	if n.facts != nil {
		row.Facts = *n.facts
	}
	if n.opinion != nil && n.windows > 0 {
		row.Windows = n.windows
		row.Traffic = n.traffic
		row.Age = new(time.Duration(max(0, t.now-n.judged)).Round(time.Millisecond).Seconds())
	}
	switch {
	case row.Pinged && !t.within(n.heard, t.stale):
		row.Reason = "no reply to pings is seen"
	case n.packets == 0:
		row.Reason = "no packets"
	case n.opinion != nil && n.state.Known() && t.within(n.judged, t.stale):
		row.State = stateOf(n.state.Busy())
		if confidence := n.state.Confidence(); !math.IsNaN(confidence) {
			row.Confidence = new(thousandths(confidence))
		}
		busy := n.forecast.Busy()
		row.Forecast = &Forecast{
			State:   stateOf(busy >= 0.5),
			Busy:    thousandths(busy),
			Horizon: thousandths(hysteresis.Horizon * float64(n.length) / 1e9),
		}
	case n.opinion != nil && t.within(n.troubled, t.stale):
		row.Reason = n.trouble
	case row.Age != nil:
		row.Reason = "stale: no window for " + units.Duration(*row.Age)
	case slices.ContainsFunc(t.judges, func(j *judge) bool { return n.packets >= j.Window }):
		row.Reason = "no window yet: it takes a steady run of a calibrated kind"
	default:
		row.Reason = "too few packets for a window"
	}
	return row
}

func thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }

func stateOf(busy bool) netcap.State {
	if busy {
		return netcap.Unavailable
	}
	return netcap.Available
}

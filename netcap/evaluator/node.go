package evaluator

import (
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/internal/render/units"
	"tracekit/netcap"
	"tracekit/netcap/internal/hysteresis"
	"tracekit/netcap/internal/idle"
	"tracekit/netcap/internal/windows"
)

// Node is a row of the table. In JSON, what is not known is null or left out.
type Node struct {
	Facts
	State netcap.State `json:"state"`
	// Confidence is the probability of the state by the windows that gave it.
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
	// Pinged is set if the evaluator has recently pinged it.
	Pinged bool `json:"pinged"`

	// The idle method alone gives the mean load in percent, the number of CPUs that are below the
	// limit, and the number that it measures.
	Load         *float64 `json:"cpu_percent"`
	FreeCPUs     *int     `json:"free_cpus"`
	MeasuredCPUs *int     `json:"measured_cpus"`
}

// Forecast repeats the verdict on a node's latest window. It predicts nothing beyond that.
type Forecast struct {
	State netcap.State `json:"state"`
	// Busy is the probability that it was unavailable.
	Busy float64 `json:"p_busy"`
	// Horizon is how long three windows take, in seconds.
	Horizon float64 `json:"horizon"`
}

// node is what the table keeps of an address. Its instants are 0 until they happen.
type node struct {
	address    netip.Addr
	facts      *Facts // nil unless it is registered
	packets    int
	lastPacket int64
	tracks     [3]track  // by the rank of their judge
	senders    idle.Node // for the idle method

	*assessment // nil until its first window, so that an address with a few packets costs little

	lastPinged    int64 // when a round of pings to it last began
	turn          int   // the number of that turn, among those of all nodes
	lastOwnWindow int64 // the end of its last judged window that our pings did not cause
}

// track is one kind of a node's traffic.
type track struct {
	stream      windows.Stream
	lastVerdict int64 // the end of its last window that could be judged
}

// assessment is what a node's windows say.
type assessment struct {
	state   hysteresis.State
	latest  netcap.Verdict // the last that went into the state
	windows int            // how many went into the state

	// The end, the length and the kind of the last of them.
	lastWindow   int64
	windowLength int64
	traffic      netcap.Traffic

	// The end of the last window that gave no verdict, and why.
	lastUnjudged int64
	whyUnjudged  string
}

// take advances the state by the verdict on a window.
func (a *assessment) take(j *judge, verdict netcap.Verdict, start, end int64) {
	a.state.Observe(verdict.State == netcap.Unavailable, verdict.Busy, j.Lags())
	a.latest = verdict
	a.windows++
	a.lastWindow = end
	a.windowLength = end - start
	a.traffic = j.Traffic
}

func (a *assessment) forgetState() { a.state = hysteresis.State{} }

func (a *assessment) noteUnjudged(end int64, reason string) {
	a.lastUnjudged = end
	a.whyUnjudged = reason
}

// setFacts also drops the assessment if the class changes, since another model made it.
func (n *node) setFacts(facts *Facts) {
	before := n.class()
	n.facts = facts
	if n.class() != before {
		n.assessment = nil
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
	t.syncRegistry()
	var row Node // one for all nodes, since wanted makes it escape to the heap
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

// describe returns a node's row. Its state is unknown unless a recent window gave one.
func (t *Table) describe(n *node) Node {
	row := Node{
		Facts:      Facts{Address: n.address},
		State:      netcap.Unknown,
		Packets:    n.packets,
		Registered: n.facts != nil,
		Pinged:     t.isRecent(n.lastPinged, t.stale),
	}
	if n.facts != nil {
		row.Facts = *n.facts
	}
	if n.assessment != nil && n.windows > 0 {
		row.Windows = n.windows
		row.Traffic = n.traffic
		age := time.Duration(max(0, t.now-n.lastWindow))
		row.Age = new(age.Round(time.Millisecond).Seconds())
	}

	switch {
	case row.Pinged && !t.isRecent(n.lastPacket, t.stale):
		row.Reason = "no reply to pings is seen"
	case n.packets == 0:
		row.Reason = "no packets"
	case n.assessment != nil && n.state.Known() && t.isRecent(n.lastWindow, t.stale):
		row.State = stateOf(n.state.Busy())
		row.Confidence = n.confidence()
		row.Forecast = n.forecast()
		row.setLoad(n.latest.Load)
	case n.assessment != nil && t.isRecent(n.lastUnjudged, t.stale):
		row.Reason = n.whyUnjudged
	case row.Age != nil:
		row.Reason = "stale: no window for " + units.Duration(*row.Age)
	case t.meter != nil:
		row.Reason = idle.ErrNoSender.Error()
	case slices.ContainsFunc(t.judges, func(j *judge) bool { return n.packets >= j.Window }):
		row.Reason = "no window yet: it takes a steady run of a calibrated kind"
	default:
		row.Reason = "too few packets for a window"
	}
	return row
}

// confidence returns nil if the calibration gives no probabilities.
func (a *assessment) confidence() *float64 {
	confidence := a.state.Confidence()
	if math.IsNaN(confidence) {
		return nil
	}
	return new(thousandths(confidence))
}

func (a *assessment) forecast() *Forecast {
	const horizon = 3 // windows
	return &Forecast{
		State:   a.latest.State,
		Busy:    thousandths(hysteresis.ChanceOrVerdict(a.latest.State == netcap.Unavailable, a.latest.Busy)),
		Horizon: thousandths(horizon * float64(a.windowLength) / 1e9),
	}
}

func (n *Node) setLoad(load *netcap.Load) {
	if load == nil {
		return
	}
	n.Load = new(math.Round(10*load.Percent) / 10)
	n.FreeCPUs = new(load.FreeCPUs)
	n.MeasuredCPUs = new(load.CPUs)
}

// valueOr returns what a pointer points to, or the fallback for nil.
func valueOr[T any](pointer *T, fallback T) T {
	if pointer == nil {
		return fallback
	}
	return *pointer
}

func thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }

func stateOf(busy bool) netcap.State {
	if busy {
		return netcap.Unavailable
	}
	return netcap.Available
}

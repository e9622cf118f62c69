package netcap

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/hysteresis"
	"tracekit/netcap/internal/windows"
)

const (
	// shortHistory is how many verdicts each node keeps, unless all are asked for.
	shortHistory = 32
	// maxHistory is how many verdicts all nodes keep together, if all are asked for.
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
	// Warnings has the sentences of TypedWarnings.
	Warnings      []string
	TypedWarnings []Warning
}

// Node is a source, with its state after its last window.
type Node struct {
	Address netip.Addr
	Class   string
	// State is the verdict on its latest window, unless the calibration [Calibration.Lags].
	State State
	// Confidence is the probability of that state, or NaN.
	// It is an average over the last few windows if the state lags.
	Confidence float64
	// Reason says why the state is Unknown.
	Reason string
	// Load is what the Idle method measured in the capture's last second, or nil.
	Load *Load
	// Packets counts those of the calibration's kind.
	Packets int
	// Windows counts the verdicts on all its windows.
	Windows Verdicts
	// History has the latest of them, in order: see [ClassifyOptions].
	History []Judged

	past hysteresis.State // by the windows that have left History
	lags bool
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
	k := classifier{calibration: c, options: o, scanner: s}
	if c.Method == Idle {
		err = s.scanIdle(r, c, k.record)
	} else {
		err = s.scan(r, k.judge)
	}
	if err != nil {
		return nil, err
	}

	captured := func(t Traffic) bool { return s.all.Count(t) > 0 }
	if s.tally.Packets == 0 && slices.ContainsFunc(traffics[:], captured) {
		return nil, fmt.Errorf(
			"the calibration is for %s traffic, and the capture has %s; use a calibration of that kind",
			c.Traffic, describeTraffic(&s.all))
	}
	return k.finish(), nil
}

// classifier is the state of one call of Classify.
type classifier struct {
	calibration *Calibration
	options     ClassifyOptions
	scanner     *scanner

	kept    int  // the verdicts in all histories, if options.History is set
	trimmed bool // whether they ever were over maxHistory
}

// resultOf returns a node's result, which it makes at the first call.
func (k *classifier) resultOf(n *node) *Node {
	if n.result == nil {
		class := cmp.Or(k.calibration.Class(n.address), k.options.Class)
		n.result = &Node{Address: n.address, Class: class, lags: k.calibration.Lags()}
	}
	return n.result
}

func (k *classifier) judge(n *node, cut windows.Window) error {
	w := n.measure(cut, k.calibration.usesCostly)
	return k.record(n, w, k.calibration.Judge(w.Features, k.resultOf(n).Class))
}

// record adds the verdict on a window to its node's history. Histories are cut by half at a time,
// which spreads the cost of a cut over as many windows as it drops.
func (k *classifier) record(n *node, w Window, verdict Verdict) error {
	result := k.resultOf(n)
	result.Windows.add(verdict.State)
	result.History = append(result.History, Judged{Start: w.Start, End: w.End, Energy: w.Energy, Verdict: verdict})

	if !k.options.History {
		if len(result.History) >= 2*shortHistory {
			result.trim(shortHistory)
		}
		return nil
	}
	k.kept++
	if k.kept > maxHistory {
		k.halveHistories()
	}
	return nil
}

// halveHistories drops the older half of each history.
func (k *classifier) halveHistories() {
	k.trimmed = true
	k.kept = 0
	for _, n := range k.scanner.nodes.All() {
		if n.result != nil {
			n.result.trim((len(n.result.History) + 1) / 2)
			k.kept += len(n.result.History)
		}
	}
}

func (k *classifier) finish() *Classification {
	s := k.scanner
	var nodes []Node
	for _, n := range s.nodes.All() {
		if !n.hasSent {
			continue
		}
		result := k.resultOf(n)
		result.Packets = n.packets
		if k.calibration.Method == Idle {
			result.concludeIdle(k.calibration.judgeReading(s.meter.Latest(&n.senders, s.all.Last)))
		} else {
			result.conclude(k.calibration)
		}
		if !k.options.History {
			result.trim(shortHistory)
		}
		nodes = append(nodes, *result)
	}
	slices.SortFunc(nodes, func(a, b Node) int { return a.Address.Compare(b.Address) })

	warnings := s.tally.TypedWarnings()
	if k.trimmed {
		warnings = append(warnings, Warning{Kind: HistoryTrimmed})
	}
	for _, w := range k.calibration.TypedWarnings() {
		w.inherited = true
		warnings = append(warnings, w)
	}

	return &Classification{
		Nodes:         nodes,
		Start:         s.all.First,
		End:           s.all.Last,
		Tally:         s.tally,
		Warnings:      sentences(warnings),
		TypedWarnings: warnings,
	}
}

// trim sorts the history, and keeps its latest verdicts, up to the limit. The others go
// into n.past, so the final state is always n.past advanced by n.History.
func (n *Node) trim(limit int) {
	n.sortHistory()
	if excess := len(n.History) - limit; excess > 0 {
		n.past = n.stateAfter(n.History[:excess])
		n.History = slices.Clone(n.History[excess:])
	}
}

// sortHistory is needed after the clock has gone back.
func (n *Node) sortHistory() {
	slices.SortStableFunc(n.History, func(a, b Judged) int { return cmp.Compare(a.Start, b.Start) })
}

// stateAfter returns n.past, advanced by further windows.
func (n *Node) stateAfter(history []Judged) hysteresis.State {
	state := n.past
	for _, j := range history {
		if j.State == Unknown {
			state.ObserveUnknown(n.lags)
		} else {
			state.Observe(j.State == Unavailable, j.Busy, n.lags)
		}
	}
	return state
}

// conclude sets the node's state after its last window.
func (n *Node) conclude(c *Calibration) {
	n.sortHistory()
	state := n.stateAfter(n.History)
	n.State = Unknown
	n.Confidence = math.NaN()

	switch {
	case state.Known():
		n.State = stateOf(state.Busy())
		n.Confidence = state.Confidence()
	case len(n.History) > 0:
		n.Reason = n.History[len(n.History)-1].Reason
	case n.Packets < c.Window:
		n.Reason = fmt.Sprintf("too few %s packets: %s, and a window has %s",
			c.Traffic, units.Count(n.Packets), units.Count(c.Window))
	default:
		n.Reason = fmt.Sprintf("no %s %s packets in a row without a silence", units.Count(c.Window), c.Traffic)
	}
}

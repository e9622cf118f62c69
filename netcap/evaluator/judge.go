package evaluator

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/idle"
	"tracekit/netcap/internal/windows"
)

const lostPackets = "the capture lost packets"

// judge turns one kind of traffic into verdicts.
type judge struct {
	*netcap.Calibration
	rank     int // its index in Table.judges
	cutter   windows.Cutter
	verdicts netcap.Verdicts
	spoiled  int // the windows in which the capture lost packets
}

// windowSeconds returns the longest that a window like the calibration's takes.
func windowSeconds(c *netcap.Calibration) (longest float64) {
	if c.Method == netcap.Idle {
		return time.Duration(idle.Window).Seconds()
	}
	for i := range c.Models {
		_, gap := c.Models[i].MedianGap()
		longest = max(longest, gap*float64(c.Window))
	}
	return longest
}

func heldOutAccuracy(c *netcap.Calibration) (mean float64) {
	for _, m := range c.Models {
		mean += m.HeldOut.BalancedAccuracy() / float64(len(c.Models))
	}
	return mean
}

// add takes one packet. The caller holds t.mu.
func (t *Table) add(p *capture.Packet) {
	t.syncRegistry()
	if echo := t.byKind[capture.EchoReply]; echo != nil && windows.IsRequest(p) {
		if pinged := t.findOrAdd(p.Destination); pinged != nil {
			pinged.tracks[echo.rank].stream.Request(p.Time, p.Echo)
		}
	}

	n := t.findOrAdd(p.Source)
	if n == nil {
		return
	}
	n.packets++
	n.lastPacket = p.Time
	j := t.byKind[p.Kind]
	if j == nil {
		return
	}
	if t.meter != nil {
		t.meter.Add(&n.senders, p)
		return
	}

	stream := &n.tracks[j.rank].stream
	before := stream.Memory()
	j.cutter.Add(stream, p, func(w windows.Window) { t.observe(n, j, w) })
	t.buffered += stream.Memory() - before
	if t.buffered > maxBuffered {
		t.sweep(math.MaxInt64)
	}
}

// findOrAdd returns nil for a node that is to be left out.
func (t *Table) findOrAdd(address netip.Addr) *node {
	n := t.nodes.Find(address)
	if n == nil && !t.options.RegisteredOnly {
		n = t.nodes.Add(address)
		n.address = address
	}
	return n
}

// sweep judges the whole windows that end before a time, and frees the waiting packets of nodes
// that have stopped sending. It visits every node.
//
// If the packets take over maxBuffered, it also frees those of each track with no recent verdict,
// and then of all tracks once it has kept three quarters of that memory.
func (t *Table) sweep(before int64) {
	if t.meter != nil { // the idle method has no windows of packets
		return
	}
	overLimit := t.buffered > maxBuffered
	t.buffered = 0
	for _, n := range t.nodes.All() {
		silent := !t.isRecent(n.lastPacket, t.stale)
		for _, j := range t.judges {
			track := &n.tracks[j.rank]
			yield := func(w windows.Window) { t.observe(n, j, w) }
			evict := overLimit && (!t.isRecent(track.lastVerdict, t.stale) || t.buffered > maxBuffered*3/4)
			if silent || evict {
				j.cutter.Flush(&track.stream, yield)
			} else {
				j.cutter.CutBefore(&track.stream, before, yield)
			}
			t.buffered += track.stream.Memory()
		}
	}
}

// observe judges a window, and updates its node.
//
// A node may send several kinds of traffic. A kind is active while its last verdict is at most
// t.quiet old, and only the most accurate active kind changes the state. So if udp is the more
// accurate, icmp windows are only counted while udp windows come, and take over when those stop.
func (t *Table) observe(n *node, j *judge, w windows.Window) {
	start := w.Times[0]
	end := w.Times[len(w.Times)-1]
	if n.assessment == nil {
		n.assessment = new(assessment)
	}
	if t.source.lost != nil && t.source.lost(start, end) {
		j.spoiled++
		n.noteUnjudged(end, lostPackets)
		return
	}

	class := cmp.Or(n.class(), j.Class(n.address), t.options.Class)
	verdict := j.Judge(j.Measure(w.Times, w.RoundTrips), class)
	j.count(verdict.State)
	isActive := func(other *judge) bool {
		return other != j && isNear(n.tracks[other.rank].lastVerdict, end, t.quiet)
	}
	if verdict.State == netcap.Unknown {
		n.noteUnjudged(end, verdict.Reason)
		if !slices.ContainsFunc(t.judges, isActive) {
			n.state.ObserveUnknown(j.Lags())
		}
		return
	}

	n.tracks[j.rank].lastVerdict = end
	causedByOurPings := j.Traffic == netcap.ICMP && isNear(n.lastPinged, end, end-start+int64(time.Second))
	if !causedByOurPings {
		n.lastOwnWindow = end
	}
	if slices.ContainsFunc(t.judges[:j.rank], isActive) {
		return
	}

	if !isNear(n.lastWindow, end, t.stale) { // stale windows say nothing about the present
		n.forgetState()
	}
	n.take(j, verdict, start, end)
}

func (j *judge) count(state netcap.State) { count(&j.verdicts, state) }

func count(counts *netcap.Verdicts, state netcap.State) {
	switch state {
	case netcap.Available:
		counts.Available++
	case netcap.Unavailable:
		counts.Unavailable++
	default:
		counts.Unknown++
	}
}

package evaluator

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"time"

	"tracekit/netcap"
	"tracekit/netcap/capture"
	"tracekit/netcap/internal/hysteresis"
	"tracekit/netcap/internal/windows"
)

// judge turns one kind of traffic into verdicts.
type judge struct {
	*netcap.Calibration
	rank     int
	cutter   windows.Cutter
	verdicts netcap.Verdicts
	spoiled  int
}

// span returns the longest that a window like the calibration's takes, in seconds.
func span(c *netcap.Calibration) (longest float64) {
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

func (t *Table) add(p *capture.Packet) {
	t.followRegistry()
	if echo := t.byKind[capture.EchoReply]; echo != nil && p.Kind == capture.EchoRequest && p.HasEcho &&
		p.Destination.IsValid() {
		if n := t.find(p.Destination); n != nil {
			n.kinds[echo.rank].stream.Request(p.Time, p.Echo)
		}
	}
	n := t.find(p.Source)
	if n == nil {
		return
	}
	n.packets++
	n.heard = p.Time
	if j := t.byKind[p.Kind]; j != nil {
		stream := &n.kinds[j.rank].stream
		before := stream.Memory()
		j.cutter.Add(stream, p, func(w windows.Window) { t.observe(n, j, w) })
		t.waiting += stream.Memory() - before
		if t.waiting > maxWaiting {
			t.sweep(math.MaxInt64)
		}
	}
}

// find returns nil for a node that is to be left out.
func (t *Table) find(address netip.Addr) *node {
	n := t.nodes.Find(address)
	if n == nil && !t.options.RegisteredOnly {
		n = t.nodes.Add(address)
		n.address = address
	}
	return n
}

// sweep judges the whole windows that end before a time. It frees the packets that wait at
// nodes that have fallen silent and, if memory is short, at all that have no state.
func (t *Table) sweep(before int64) {
	short := t.waiting > maxWaiting
	t.waiting = 0
	for _, n := range t.nodes.All() {
		idle := !t.within(n.heard, t.stale)
		for _, j := range t.judges {
			stream := &n.kinds[j.rank].stream
			yield := func(w windows.Window) { t.observe(n, j, w) }
			if idle || short && (!t.within(n.kinds[j.rank].judged, t.stale) || t.waiting > maxWaiting*3/4) {
				j.cutter.Flush(stream, yield)
			} else {
				j.cutter.CutBefore(stream, before, yield)
			}
			t.waiting += stream.Memory()
		}
	}
}

// observe judges a window. Of several kinds of traffic, the most accurate that is flowing decides.
func (t *Table) observe(n *node, j *judge, w windows.Window) {
	start := w.Times[0]
	end := w.Times[len(w.Times)-1]
	if n.opinion == nil {
		n.opinion = new(opinion)
	}
	if t.source.lost != nil && t.source.lost(start, end) {
		j.spoiled++
		n.troubled, n.trouble = end, "the capture lost packets"
		return
	}
	v := j.Judge(netcap.Measure(w.Times, w.RoundTrips), cmp.Or(n.class(), j.Class(n.address), t.options.Class))
	flowing := func(other *judge) bool { return other != j && near(n.kinds[other.rank].judged, end, t.quiet) }
	switch v.State {
	case netcap.Unknown:
		j.verdicts.Unknown++
		n.troubled, n.trouble = end, v.Reason
		if !slices.ContainsFunc(t.judges, flowing) {
			n.state.ObserveUnknown()
		}
		return
	case netcap.Available:
		j.verdicts.Available++
	default:
		j.verdicts.Unavailable++
	}
	n.kinds[j.rank].judged = end
	if j.Traffic != netcap.ICMP || !near(n.pinged, end, end-start+int64(time.Second)) {
		n.unasked = end
	}
	if slices.ContainsFunc(t.judges[:j.rank], flowing) {
		return
	}
	if !near(n.judged, end, t.stale) {
		n.state, n.forecast = hysteresis.State{}, hysteresis.Forecast{}
	}
	n.state.Observe(v.State == netcap.Unavailable, v.Busy)
	n.forecast.Observe(v.State == netcap.Unavailable, v.Busy)
	n.judged = end
	n.length = end - start
	n.traffic = j.Traffic
	n.windows++
}

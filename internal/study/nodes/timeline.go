package nodes

import (
	"cmp"
	"math"
	"net/netip"
	"slices"

	"tracekit/netcap"
)

// Age returns the seconds from a node's last window to the end of the capture, or NaN if
// it has no window.
func Age(c *netcap.Classification, n netcap.Node) float64 {
	if len(n.History) == 0 {
		return math.NaN()
	}
	last := n.History[len(n.History)-1]
	return float64(c.End-last.End) / 1e9
}

// BusyShare returns the share of a node's judged windows that are unavailable.
func BusyShare(n netcap.Node) float64 {
	judged := n.Windows.Total() - n.Windows.Unknown
	return float64(n.Windows.Unavailable) / float64(judged)
}

// maxInAddressOrder is how many rows of a figure a reader can tell apart.
const maxInAddressOrder = 40

// Timeline is one node's states over time.
type Timeline struct {
	Address netip.Addr
	Periods []Period
}

// Period is a span of time with one state, in nanoseconds since 1970.
type Period struct {
	Start, End int64
	State      netcap.State
}

// Timelines returns a timeline for each node that has a window, in the order of their
// addresses. Over 40 would blur in a figure, so then the least busy come first.
func Timelines(c *netcap.Classification) []Timeline {
	nodes := slices.DeleteFunc(slices.Clone(c.Nodes), func(n netcap.Node) bool { return len(n.History) == 0 })
	if len(nodes) > maxInAddressOrder {
		busy := func(n netcap.Node) float64 { return float64(n.Windows.Unavailable) / float64(n.Windows.Total()) }
		slices.SortStableFunc(nodes, func(a, b netcap.Node) int { return cmp.Compare(busy(a), busy(b)) })
	}

	timelines := make([]Timeline, len(nodes))
	for i, n := range nodes {
		timelines[i] = Timeline{Address: n.Address, Periods: merge(n.History)}
	}
	return timelines
}

// merge turns windows into periods. If the gap before a window is under a quarter of its
// length, the window takes that gap too, and joins the period before it if their states agree.
// So available 0–10, available 11–20, unavailable 21–30 and unavailable 50–60 become
// available 0–20, unavailable 20–30 and unavailable 50–60.
func merge(history []netcap.Judged) []Period {
	var periods []Period
	for i, w := range history {
		period := Period{Start: w.Start, End: w.End, State: w.State}
		if i > 0 && w.Start-history[i-1].End < (w.End-w.Start)/4 {
			previous := &periods[len(periods)-1]
			if previous.State == w.State {
				previous.End = w.End
				continue
			}
			period.Start = previous.End
		}
		periods = append(periods, period)
	}
	return periods
}

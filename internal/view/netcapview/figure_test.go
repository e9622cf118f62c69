package netcapview

import (
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracekit/netcap"
	"tracekit/plots"
)

func TestStatesFigureJoinsWindowsButNotSilences(t *testing.T) {
	window := func(start, end int64, state netcap.State) netcap.Judged {
		return netcap.Judged{Start: (100 + start) * 1e9, End: (100 + end) * 1e9, Verdict: netcap.Verdict{State: state}}
	}
	c := &netcap.Classification{Start: 100e9, Nodes: []netcap.Node{
		{Address: netip.MustParseAddr("10.0.0.1"), History: []netcap.Judged{
			window(0, 10, netcap.Available),
			window(11, 20, netcap.Available),
			window(21, 30, netcap.Unavailable),
			window(50, 60, netcap.Unavailable),
		}},
		{Address: netip.MustParseAddr("10.0.0.2")},
		{Address: netip.MustParseAddr("10.0.0.3"), History: []netcap.Judged{window(5, 15, netcap.Unknown)}},
	}}
	f := Classification{Classification: c}.Figure()
	got := map[string][][2]float64{}
	for _, s := range f.Panels[0].Series {
		for i := range s.X {
			name := f.Panels[0].Y.Categories[int(s.Y[i])] + " " + s.Name
			got[name] = append(got[name], [2]float64{s.X[i], s.End[i]})
		}
	}
	want := map[string][][2]float64{
		"10.0.0.1 available":   {{0, 20}},
		"10.0.0.1 unavailable": {{20, 30}, {50, 60}},
		"10.0.0.3 unknown":     {{5, 15}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := plots.Draw(f, plots.Options{}); err != nil {
		t.Error(err)
	}
}

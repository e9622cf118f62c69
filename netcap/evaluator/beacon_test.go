package evaluator

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tracekit/internal/testkit/capgen"
	"tracekit/netcap"
)

func newIdleTable(tb testing.TB, stale time.Duration, registered ...Facts) *Table {
	tb.Helper()
	c, err := netcap.NewIdle(netcap.IdleOptions{})
	check(tb, err)
	return newTable(tb, Options{Calibrations: []*netcap.Calibration{c}, Stale: stale}, registered...)
}

func TestABeaconThatStopsIsNeverFree(t *testing.T) {
	const off = -1
	loads := []float64{0, 0, 100, 100, 100, 100, 100, 0, off, off, off, off, off, 0, 0}
	got := ""
	for seconds := range len(loads) {
		table := newIdleTable(t, 3500*time.Millisecond)
		clock := capgen.Beacon("10.0.0.2", 0, make([]float64, seconds+1)...)
		feed(t, table, capgen.Beacon("10.0.0.1", 0, loads[:seconds+1]...), clock)
		marks := map[netcap.State]string{netcap.Available: "_", netcap.Unavailable: "#", netcap.Unknown: "?"}
		got += marks[table.Nodes()[0].State]
	}
	// It takes a whole second of a beacon to give a state.
	if got != "?_#####_###???_" {
		t.Errorf("got %s", got)
	}
}

func TestFreeCPUs(t *testing.T) {
	table := newIdleTable(t, 0, Facts{Address: address("10.0.0.2"), CPUs: 2}, Facts{Address: address("10.0.0.4")})
	feed(t, table, slices.Concat(
		capgen.Beacon("10.0.0.1", 0, 0, 0), capgen.Beacon("10.0.0.1", 1, 0, 100),
		capgen.Beacon("10.0.0.2", 0, 0, 0), capgen.Beacon("10.0.0.2", 1, 0, 0), capgen.Beacon("10.0.0.2", 2, 0, 30),
		capgen.Beacon("10.0.0.3", 0, 0, 60), capgen.Beacon("10.0.0.3", 1, 0, 100),
	), nodeAt(5).Send(netcap.UDP.Kind(), 9, 0))
	wantNodes(t, table, "1 available; 2 available; 3 unavailable; 4 unknown no packets; "+
		"5 unknown no beacon or other steady sender is seen")

	h := table.handler(loopback, "")
	for target, want := range map[string]string{
		"/v1/hostfile":                 "10.0.0.2 slots=2\n10.0.0.1 slots=1\n",
		"/v1/machinefile?count=1":      "10.0.0.2:2\n",
		"/v1/hostfile?min_free_cpus=2": "10.0.0.2 slots=2\n",
		"/v1/hostfile?min_cpus=2":      "10.0.0.2 slots=2\n10.0.0.1 slots=1\n",
	} {
		if code, got := call(h, http.MethodGet, target, ""); code != http.StatusOK || got != want {
			t.Errorf("%s: got %d %q", target, code, got)
		}
	}
	for target, want := range map[string]string{
		"/v1/nodes/10.0.0.3": `"free_cpus":1,"measured_cpus":2}`,
		"/metrics":           `tracekit_node_free_cpus{address="10.0.0.2",name=""} 3`,
		"/?sort=load":        `<td class="number">3 of 3`,
	} {
		if _, got := call(h, http.MethodGet, target, ""); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", target, got)
		}
	}
}

func TestAStalledPipeShowsAndGoesStale(t *testing.T) {
	t.Parallel()
	table := newIdleTable(t, 2*time.Second)
	stall, release := io.Pipe()
	r := open(t, io.MultiReader(bytes.NewReader(capgen.File(capgen.Beacon("10.0.0.1", 0, 0, 0))), stall))
	done := make(chan error)
	go func() { done <- table.Read(r) }()
	eventually(t, "the node to go", func() bool { return summary(table.Nodes()) == "1 unknown its beacon has stopped" })

	for target, want := range map[string]string{
		"/":        `<p class="alert">The capture has stalled`,
		"/healthz": `"status":"degraded"`,
		"/metrics": "tracekit_capture_stalled 1",
	} {
		if _, got := call(table.handler(loopback, ""), http.MethodGet, target, ""); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", target, got)
		}
	}
	check(t, release.Close())
	check(t, <-done)
}

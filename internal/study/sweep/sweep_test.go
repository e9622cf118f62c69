package sweep_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracekit/internal/study/estimate"
	"tracekit/internal/study/sweep"
	"tracekit/internal/testkit/testenv"
)

// resultOf has a cell for each list of waits.
func resultOf(waits ...[]sweep.Value) *sweep.Result {
	r := new(sweep.Result)
	for _, values := range waits {
		r.Outcomes = append(r.Outcomes, sweep.Outcome{Measures: map[string][]sweep.Value{"wait": values}})
	}
	return r
}

func TestIdenticalRepeatsHaveNoInterval(t *testing.T) {
	r := resultOf([]sweep.Value{5, 5, 5}, []sweep.Value{7, 7, 7}, []sweep.Value{6, 7, 8})
	for _, e := range []estimate.Estimate{r.Estimate(0, "wait"), r.Difference(sweep.Pair{To: 1}, "wait")} {
		if !math.IsNaN(e.Margin) {
			t.Errorf("got %v", e)
		}
	}
	testenv.Close(t, "margin", r.Difference(sweep.Pair{To: 2}, "wait").Margin, 4.302653/1.7320508, 1e-6)
}

func TestPairedDifference(t *testing.T) {
	// The differences are 1, 2 and 3. Student's t for two degrees of freedom is 4.302653.
	e := resultOf([]sweep.Value{10, 200, 3000}, []sweep.Value{11, 202, 3003}).Difference(sweep.Pair{To: 1}, "wait")
	testenv.Close(t, "mean", e.Mean, 2, 1e-12)
	testenv.Close(t, "margin", e.Margin, 4.302653/1.7320508, 1e-6)
}

func TestPairsDifferInOneSetting(t *testing.T) {
	var p sweep.Plan
	for _, load := range []float64{0.5, 0.9} {
		for _, beta := range []float64{0.5, 0.7} {
			p.Cells = append(
				p.Cells,
				sweep.Cell{Load: load, Beta: beta, Policy: "a"},
				sweep.Cell{Load: load, Beta: beta, Policy: "b"},
			)
		}
	}
	const want = "[{beta 0 2} {beta 1 3} {beta 4 6} {beta 5 7} {policy 0 1} {policy 2 3} {policy 4 5} {policy 6 7} " +
		"{load 0 4} {load 1 5} {load 2 6} {load 3 7}]"
	if got := fmt.Sprint(p.Pairs()); got != want {
		t.Error(got)
	}
	p.Cells = []sweep.Cell{{Procs: 10, Load: 0.9}, {Procs: 20, Load: 0.45}, {Procs: 30, Load: 0.3}}
	if got := fmt.Sprint(p.Pairs()); got != "[{procs 0 1} {procs 0 2}]" {
		t.Error(got)
	}
}

func TestANewerFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	manifest := []byte(`{"format_version":4,"plan":7}`)
	if err := os.WriteFile(filepath.Join(dir, "sweep.json"), manifest, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := sweep.Open(dir); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

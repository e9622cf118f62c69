package replaycmd_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"tracekit/internal/cli"
	"tracekit/replay"
	"tracekit/trace"
)

const sampleLog = "../../../testdata/sample.swf"

// succeed runs a command line, and returns what it prints.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	var out, notices bytes.Buffer
	if cli.Run(t.Context(), args, nil, &out, &notices) != 0 {
		t.Fatalf("%q: %s", args, &notices)
	}
	return out.String()
}

// decode runs a command line with --json.
func decode[T any](t *testing.T, args ...string) T {
	t.Helper()
	var result T
	if err := json.Unmarshal([]byte(succeed(t, append(args, "--json")...)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestCompareEqualsTheCommand(t *testing.T) {
	// The order mrs shows that the seeds are the same.
	names := []string{"fcfs", "easy", "conservative", "fairshare", "mrs", "sjf+easy"}
	type measures struct {
		Policy      string
		Jobs        int
		MeanWait    float64 `json:"mean_wait"`
		P95Slowdown float64 `json:"p95_bounded_slowdown"`
		Utilization float64
	}
	printed := decode[struct{ Runs []measures }](t, "replay", sampleLog, "--policy", strings.Join(names, ",")).Runs

	log, err := trace.Open(t.Context(), sampleLog, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	workload, err := replay.NewWorkload(log, replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	runs, err := replay.Compare(t.Context(), workload, names...)
	if err != nil || len(runs) != len(names) || len(printed) != len(names) {
		t.Fatalf("got %d runs, and %d printed ones; error %v", len(runs), len(printed), err)
	}

	for i, run := range runs {
		got := measures{
			Policy:      run.Name,
			Jobs:        run.Measures.Jobs,
			MeanWait:    run.Measures.Wait.Mean,
			P95Slowdown: run.Measures.BoundedSlowdown.P95,
			Utilization: run.Measures.Utilization,
		}
		if got != printed[i] {
			t.Errorf("Compare gives %+v, and the command %+v", got, printed[i])
		}
		if run.Schedule.Measure(replay.Trim{}) != run.Measures {
			t.Errorf("the measures of %s are not those of its schedule", run.Name)
		}
	}
}

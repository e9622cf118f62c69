package replaycmd_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
)

type experimentRun struct {
	MeanWait     float64 `json:"mean_wait"`
	MaxWait      float64 `json:"max_wait"`
	MeanSlowdown float64 `json:"mean_bounded_slowdown"`
	MeanLateness float64 `json:"mean_lateness"`
}

func experimentRuns(t *testing.T, log string, flags ...string) []experimentRun {
	t.Helper()
	args := append([]string{"replay", testenv.LogPath(t, log)}, flags...)
	return decode[struct{ Runs []experimentRun }](t, args...).Runs
}

var shellWord = regexp.MustCompile(`'[^']*'|\S+`)

// The tolerance allows for a score that is rounded otherwise, and so swaps two jobs.
func TestReferenceExperiments(t *testing.T) {
	for _, row := range testenv.Rows(t, "reference", "experiments.tsv") {
		t.Run(row["log"]+" "+row["flags"], func(t *testing.T) {
			t.Parallel()
			var flags []string
			for _, word := range shellWord.FindAllString(row["flags"], -1) {
				flags = append(flags, strings.Trim(word, "'"))
			}
			run := experimentRuns(t, row["log"], flags...)[0]

			for column, got := range map[string]float64{
				"mean_wait":             run.MeanWait,
				"max_wait":              run.MaxWait,
				"mean_bounded_slowdown": run.MeanSlowdown,
			} {
				testenv.Close(t, column, got, row.Float(column), 0.01)
			}
			var want float64
			if row["mean_lateness_days"] != "" {
				want = row.Float("mean_lateness_days")
			}
			if days := run.MeanLateness / 86400; !(math.Abs(days-want) <= 0.2) {
				t.Errorf("the lateness is %.2f days, want %.2f", days, want)
			}
		})
	}
}

// The predictor's constants were chosen on KTH-SP2.
func TestTheLearnedPredictorBeatsLastTwo(t *testing.T) {
	t.Parallel()
	if got := experimentRuns(t, "KTH-SP2", "--policy=easy-learned")[0].MeanSlowdown; got > 58 {
		t.Errorf("the slowdown on KTH-SP2 is %.2f, want at most 58", got)
	}
	wins := 0
	for _, log := range []string{"SDSC-BLUE", "HPC2N", "CEA-Curie"} {
		runs := experimentRuns(t, log, "--policy=easy-learned,easy++")
		if runs[0].MeanSlowdown < runs[1].MeanSlowdown {
			wins++
		}
	}
	if wins < 2 {
		t.Errorf("it wins on %d of three other logs, want at least 2", wins)
	}
}

func TestThePythonExampleEqualsEasy(t *testing.T) {
	testenv.Program(t, "python3")
	schedule := func(t *testing.T, policy string, args ...string) string {
		path := filepath.Join(t.TempDir(), "schedule.csv")
		succeed(t, append([]string{"replay", "--policy", policy, "--schedule", path}, args...)...)
		rows, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(rows), policy, "")
	}
	compare := func(t *testing.T, args ...string) {
		t.Parallel()
		want := schedule(t, "easy", args...)
		if schedule(t, "outside", append(args, "--scheduler=python3 ../../../docs/examples/easy.py")...) != want {
			t.Error("the schedules differ")
		}
	}

	t.Run("sample", func(t *testing.T) { compare(t, sampleLog) })
	t.Run("delays", func(t *testing.T) { compare(t, sampleLog, "--min-delay=0.1x") })
	t.Run("users", func(t *testing.T) {
		compare(t, sampleLog, "--feedback", "--estimates=last-two", "--correction=steps")
	})
	t.Run("KTH-SP2", func(t *testing.T) { compare(t, testenv.LogPath(t, "KTH-SP2")) })
}

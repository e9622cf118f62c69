package export_test

import (
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat"

	"tracekit/internal/slurm/export"
	"tracekit/internal/stats"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

// runs are exports of real Slurm. The last four have the jobs of fairshare.
var runs = strings.Fields(
	"backfill backfill-repeat gpus gpus-repeat fairshare fairshare-repeat builtin weights shallow bigger")

const phases = 16

func runFolder(t *testing.T, run string) fs.FS {
	return os.DirFS(testenv.Data(t, "slurm", "runs", run))
}

func runLog(t *testing.T, run string) *job.Table {
	t.Helper()
	log, err := trace.Open(t.Context(), testenv.Data(t, "slurm", "runs", run, "sacct.txt"), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func readSite(t *testing.T, folder fs.FS) (*site.Site, []export.Warning) {
	t.Helper()
	s, warnings, err := export.ReadSite(folder)
	if err != nil {
		t.Fatal(err)
	}
	return s, warnings
}

// outcome holds means over the phases, and what was recorded of the same jobs.
type outcome struct{ wait, recordedWait, correlation float64 }

func replayAt(t *testing.T, log *job.Table, s *site.Site) outcome {
	t.Helper()
	w, err := replay.NewWorkload(log, replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		t.Fatal(err)
	}
	var mean outcome
	for phase := range uint64(phases) {
		r, err := site.Run(t.Context(), w, s, site.Options{Phase: phase, Check: true})
		if err != nil {
			t.Fatal(err)
		}
		var waits, recorded []float64
		for i, result := range r.Results {
			if !result.Ran() {
				t.Fatalf("job %d ran on Slurm, but here it is %+v", i, result)
			}
			waits = append(waits, result.Wait.Seconds())
			recorded = append(recorded, w.Job(i).Source.Wait.Seconds())
		}
		if r.Copied > 0 || len(r.Mismatches) > 0 {
			t.Fatalf("%g s are copied from the log, and the site lacks %v", r.Copied, r.Mismatches)
		}
		mean.wait += stat.Mean(waits, nil) / phases
		mean.recordedWait = stat.Mean(recorded, nil)
		mean.correlation += stat.Correlation(ranks(waits), ranks(recorded), nil) / phases
	}
	return mean
}

// ranks gives tied values the mean of their places.
func ranks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	places := make([]float64, len(values))
	for i, v := range values {
		first, _ := slices.BinarySearch(sorted, v)
		end, _ := slices.BinarySearch(sorted, math.Nextafter(v, math.Inf(1)))
		places[i] = float64(first+end) / 2
	}
	return places
}

func TestReplaysComeCloseToRealSlurm(t *testing.T) {
	var misses, correlations []float64
	for _, run := range runs {
		s, _ := readSite(t, runFolder(t, run))
		got := replayAt(t, runLog(t, run), s)
		ratio := got.wait / got.recordedWait
		t.Logf("%-16s %.2f of the recorded %4.0f s, correlation %.2f", run, ratio, got.recordedWait, got.correlation)
		if math.Abs(ratio-1) > 0.3 || got.correlation < 0.65 {
			t.Errorf("%s is too far from what Slurm did", run)
		}
		misses = append(misses, math.Abs(ratio-1))
		correlations = append(correlations, got.correlation)
	}

	slices.Sort(misses)
	slices.Sort(correlations)
	miss, correlation := stats.Quantile(misses, 0.5), stats.Quantile(correlations, 0.5)
	t.Logf("the median run misses by %.3f, with correlation %.3f", miss, correlation)
	if miss > 0.1 || correlation < 0.8 {
		t.Error("the median run is too far from what Slurm did")
	}
}

func TestWhatIfsComeCloseToRealSlurm(t *testing.T) {
	for run, changes := range map[string][]string{
		"builtin": {"SchedulerType=sched/builtin"},
		"weights": {"PriorityWeightFairshare=1000", "priorityweightjobsize=30000"},
		"shallow": {"SchedulerParameters=bf_max_job_test=5"},
		"bigger":  nil,
	} {
		t.Run(run, func(t *testing.T) {
			changed, _ := readSite(t, runFolder(t, "fairshare"))
			set(t, changed, changes...)
			if run == "bigger" {
				changed.Nodes[0].Count = 10
			}
			other, _ := readSite(t, runFolder(t, run))
			if diff := cmp.Diff(other, changed); diff != "" {
				t.Errorf("the folder and the changes give different sites:\n%s", diff)
			}

			got := replayAt(t, runLog(t, "fairshare"), changed).wait
			want := replayAt(t, runLog(t, run), other).recordedWait
			t.Logf("%.2f of the recorded %.0f s", got/want, want)
			testenv.Close(t, "the mean wait", got, want, 0.25)
		})
	}
}

func set(t *testing.T, s *site.Site, changes ...string) {
	t.Helper()
	for _, change := range changes {
		key, value, _ := strings.Cut(change, "=")
		if known, err := export.Set(s, key, value); !known || err != nil {
			t.Fatalf("%s: known is %t, error %v", change, known, err)
		}
	}
}

// copyOf returns the files of a run, less some.
func copyOf(t *testing.T, run string, without ...string) fstest.MapFS {
	t.Helper()
	from := runFolder(t, run)
	names, _ := fs.Glob(from, "*")
	folder := fstest.MapFS{}
	for _, name := range names {
		data, err := fs.ReadFile(from, name)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(without, name) {
			folder[name] = &fstest.MapFile{Data: data}
		}
	}
	return folder
}

func TestSlurmConfAndScontrolGiveTheSameSite(t *testing.T) {
	for _, run := range runs {
		want, warnings := readSite(t, runFolder(t, run))
		expected := []export.Warning{{Kind: export.MissingFile, Name: "sacctmgr-events.txt"}}
		if items := export.NotModelled(want, runLog(t, run)); !slices.Equal(warnings, expected) || len(items) > 0 {
			t.Errorf("%s has the warnings %v, and does not model %v", run, warnings, items)
		}

		shown, _ := readSite(t, copyOf(t, run, "slurm.conf", "gres.conf"))
		withoutScontrol := copyOf(t, run, "scontrol-config.txt", "scontrol-nodes.txt", "scontrol-partitions.txt")
		written, _ := readSite(t, withoutScontrol)
		written.Scheduler.Slurm.RoundEndUp = false // slurm.conf does not tell the version
		if diff := cmp.Diff(want, shown) + cmp.Diff(want, written); diff != "" {
			t.Errorf("%s:\n%s", run, diff)
		}
	}
}

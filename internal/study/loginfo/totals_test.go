package loginfo_test

import (
	"math"
	"path/filepath"
	"testing"

	"tracekit/internal/study/loginfo"
	"tracekit/internal/study/selection"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

func open(t *testing.T, path string) *job.Table {
	t.Helper()
	table, err := trace.Open(t.Context(), path, trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func describe(t *testing.T, table *job.Table, request selection.Request) loginfo.Info {
	t.Helper()
	log, err := request.Apply(table)
	if err != nil {
		t.Fatal(err)
	}
	return loginfo.Of(log)
}

// The figures in these tests are those of pandas.
func TestGrahamsTotals(t *testing.T) {
	published := open(t, testenv.Data(t, "logs", "modern", "graham-2021-05.csv.xz"))
	path := filepath.Join(t.TempDir(), "graham.parquet")
	if _, err := trace.Save(t.Context(), path, published, trace.WriteOptions{}); err != nil {
		t.Fatal(err)
	}

	for _, table := range []*job.Table{published, open(t, path)} {
		got := describe(t, table, selection.Request{}).Totals
		testenv.Close(t, "requested core-hours", math.Round(got.RequestedCoreHours), 3_083_341, 0)
		testenv.Close(t, "GPU-hours", math.Round(got.GPUHours), 49_148, 0)
		testenv.Close(t, "GPU jobs", got.GPUJobs, 7_832, 0)
		testenv.Close(t, "partitions", got.Partitions, 39, 0)
		testenv.Close(t, "accounts", got.Accounts, 433, 0)
	}
}

func TestThetaInNodesAndInCores(t *testing.T) {
	theta := open(t, testenv.Data(t, "logs", "modern", "theta-2023.csv.xz"))
	inNodes := describe(t, theta, selection.Request{Machine: 4392})
	inCores := describe(t, theta, selection.Request{Machine: 4392 * 64})

	testenv.Close(t, "largest job in nodes", inNodes.Sizes.Max, 4392, 0)
	testenv.Close(t, "largest job in cores", inCores.Sizes.Max, 4392*64, 0)
	testenv.Close(t, "core-hours", inNodes.Totals.CoreHours, inCores.Totals.CoreHours, 1e-12)
	testenv.Close(t, "mean wait", math.Round(inNodes.Waits.Mean), 28_801, 0)
	testenv.Close(t, "completed", float64(theta.Select(job.Selection{Statuses: []job.Status{1}}).Len()), 14_947, 0)
}

func TestThetaGPUIsSizedInNodes(t *testing.T) {
	table := open(t, testenv.Data(t, "logs", "modern", "thetagpu-2023.csv.xz"))
	got := describe(t, table, selection.Request{Machine: 24})

	testenv.Close(t, "jobs with a size", float64(got.Sizes.N), 22_606, 0)
	testenv.Close(t, "largest job", got.Sizes.Max, 21, 0)
	testenv.Close(t, "mean wait", math.Round(got.Waits.Mean), 4_593, 0)
}

package trace_test

import (
	"testing"
	"time"

	"tracekit/internal/testkit/testenv"
	"tracekit/trace"
)

// Each of these files is made after a public report of a log that is easy to misread.
func TestDifficultLogsHaveTheRightSums(t *testing.T) {
	for _, row := range testenv.Rows(t, "faults", "expected.tsv") {
		t.Run(row["file"], func(t *testing.T) {
			table, err := trace.Open(t.Context(), testenv.Data(t, "faults", row["file"]), trace.Options{Zone: time.UTC})
			must(t, err)

			got := map[string]float64{"jobs": float64(table.Len())}
			for _, j := range table.All() {
				got["sum_wait"] += max(j.Wait.Seconds(), 0)
				if j.Run >= 0 {
					got["sum_run"] += j.Run.Seconds()
					got["sum_procs"] += float64(max(j.Width(), 0))
				}
			}
			for _, column := range []string{"jobs", "sum_run", "sum_wait", "sum_procs"} {
				if row[column] != "" {
					testenv.Close(t, column, got[column], row.Float(column), 1e-9)
				}
			}
		})
	}
}

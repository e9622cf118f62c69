// Package testenv gives tests what lies outside the repository: the shared data
// and installed programs. A test that lacks one is skipped, or fails if
// TRACEKIT_NO_SKIP is set, as it is in CI.
package testenv

import (
	"encoding/csv"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"tracekit/job"
	"tracekit/trace"
)

// Main runs a package's tests, with a fixed seed for the property tests unless
// -rapid.seed gives another.
func Main(m *testing.M) {
	SeedProperties()
	m.Run()
}

// SeedProperties is the part of [Main] for packages that run their tests otherwise.
func SeedProperties() {
	_ = flag.Set("rapid.seed", "1") // the flag exists only where rapid is imported
	_ = flag.Set("rapid.nofailfile", "true")
}

// Missing skips the test for lack of something, or fails it in CI.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("TRACEKIT_NO_SKIP") != "" {
		tb.Fatal("this test needs " + what)
	}
	tb.Skip("this test needs " + what)
}

// Data returns the path of a file in the shared data.
func Data(tb testing.TB, elements ...string) string {
	tb.Helper()
	root := os.Getenv("TRACEKIT_DATA")
	if root == "" {
		Missing(tb, "the shared data: set TRACEKIT_DATA to its absolute path")
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// Program returns the path of an installed program.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" on the PATH")
	}
	return path
}

// LogPath returns the path of one of the real logs, such as "KTH-SP2".
func LogPath(tb testing.TB, name string) string {
	tb.Helper()
	return Data(tb, "logs", name+".swf.gz")
}

var logs sync.Map

// Log returns one of the real logs, which it reads only once.
func Log(tb testing.TB, name string) *job.Table {
	tb.Helper()
	if t, ok := logs.Load(name); ok {
		return t.(*job.Table)
	}
	t, err := trace.Open(tb.Context(), LogPath(tb, name), trace.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	logs.Store(name, t)
	return t
}

// Row is a line of a reference table, by column.
type Row map[string]string

// Float returns the number in a column, or NaN if it holds something else.
func (r Row) Float(column string) float64 {
	v, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// Rows reads a tab-separated table of the shared data, which must have rows.
func Rows(tb testing.TB, elements ...string) []Row {
	tb.Helper()
	file, err := os.Open(Data(tb, elements...))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil || len(records) < 2 {
		tb.Fatalf("%s: %d lines, error %v", file.Name(), len(records), err)
	}
	var rows []Row
	for _, record := range records[1:] {
		row := Row{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// Close fails the test unless got is within a relative tolerance of want.
func Close(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		tb.Errorf("%s is %.10g, want %.10g to a relative %g", what, got, want, tolerance)
	}
}

package trace

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracekit/internal/logs/columnar"
)

func storedTable(t *testing.T, format string, rows int, names ...string) string {
	t.Helper()
	var columns []columnar.Column
	var row []columnar.Value
	for _, name := range names {
		columns = append(columns, columnar.Column{Name: name, Kind: columnar.Integer})
		row = append(row, columnar.Int(1))
	}

	var b strings.Builder
	w, err := columnar.NewWriter(&b, format, columns, nil)
	if err != nil {
		t.Fatal(err)
	}
	for range rows {
		_ = w.Write(row) // Close returns the error
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTooManyJobsAreRefusedUnread(t *testing.T) {
	const (
		most     = 100
		swfJob   = "1 0 5 60 4 -1 -1 4 600 -1 1 1 1 1 1 1 -1 -1\n"
		swfPiece = "1 0 5 60 4 -1 -1 4 600 -1 2 1 1 1 1 1 -1 -1\n"
		noSubmit = "1 -1 5 60 4 -1 -1 4 600 -1 1 1 1 1 1 1 -1 -1\n"
		sacct    = "User|JobID|Submit|State\n"
		sacctJob = "ann|7|1700000000|COMPLETED\n|7.0|1700000000|COMPLETED\n"
		pbs      = "11/14/2023 17:13:20;Q;1.s;queue=q\n"
	)
	times := strings.Repeat
	for name, c := range map[string]struct {
		files   []string
		refused bool
	}{
		"SWF":              {files: []string{times(swfJob, most+1)}, refused: true},
		"SWF at the limit": {files: []string{times(swfJob+swfPiece+noSubmit+"; "+swfJob, most)}},
		"SWF in two files": {files: []string{times(swfJob, most), swfJob}, refused: true},
		"CSV":              {files: []string{"submit,run\n" + times("1,2\r", most+1)}, refused: true},
		"CSV at the limit": {files: []string{"submit,run\n" + times("1,2\n,\n# 1,2\n", most)}},
		"cells of 2 lines": {files: []string{"submit,name\n" + times("1,\"a\n1,b\"\n", most)}},
		"sacct":            {files: []string{sacct + times(sacctJob, most+1)}, refused: true},
		"sacct's steps":    {files: []string{sacct + times(sacctJob, most)}},
		"PBS's events":     {files: []string{times(pbs, 2*most)}},
		"Parquet":          {files: []string{storedTable(t, "parquet", most, "submit")}},
		"two of Parquet": {
			files:   []string{storedTable(t, "parquet", most, "submit"), storedTable(t, "parquet", 1, "submit")},
			refused: true,
		},
		"Arrow":            {files: []string{storedTable(t, "arrow", most+1, "submit")}, refused: true},
		"sacct in Parquet": {files: []string{storedTable(t, "parquet", most+1, "JobID", "Submit", "State")}},
	} {
		folder := t.TempDir()
		names := []string{"a", "b"}[:len(c.files)]
		for i, content := range c.files {
			if err := os.WriteFile(filepath.Join(folder, names[i]), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}

		r := newReader(Options{})
		r.size.most = most
		if err := r.checkFolderSize(t.Context(), folder, names); (err != nil) != c.refused {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestALargeLogIsToldOnce(t *testing.T) {
	var told [][2]int
	onLarge := func(read, expected int) { told = append(told, [2]int{read, expected}) }
	check := func(size int64, want ...[2]int) {
		t.Helper()
		told = nil
		w := newReader(Options{OnLarge: onLarge}).size
		w.bytes = size
		for jobs := 500_000; jobs < 8_000_000; jobs += 500_000 {
			w.bytesRead.Store(10 * int64(jobs))
			w.progress(jobs)
		}
		if len(told) != len(want) || len(want) > 0 && told[0] != want[0] {
			t.Errorf("with %d bytes, told %v, want %v", size, told, want)
		}
	}
	check(0, [2]int{5_000_000, 0})
	check(80_000_000)
	check(600_000_000, [2]int{1_000_000, 60_000_000})
}

func TestStoredBytesAreCounted(t *testing.T) {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, "submit\n"+strings.Repeat("1\n", 1000)) // a buffer cannot fail
	_ = w.Close()

	r := newReader(Options{})
	if err := r.readFile(t.Context(), bytes.NewReader(b.Bytes())); err != nil {
		t.Fatal(err)
	}
	if got := r.size.bytesRead.Load(); got != int64(b.Len()) {
		t.Errorf("counted %d of %d bytes", got, b.Len())
	}
}

func TestTheLinesOfSWFStandForItsJobs(t *testing.T) {
	told := 0
	r := newReader(Options{OnLarge: func(read, _ int) { told = read }})
	r.Table.Format = "swf"
	text := strings.NewReader(strings.Repeat("1\n", largeStream+100_000))
	if _, err := io.Copy(io.Discard, &watchedReader{in: text, log: r}); err != nil {
		t.Fatal(err)
	}
	if told < largeStream || told > largeStream+100_000 {
		t.Errorf("was told of %d jobs", told)
	}
}

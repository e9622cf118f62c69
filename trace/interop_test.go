package trace_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

// python runs testdata/interop.py with $TRACEKIT_PYTHON, or else python3.
func python(t *testing.T, args ...string) []byte {
	t.Helper()
	interpreter := testenv.Program(t, cmp.Or(os.Getenv("TRACEKIT_PYTHON"), "python3"))
	command := exec.CommandContext(
		t.Context(),
		interpreter,
		append([]string{filepath.Join("testdata", "interop.py")}, args...)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if strings.Contains(stderr.String(), "ModuleNotFoundError") {
		testenv.Missing(t, "pyarrow and pandas in python3, or in the interpreter that TRACEKIT_PYTHON names")
	} else if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return out
}

func TestPyarrowReadsWhatWeWrite(t *testing.T) {
	t.Parallel()
	const jobs = 140_000 // more than a row group
	table := &job.Table{Header: job.Header{{Key: "MaxProcs", Value: "64"}, {Value: "a comment"}}}
	for i := range jobs {
		j := job.New()
		j.ID = job.Name(i)
		j.Submit = job.Time(i) * 1500
		if i%2 == 1 {
			j.Procs = 4
			j.User = table.Names().Intern(fmt.Sprint("ü", i))
		}
		must(t, table.Add(&j))
	}
	for _, name := range []string{"jobs.parquet", "jobs.arrow"} {
		path := filepath.Join(t.TempDir(), name)
		_, err := trace.Save(t.Context(), path, table, trace.WriteOptions{})
		must(t, err)
		var seen struct {
			Metadata, Types map[string]string
			Count           int
			Rows            []struct {
				ID, Submit, Wait, Procs *float64
				User                    *string
			}
		}
		must(t, json.Unmarshal(python(t, "read", path), &seen))
		equal(t, jobs, seen.Count)
		equal(
			t,
			map[string]string{
				"tracekit.table":   "jobs",
				"tracekit.version": "1",
				"tracekit.header":  `[["MaxProcs","64"],["","a comment"]]`,
			},
			seen.Metadata,
		)
		equal(
			t,
			"int64 double int64 string",
			strings.Join(
				[]string{seen.Types["id"], seen.Types["submit"], seen.Types["procs"], seen.Types["user"]},
				" ",
			),
		)
		rows, _ := json.Marshal(seen.Rows)
		equal(
			t,
			`[{"ID":0,"Submit":0,"Wait":null,"Procs":null,"User":null},`+
				`{"ID":1,"Submit":1.5,"Wait":null,"Procs":4,"User":"ü1"},`+
				`{"ID":139999,"Submit":209998.5,"Wait":null,"Procs":4,"User":"ü139999"}]`,
			string(rows),
		)
	}
}

func TestWeReadWhatPyarrowAndPandasWrite(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	python(t, "write", folder)
	files, _ := os.ReadDir(folder)
	equal(t, 36, len(files))
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			content, err := os.ReadFile(filepath.Join(folder, file.Name()))
			must(t, err)
			table, err := trace.Read(t.Context(), bytes.NewReader(content), trace.Options{})
			if cause, refused := strings.CutPrefix(
				strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())),
				"refused-",
			); refused {
				fails(t, err, cause)
				return
			}
			must(t, err)
			equal(
				t,
				"1 1710320400 12 3605 16 7200 ann\n2 1710320495.5 0 47 1 -1 bo\n3 1710320810 -1 -1 128 172800 ann\n",
				brief(table),
			)
			if file.Name() == "zoned.parquet" || file.Name() == "zoned.feather" {
				equal(t, "Asia/Tokyo", table.Header.Location().String())
			}
			if !strings.HasSuffix(file.Name(), ".csv") {
				survivesDamage(t, content, 29)
			}
		})
	}
}

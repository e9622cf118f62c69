package trace_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/logs/intake"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type failer interface {
	Helper()
	Fatal(...any)
}

func write(t failer, table *job.Table, options trace.WriteOptions) (content []byte, notes string) {
	t.Helper()
	var b bytes.Buffer
	list, err := trace.Write(context.Background(), &b, table, options)
	must(t, err)
	return b.Bytes(), strings.Join(list, "\n")
}

func through(t failer, table *job.Table, format string) *job.Table {
	t.Helper()
	content, _ := write(t, table, trace.WriteOptions{Format: format})
	back, err := trace.Read(context.Background(), bytes.NewReader(content), trace.Options{})
	must(t, err)
	return back
}

// sameJobs compares every field but the line.
func sameJobs(t failer, want, got *job.Table) {
	t.Helper()
	equal(t, want.Len(), got.Len())
	for i := range want.Len() {
		a, b := *want.At(i), *got.At(i)
		a.Line = b.Line
		a.DetailsKey = b.DetailsKey
		equal(t, describeDetails(want, i), describeDetails(got, i))
		for k, name := range intake.Names(&a) {
			if other := *intake.Names(&b)[k]; *name < 0 && want.Names().Text(*name) == got.Names().Text(other) {
				*name = other
			} else if *name < 0 {
				t.Fatal(
					fmt.Sprintf("job %d: the name %q became %q", i, want.Names().Text(*name), got.Names().Text(other)),
				)
			}
		}
		if a != b {
			equal(t, a, b)
		}
	}
}

func TestRealLogsGoThroughEveryFormat(t *testing.T) {
	paths, _ := filepath.Glob(testenv.LogPath(t, "*"))
	equal(t, 10, len(paths))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			original, err := trace.Open(t.Context(), path, trace.Options{})
			must(t, err)
			arrow := through(t, through(t, original, "parquet"), "arrow")
			equal(t, original.Header, arrow.Header)
			sameJobs(t, original, through(t, through(t, arrow, "csv"), "swf"))
		})
	}
}

func TestAnyJobsComeBack(t *testing.T) {
	awkward := rapid.SampledFrom(
		[]string{
			"", "7", "007", "-1", "=cmd()", "'=x", "''+1", " a ", "NA", "1.0",
			"a,\"b\"\nc",
			"\rx",
			"\t",
			"@",
			"4294967296",
			"#",
			"x\n\ny",
		},
	)
	text := rapid.OneOf(awkward, rapid.StringMatching(`[ -~é]{1,6}`))
	rapid.Check(t, func(t *rapid.T) {
		table := new(job.Table)
		for range rapid.IntRange(1, 4).Draw(t, "jobs") {
			j := job.New()
			for _, at := range []*job.Time{
				&j.Wait,
				&j.Run,
				&j.CPUTime,
				&j.RequestedTime,
				&j.ThinkTime,
				&j.MaxWait,
				&j.MinDelay,
				&j.Submit,
			} {
				*at = job.Time(rapid.Int64Range(job.Unknown, int64(job.MaxTime)).Draw(t, "time"))
			}
			j.Submit = max(j.Submit, 0)
			j.Memory = rapid.Float64Range(0, 1e18).Draw(t, "memory")
			j.Procs = rapid.Int32Min(job.Unknown).Draw(t, "procs")
			j.Status = job.Status(rapid.Int32Min(job.Unknown).Draw(t, "status"))
			for _, name := range intake.Names(&j) {
				*name = table.Names().Intern(text.Draw(t, "name"))
			}
			must(t, table.Add(&j))
		}
		back := through(
			t,
			table,
			rapid.SampledFrom([]string{"csv", "csv", "csv", "parquet", "arrow"}).Draw(t, "format"),
		)
		sameJobs(t, table, back)
		equal(t, job.Problems(nil), back.Problems)
	})
}

const slurm = `JobID|JobName|User|Account|Partition|Submit|Start|End|AllocCPUS|State
12_1|=cmd()|bo|fusion|gpu|1710320500|1710320510|1710320570|4|COMPLETED
11|relax|ann|fusion|short|1710320400|1710320400|1710320430|2|FAILED
13|relax|1007|wind|gpu|1710320600|Unknown|Unknown|8|PENDING
`

func TestSWFFromASchedulerIsProper(t *testing.T) {
	table := read(t, slurm, trace.Options{Zone: zone(t, "Europe/Berlin")})
	const want = `; Version: 2.2
; UnixStartTime: 1710320400
; TimeZoneString: Europe/Berlin
; MaxJobs: 3
; MaxRecords: 3
; StartTime: Wed Mar 13 10:00:00 CET 2024
; EndTime: Wed Mar 13 10:03:20 CET 2024
; MaxPartitions: 2
; Partition: 1 short
; Partition: 2 gpu
1 0 0 30 2 -1 -1 -1 -1 -1 0 1 1 1 -1 1 -1 -1
2 100 10 60 4 -1 -1 -1 -1 -1 1 2 1 2 -1 2 -1 -1
3 200 -1 -1 -1 -1 -1 8 -1 -1 -1 3 2 1 -1 2 -1 -1
`
	for _, from := range []*job.Table{table, through(t, table, "parquet"), read(t, want, trace.Options{})} {
		content, _ := write(t, from, trace.WriteOptions{Format: "swf"})
		equal(t, want, string(content))
	}
}

func TestWhatIsLostIsTold(t *testing.T) {
	table := read(t, "submit,user,max_wait\n0,ann,60\n5,bo,\n", trace.Options{})
	table.Header = job.Header{{Key: "MaxProcs", Value: "64"}}
	for format, want := range map[string]string{
		"swf": "SWF holds only numbers, so they replace the texts of user; the other formats keep them\n" +
			"the log has no place for max_wait and min_delay, which are lost for 1 job",
		"csv":     "CSV has no place for the log's header, with the machine's size (64); the other formats keep it",
		"parquet": "",
		"arrow":   "",
	} {
		_, notes := write(t, table, trace.WriteOptions{Format: format})
		equal(t, want, notes)
	}
}

func TestAnonymize(t *testing.T) {
	table := read(t, "id,submit,user,group,executable,queue,partition,preceding\n"+
		"900,0,1007,fusion,relax,3,gpu,\n"+
		"x1,5,ann,fusion,mesh,0,gpu,900\n"+
		"x2,9,1007,,relax,3,fat,elsewhere\n", trace.Options{})
	table.Header = job.Header{
		{Key: "Computer", Value: "larkspur"},
		{Value: "ask ann"},
		{Key: "Queue", Value: "3 anns"},
		{Key: "MaxProcs", Value: "64"},
	}
	want := read(
		t,
		"id,submit,user,group,executable,queue,partition,preceding\n1,0,1,1,1,3,1,\n2,5,2,1,2,0,1,1\n3,9,1,,1,3,2,\n",
		trace.Options{},
	)
	for _, format := range trace.WriteFormats() {
		content, notes := write(t, table, trace.WriteOptions{Format: format, Anonymize: true})
		back := read(t, string(content), trace.Options{})
		sameJobs(t, want, back)
		if header := fmt.Sprint(
			back.Header,
		); strings.Contains(header, "ann") || strings.Contains(header, "larkspur") ||
			format != "csv" && back.Header.Procs() != 64 {
			t.Errorf("%s: the header is %s", format, header)
		}
		if !strings.Contains(notes, "left unknown, for 1 job") {
			t.Errorf("%s: the notes are %q", format, notes)
		}
	}
}

func TestCreateChoosesByName(t *testing.T) {
	want := read(t, "id,submit,min_delay\n1,0.25,30\n", trace.Options{})
	for name, magic := range map[string]string{
		"a.csv": "id,", "a.CSV.GZ": "\x1f\x8b", "a.csv.zst": "\x28\xb5",
		"a.csv.xz": "\xfd7z", "a.csv.bz2": "BZh", "a.csv.lz4": "\x04\x22",
		"a.parquet": "PAR1", "a.feather": "ARROW1",
	} {
		path := filepath.Join(t.TempDir(), name)
		_, err := trace.Create(
			t.Context(),
			path,
			trace.WriteOptions{Limits: true},
			func(w *trace.Writer) error { return w.Write(want.At(0)) },
		)
		must(t, err)
		content, err := os.ReadFile(path)
		must(t, err)
		equal(t, magic, string(content[:len(magic)]))
		sameJobs(t, want, read(t, string(content), trace.Options{}))
	}
	for name, cause := range map[string]string{
		"a.txt":        "must end in",
		"a.gz":         "must end in",
		"a.parquet.gz": "compressed inside",
		"a.csv":        "is a text",
	} {
		folder := t.TempDir()
		_, err := trace.Create(
			t.Context(),
			filepath.Join(folder, name),
			trace.WriteOptions{},
			func(w *trace.Writer) error {
				return w.Write(read(t, slurm, trace.Options{}).At(0))
			},
		)
		fails(t, err, cause)
		left, _ := os.ReadDir(folder)
		equal(t, 0, len(left))
	}
}

// fullDisk takes only so many bytes.
type fullDisk struct{ room int }

var errFull = errors.New("the disk is full")

func (d *fullDisk) Write(p []byte) (int, error) {
	d.room -= len(p)
	if d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedWriteIsAnError(t *testing.T) {
	table := read(t, slurm, trace.Options{})
	for _, options := range []trace.WriteOptions{
		{Format: "swf"},
		{Format: "csv", Compression: "gz"},
		{Format: "parquet"},
		{Format: "arrow"},
	} {
		content, _ := write(t, table, options)
		for _, room := range []int{0, 10, len(content) / 2, len(content) - 1} {
			if _, err := trace.Write(t.Context(), &fullDisk{room: room}, table, options); !errors.Is(err, errFull) {
				t.Errorf("%s with room for %d of %d bytes: %v", options.Format, room, len(content), err)
			}
		}
	}
}

func TestAWriterHoldsFewJobs(t *testing.T) {
	for _, format := range trace.WriteFormats() {
		w, err := trace.NewWriter(io.Discard, trace.WriteOptions{Format: format})
		must(t, err)
		var inUse []int64
		j := job.New()
		for i := range 1 << 19 {
			j.ID = job.Name(i)
			j.Submit = job.Time(i) * 977
			j.Run = job.Time(i%3600) * job.Second
			if err := w.Write(&j); err != nil {
				t.Fatal(err)
			}
			if i%(1<<18) == 1<<18-1 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.GC() // for the pools
				runtime.ReadMemStats(&memory)
				inUse = append(inUse, int64(memory.HeapAlloc))
			}
		}
		must(t, w.Close())
		if inUse[1]-inUse[0] > 4<<18 {
			t.Errorf("%s: the heap grew from %d to %d bytes", format, inUse[0], inUse[1])
		}
	}
}

// TestStoredTablesStillOpen reads a file of each version that was ever written.
func TestStoredTablesStillOpen(t *testing.T) {
	want, err := trace.Open(t.Context(), filepath.Join("testdata", "jobs.csv"), trace.Options{})
	must(t, err)
	for _, name := range []string{"jobs-v1.parquet", "jobs-v1.arrow"} {
		got, err := trace.Open(t.Context(), filepath.Join("testdata", name), trace.Options{})
		must(t, err)
		sameJobs(t, want, got)
		equal(
			t,
			job.Header{{Key: "TimeZoneString", Value: "Europe/Berlin"}, {Key: "MaxProcs", Value: "64"}},
			got.Header,
		)
	}
	content, _ := write(t, want, trace.WriteOptions{Format: "parquet"})
	future := bytes.Replace(content, []byte("tracekit.version\x18\x011"), []byte("tracekit.version\x18\x019"), 1)
	_, err = trace.Read(t.Context(), bytes.NewReader(future), trace.Options{})
	fails(t, err, `format version "9"`)
}

// survivesDamage changes every step-th byte of a file in turn, and cuts it there.
// Reading must come back, and a file that is cut must not pass for a whole one.
func survivesDamage(t *testing.T, content []byte, step int) {
	t.Helper()
	isStream := content[0] == 0xff // which may end after any batch
	for i := 8; i < len(content); i += step {
		damaged := slices.Clone(content)
		damaged[i] ^= []byte{0xff, 0x01, 0x7f, 0x10}[i%4]
		_, _ = trace.Read(t.Context(), bytes.NewReader(damaged), trace.Options{})
		if _, err := trace.Read(t.Context(), bytes.NewReader(content[:i]), trace.Options{}); !isStream {
			fails(t, err, "damaged or cut off")
		}
	}
}

func TestDamagedTables(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"jobs-v1.parquet", "jobs-v1.arrow"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		must(t, err)
		survivesDamage(t, content, 13)
	}
}

func ExampleNewWriter() {
	w, err := trace.NewWriter(
		os.Stdout,
		trace.WriteOptions{Format: "swf", Header: job.Header{{Key: "MaxProcs", Value: "64"}}},
	)
	for i := 0; i < 2 && err == nil; i++ {
		j := job.New()
		j.ID = job.Name(i + 1)
		j.Submit = job.Time(i) * job.Minute
		j.Run = job.Hour
		j.Procs = 16
		err = w.Write(&j)
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// ; Version: 2.2
	// ; MaxProcs: 64
	// 1 0 -1 3600 16 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1
	// 2 60 -1 3600 16 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1
}

func TestAClosedWriterTakesNoJobs(t *testing.T) {
	j := job.New()
	fails(t, new(trace.Writer).Write(&j), "not open")
	for _, options := range []trace.WriteOptions{
		{Format: "swf", Compression: "xz"},
		{Format: "csv"},
		{Format: "parquet"},
		{Format: "arrow"},
	} {
		w, err := trace.NewWriter(io.Discard, options)
		must(t, err)
		must(t, errors.Join(w.Close(), w.Close()))
		fails(t, w.Write(&j), "not open")
	}
}

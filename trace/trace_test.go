package trace_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

// reading is an entry of job-logs/expected.json.
type reading struct {
	Jobs                     [][5]float64
	Error, Warning, Timezone string
}

func expectedReadings(t *testing.T) map[string]reading {
	t.Helper()
	var readings map[string]reading
	if err := json.Unmarshal(sharedSample(t, "expected.json"), &readings); err != nil {
		t.Fatal(err)
	}
	return readings
}

func sharedSample(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(testenv.Data(t, "job-logs", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func rows(table *job.Table) [][5]float64 {
	seconds := func(t job.Time) float64 {
		if t == job.Unknown {
			return -1
		}
		return t.Seconds()
	}
	first, _ := table.Span()
	var list [][5]float64
	for _, j := range table.ByArrival().All() {
		list = append(
			list,
			[5]float64{
				seconds(j.Submit - first),
				seconds(j.Wait),
				seconds(j.Run),
				float64(j.Width()),
				seconds(j.RequestedTime),
			},
		)
	}
	return list
}

func (want reading) check(t *testing.T, content []byte) {
	t.Helper()
	var options trace.Options
	if want.Timezone != "" {
		options.Zone = zone(t, want.Timezone)
	}
	table, err := trace.Read(t.Context(), bytes.NewReader(content), options)
	if want.Error != "" || err != nil {
		if err == nil || want.Error == "" ||
			!strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want.Error)) {
			t.Fatalf("error %v, want %q", err, want.Error)
		}
		return
	}
	if diff := cmp.Diff(want.Jobs, rows(table)); diff != "" {
		t.Error(diff)
	}
	var notices string
	for _, p := range table.Problems {
		notices += fmt.Sprintf("line %d: %s\n", p.FirstLine, p.Kind.Describe())
	}
	if !strings.Contains(notices, want.Warning) {
		t.Errorf("notices %q, want %q", notices, want.Warning)
	}
}

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

var compressors = map[string]func(io.Writer) (io.WriteCloser, error){
	"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.DefaultCompression) },
	"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
}

func compress(t *testing.T, kind, text string) []byte {
	t.Helper()
	var b bytes.Buffer
	w, err := compressors[kind](&b)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	err = errors.Join(err, w.Close())
	if err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestSharedSamplesHoweverSaved(t *testing.T) {
	for name, want := range expectedReadings(t) {
		original := string(sharedSample(t, name))
		text := strings.ReplaceAll(strings.TrimPrefix(original, "\ufeff"), "\r\n", "\n")
		utf16 := func(order unicode.Endianness) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
		for way, saved := range map[string]string{
			"as it is":       original,
			"CRLF":           strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":             strings.ReplaceAll(text, "\n", "\r"),
			"BOM":            "\ufeff" + text,
			"UTF-16LE":       utf16(unicode.LittleEndian),
			"UTF-16BE":       utf16(unicode.BigEndian),
			"tabs":           strings.ReplaceAll(text, " ", "\t"),
			"no-break space": strings.ReplaceAll(text, " ", "\u00a0"),
			"padded":         strings.ReplaceAll(text, "\n", " \t\n  "),
			"blank end":      text + "\n\n",
			"no final end":   strings.TrimRight(text, "\n"),
			"gzip":           string(compress(t, "gzip", text)),
			"gzip, joined":   string(compress(t, "gzip", text[:100])) + string(compress(t, "gzip", text[100:])),
			"zstd":           string(compress(t, "zstd", text)),
			"xz":             string(compress(t, "xz", text)),
		} {
			if !strings.HasPrefix(name, "swf_") && (way == "tabs" || way == "no-break space" || way == "padded") {
				continue // blanks mean something there
			}
			t.Run(name+"/"+way, func(t *testing.T) { want.check(t, []byte(saved)) })
		}
	}
}

const line = "1 0 5 60 4 -1 -1 4 600 -1 1 1 1 -1 1 -1 -1 -1\n"

func TestCutCompressedFilesAreErrors(t *testing.T) {
	var text strings.Builder
	for i := range 30000 {
		fmt.Fprintf(&text, "%d %d%s", i, i*i%9973, line[3:])
	}
	for kind := range compressors {
		whole := compress(t, kind, text.String())
		for _, size := range []int{20, 200, len(whole) / 2, len(whole) * 9 / 10, len(whole) - 8, len(whole) - 1} {
			_, err := trace.Read(t.Context(), bytes.NewReader(whole[:size]), trace.Options{SkipBad: true})
			if err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%s cut at %d of %d bytes: %v", kind, size, len(whole), err)
			}
		}
	}
}

// repeater reads a text again and again.
type repeater struct {
	text   string
	offset int
}

func endless(text string) io.Reader { return &repeater{text: strings.Repeat(text, 1000)} }

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.offset:])
	r.offset = (r.offset + n) % len(r.text)
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	t.Parallel()
	const pbsRecord = "03/13/2024 04:00:00;L;license;floating license hour:0\n"
	for _, c := range []struct{ start, repeated, want string }{
		{repeated: "1", want: "line 1 is longer than"},
		{repeated: "\n", want: "lines in a row hold no data"},
		{repeated: "; a\n", want: "lines in a row hold no data"},
		{repeated: "words\n", want: "not an SWF log"},
		{repeated: "\x00\n", want: "binary file"},
		{start: "submit,run\n1,2\n", repeated: ",\n", want: "lines in a row hold no data"},
		{start: "submit,run\n1,\"", repeated: "a\n", want: "never closed"},
		{repeated: pbsRecord, want: "lines in a row hold no data"},
		{start: `"JOB_FINISH" "10.1" "`, repeated: strings.Repeat("a", 99) + "\n", want: "longer than the limit"},
		{start: `{"jobs": [`, repeated: " ", want: "longer than the limit"},
		{repeated: `{}`, want: "values in a row hold no job"},
		{start: `{`, repeated: `"a":1,`, want: "values in a row hold no job"},
	} {
		in := io.MultiReader(strings.NewReader(c.start), endless(c.repeated))
		_, err := trace.Read(t.Context(), in, trace.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q, then %q for ever: %v, want %q", c.start, c.repeated, err, c.want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := trace.Read(ctx, endless(line), trace.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkOpen(b *testing.B) {
	path := testenv.LogPath(b, "SDSC-BLUE")
	for b.Loop() {
		if _, err := trace.Open(b.Context(), path, trace.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func ExampleRead() {
	table, err := trace.Read(context.Background(), strings.NewReader("; MaxProcs: 64\n"+line), trace.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(table.Format, table.Len(), table.Header.Procs())
	// Output: swf 1 64
}

package swf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tracekit/job"
)

const (
	first  = "1 0 5 60 4 -1 -1 4 600 -1 1 7 1 -1 1 -1 -1 -1\n"
	second = "2 9 0 30 8 -1 -1 8 600 -1 0 7 1 -1 1 -1 -1 -1\n"
)

func written(t *job.Table) string {
	var b strings.Builder
	if err := Write(context.Background(), &b, t); err != nil {
		return err.Error()
	}
	return b.String()
}

// with returns the second line with field f, from 1, replaced.
func with(f int, text string) string {
	fields := strings.Fields(second)
	fields[f-1] = text
	return strings.Join(fields, " ") + "\n"
}

func TestRead(t *testing.T) {
	cells := func(separator string) string { return strings.ReplaceAll(first+second, " ", separator) }
	for name, c := range map[string]struct{ in, want, problems string }{
		"header": {
			";MaxProcs:64\n;\n; see http://a.b\n" + first,
			"; MaxProcs: 64\n; see http://a.b\n" + first,
			"[]",
		},
		"late comment":    {first + "; MaxProcs: 1\n" + second, first + second, "[]"},
		"comment at end":  {strings.Replace(first, "\n", " ; first job\n", 1), first, "[]"},
		"title":           {"Jobs of March 2024\n\nid submit wait\n" + first, first, "[{title 2 1}]"},
		"commas":          {cells(","), first + second, "[]"},
		"semicolons":      {"\"; MaxProcs: 8\";;;\n;;;;\n" + cells(";"), "; MaxProcs: 8\n" + first + second, "[]"},
		"joined files":    {first + "\ufeff" + second + "\x1a", first + second, "[]"},
		"exponent":        {with(4, "3e1"), second, "[]"},
		"negative":        {with(3, "-20"), with(3, "-1"), "[{negative 1 1}]"},
		"negative zero":   {with(7, "-0.0"), with(7, "0"), "[]"},
		"microseconds":    {with(4, "30.0004"), second, "[{rounded 1 1}]"},
		"names":           {with(12, "ada"), with(12, "ada"), "[]"},
		"large ID":        {with(1, "9007199254740993"), with(1, "9007199254740993"), "[]"},
		"extra fields":    {with(18, "-1 {1,2} q"), second, "[{extra-fields 1 1}]"},
		"no submit":       {first + with(2, "-1"), first, "[{no-submit 1 2}]"},
		"cut":             {first + "2 9 0 3", first, "[{cut-off 1 2}]"},
		"cut in the last": {first + with(18, "-"), first, "[{cut-off 1 2}]"},
		"pieces":          {first + with(11, "2") + with(11, "4"), first + with(4, "60"), "[{pieces 2 2}]"},
		"summary last":    {with(11, "2") + first + with(11, "4") + second, first + second, "[{pieces 2 1}]"},
		"unfinished":      {with(11, "2") + first, with(11, "-1") + first, "[{pieces 1 1}]"},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := Read(t.Context(), strings.NewReader(c.in), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want+c.problems, written(table)+fmt.Sprint(table.Problems)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPiecesAddUp(t *testing.T) {
	const pieces = "1 10 5 60 4 50 -1 4 600 -1 2 7 1 -1 1 -1 -1 -1\n" +
		"1 -1 9 30 4 20 -1 4 600 -1 2 7 1 -1 1 -1 -1 -1\n" +
		"1 -1 7 15 4 11 -1 4 600 -1 3 7 1 -1 1 -1 -1 -1\n"
	const want = "1 10 5 105 4 81 -1 4 600 -1 1 7 1 -1 1 -1 -1 -1\n"

	table, err := Read(t.Context(), strings.NewReader(pieces), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, written(table)); diff != "" {
		t.Error(diff)
	}
}

func TestMalformedLines(t *testing.T) {
	for line, want := range map[string]string{
		with(4, "9x784"):         `the run time (field 4), "9x784", is not a number`,
		with(4, "NaN"):           "is not a number",
		with(4, "0x10"):          "is not a number",
		with(4, "1,5"):           "has a comma",
		with(2, "1e999"):         "is out of range",
		with(2, "1710320400000"): "is out of range",
		with(5, "3000000000"):    "is out of range",
		with(5, "2.5"):           "is not a whole number",
		"2 9 0 3\n":              "it ends after field 4",
		"some words\n":           "it ends after field 2",
	} {
		_, err := Read(t.Context(), strings.NewReader(first+line+second), Options{})
		if e := new(job.LineError); !errors.As(err, &e) || e.Line != 2 || !strings.Contains(e.Error(), want) {
			t.Errorf("%q: got %v, want %q at line 2", line, err, want)
		}
		table, err := Read(t.Context(), strings.NewReader(first+line+line+second), Options{SkipBad: true})
		if err != nil || written(table) != first+second || fmt.Sprint(table.Problems) != "[{malformed 2 2}]" {
			t.Errorf("%q is not skipped and counted: %v", line, err)
		}
	}
}

func TestADamagedFirstJobIsNoTitle(t *testing.T) {
	if _, err := Read(t.Context(), strings.NewReader(with(2, "x")+second), Options{}); !errors.As(
		err,
		new(*job.LineError),
	) {
		t.Errorf("got %v", err)
	}
}

func TestNoJobs(t *testing.T) {
	for _, text := range []string{"", "; a\n", "hello\n", with(2, "-1")} {
		if _, err := Read(t.Context(), strings.NewReader(text), Options{}); !errors.Is(err, job.ErrNoJobs) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestWriteThenRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := &job.Table{Header: job.Header{{Key: "MaxProcs", Value: "8"}, {Value: "free text"}}}
		time := func() job.Time { return job.Time(rapid.Int64Range(-1, int64(job.MaxTime)).Draw(t, "time")) }
		count := func() int32 { return rapid.Int32Min(-1).Draw(t, "count") }
		for line := range rapid.Int32Range(1, 5).Draw(t, "jobs") {
			j := job.New()
			j.Submit = max(time(), 0)
			j.Wait = time()
			j.Run = time()
			j.CPUTime = time()
			j.RequestedTime = time()
			j.ThinkTime = time()
			j.Procs = count()
			j.RequestedProcs = count()
			j.ID = job.Name(count())
			j.Preceding = job.Name(count())
			j.User = job.Name(count())
			j.Group = job.Name(count())
			j.Executable = job.Name(count())
			j.Queue = job.Name(count())
			j.Partition = job.Name(count())
			j.Memory, j.RequestedMemory = rapid.Float64Min(0).Draw(t, "memory"), float64(count())
			j.Status = rapid.SampledFrom([]job.Status{-1, 0, 1, 5, 9}).Draw(t, "status")
			j.Line = line + 3
			if err := table.Add(&j); err != nil {
				t.Fatal(err)
			}
		}
		back, err := Read(t.Context(), strings.NewReader(written(table)), Options{})
		if err != nil || back.Len() != table.Len() || len(back.Problems) > 0 || !cmp.Equal(back.Header, table.Header) {
			t.Fatalf("%s gives %+v, %v", written(table), back, err)
		}
		for i, j := range table.All() {
			if diff := cmp.Diff(j, back.At(i)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestWrittenTextCannotForgeLines(t *testing.T) {
	table := &job.Table{Header: job.Header{{Key: "Note", Value: "a\n" + first}}}
	j := job.New()
	j.Submit = 0
	j.ID = table.Names().Intern("; x")
	j.User = table.Names().Intern("a b\n" + first)
	if err := table.Add(&j); err != nil {
		t.Fatal(err)
	}
	back, err := Read(t.Context(), strings.NewReader(written(table)), Options{})
	if err != nil || back.Len() != 1 || len(back.Problems) > 0 || back.Names().Text(back.At(0).ID) != "__x" {
		t.Errorf("%s gives %+v, %v", written(table), back, err)
	}
}

// The fast parser must never disagree with the general one, and whatever is read
// must survive being written.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		first,
		with(4, "1.25"),
		with(11, "2") + with(11, "3"),
		"; A: b\n" + first + "2 9",
		with(12, "ada"),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var fast, general job.Job
		if parsePlain(data, &fast) {
			p := lineParser{names: new(job.Names), fields: splitFields(string(data))}
			p.parse(&general)
			if p.err != nil || p.negative || p.rounded || fast != general {
				t.Fatalf("fast %+v, general %+v (%v)", fast, general, p.err)
			}
		}
		table, err := Read(t.Context(), bytes.NewReader(data), Options{SkipBad: true})
		if err != nil {
			return
		}
		table.Audit()
		back, err := Read(t.Context(), strings.NewReader(written(table)), Options{})
		if err != nil || back.Len() != table.Len() {
			t.Fatalf("%q does not read back: %v", written(table), err)
		}
	})
}

func ExampleReader() {
	reader := NewReader(strings.NewReader("; MaxProcs: 64\n"+first+second), Options{})
	writer := NewWriter(os.Stdout, nil, reader.Names())
	for reader.Scan() {
		if j := reader.Job(); j.Status == job.Completed {
			_ = writer.Write(j) // Flush reports any error too
		}
	}
	if err := errors.Join(reader.Err(), writer.Flush()); err != nil {
		fmt.Println(err)
	}
	// Output: 1 0 5 60 4 -1 -1 4 600 -1 1 7 1 -1 1 -1 -1 -1
}

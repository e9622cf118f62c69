package job_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tracekit/job"
	"tracekit/swf"
)

const log = `; MaxNodes: 2
; MaxProcs: 16 (8 8)
; UnixStartTime: 1710320400
; TimeZoneString: Europe/Berlin
; Queue: 2 Express
1 100  0  50  8 -1 -1  8  40 -1 1 ada 1 -1 1 -1 -1 -1
2 110  0  40 12 -1 -1 -1  -1 -1 5 2   1 -1 2 -1 -1 -1
3 105 45 100 -1 -1 -1  4 100 -1 0 2   2 -1 2  1 -1 -1
3 110 -1  -1  0 -1 -1 32  -1 -1 5 3   2 -1 1  1 -1 -1
5 300  0   0 -1 -1 -1 -1  -1 -1 1 ada 2 -1 1  1 -1 -1
`

func read(t *testing.T, text string) *job.Table {
	t.Helper()
	table, err := swf.Read(t.Context(), strings.NewReader(text), swf.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func lines(t *job.Table) string {
	var numbers []int32
	for _, j := range t.All() {
		numbers = append(numbers, j.Line-5)
	}
	return fmt.Sprint(numbers)
}

func TestSelect(t *testing.T) {
	table := read(t, log)
	for _, c := range []struct {
		selection job.Selection
		want      string
	}{
		{job.Selection{}, "[1 2 3 4 5]"},
		{job.Selection{Users: []string{"ada", "3"}}, "[1 4 5]"},
		{job.Selection{Users: []string{"nobody"}}, "[]"},
		{job.Selection{Queues: []string{"express"}, Groups: []string{"2"}}, "[3]"},
		{job.Selection{Partitions: []string{"1"}, Statuses: []job.Status{job.Cancelled, job.Failed}}, "[3 4]"},
		{job.Selection{MinProcs: 12}, "[2 4]"},
		{job.Selection{MaxProcs: 8}, "[1 3]"},
		{job.Selection{From: 105 * job.Second, To: 300 * job.Second}, "[2 3 4]"},
		{job.Selection{Largest: 0.01}, "[2]"},
		{job.Selection{Largest: 0.5}, "[1 2]"}, // 1 and 3 tie
		{job.Selection{Largest: 1}, "[1 2 3]"},
		{job.Selection{Largest: 0.5, Users: []string{"3"}}, "[]"},
	} {
		if got := lines(table.Select(c.selection)); got != c.want {
			t.Errorf("%+v selects %s, want %s", c.selection, got, c.want)
		}
	}
}

func TestAnOverrunWithinGraceIsNoProblem(t *testing.T) {
	table := read(t, `1 0 0 720 1 -1 -1 1 600 -1 1 1 1 -1 1 1 -1 -1
2 0 0 721 1 -1 -1 1 600 -1 1 1 1 -1 1 1 -1 -1
`)
	if problems, _ := table.Audit(); fmt.Sprint(problems) != "[{run-over-request 1 2}]" {
		t.Errorf("got %v, want only the second job", problems)
	}
}

func TestAudit(t *testing.T) {
	table := read(t, log)
	want := "[{cancelled-but-ran 1 7} {unsorted 1 8} {no-wait 1 9} {no-run 1 9} " +
		"{wider-than-machine 1 9} {zero-run 1 10} {no-procs 1 10} {duplicate-id 1 9} {over-capacity 1 7}]"
	problems, peak := table.Audit()
	if got := fmt.Sprint(problems); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if peak != 20 { // the third job starts just as the first two end
		t.Errorf("peak %d, want 20", peak)
	}
}

func TestPeakEqualsACountAtEachStart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var table job.Table
		small := rapid.IntRange(1, 30)
		for range small.Draw(t, "jobs") {
			j := job.New()
			j.Submit = 0
			j.Wait = job.Time(small.Draw(t, "wait"))
			j.Run = job.Time(small.Draw(t, "run"))
			j.Procs = int32(small.Draw(t, "procs"))
			if err := table.Add(&j); err != nil {
				t.Fatal(err)
			}
		}
		want := 0
		for _, at := range table.All() {
			busy := 0
			for _, j := range table.All() {
				if j.Start() <= at.Start() && at.Start() < j.Start()+j.Run {
					busy += j.Width()
				}
			}
			want = max(want, busy)
		}
		if got := table.PeakProcs(); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestDate(t *testing.T) {
	const rest = " 0 1 1 -1 -1 1 1 -1 1 1 1 -1 1 -1 -1 -1\n"
	for text, want := range map[string]string{
		log:                   "2024-03-13T10:01:40+01:00",
		"1 1710320400" + rest: "2024-03-13T09:00:00Z",
		"; UnixStartTime: 1710320400\n1 1710320400" + rest: "2024-03-13T09:00:00Z",
		"1 5" + rest: "0001-01-01T00:00:00Z",
	} {
		table := read(t, text)
		if date, ok := table.Date(table.At(0).Submit); date.Format(time.RFC3339) != want || ok == date.IsZero() {
			t.Errorf("got %v, %v, want %s", date, ok, want)
		}
	}
}

func TestDerivedTablesLeaveTheirSourceAlone(t *testing.T) {
	table := read(t, log)
	derived := table.ByArrival().Filter(func(j *job.Job) bool { return j.Line > 6 })
	if err := derived.Add(table.At(0)); err != nil {
		t.Fatal(err)
	}
	if got := lines(derived) + lines(table); got != "[3 2 4 5 1][1 2 3 4 5]" {
		t.Error(got)
	}
}

func TestTablesGrowPastAPage(t *testing.T) {
	var table job.Table
	j := job.New()
	for j.Submit = range 10000 {
		if err := table.Add(&j); err != nil {
			t.Fatal(err)
		}
	}
	for i, j := range table.All() {
		if j.Submit != job.Time(i) {
			t.Fatalf("job %d is %d", i, j.Submit)
		}
	}
	j.Run = job.MaxTime + 1
	if table.Add(&j) == nil || table.Len() != 10000 {
		t.Error("a run past MaxTime was added")
	}
}

func TestNamesKeepTheirText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var names job.Names
		for _, text := range rapid.SliceOf(rapid.StringMatching(`[-+0-9a_]{0,11}`)).Draw(t, "texts") {
			if name := names.Intern(text); names.Text(name) != text || names.Intern(text) != name {
				t.Fatalf("%q became %d, which is %q", text, name, names.Text(name))
			}
		}
	})
}

func ExampleTable_Select() {
	var table job.Table
	for i, user := range []string{"ada", "bo", "ada"} {
		j := job.New()
		j.Submit = job.Time(i) * job.Minute
		j.User = table.Names().Intern(user)
		if err := table.Add(&j); err != nil {
			fmt.Println(err)
		}
	}
	for _, j := range table.Select(job.Selection{Users: []string{"ada"}}).All() {
		fmt.Println(j.Submit.Seconds())
	}
	// Output:
	// 0
	// 120
}

func TestAnUnknownTimeHasNoDate(t *testing.T) {
	table := job.Table{Header: job.Header{{Key: "UnixStartTime", Value: "1700000000"}}}
	if date, ok := table.Date(job.Unknown); ok {
		t.Errorf("got %v", date)
	}
}

package leadin_test

import (
	"testing"

	"tracekit/internal/study/leadin"
	"tracekit/internal/testkit/testenv"
	"tracekit/job"
)

func add(t *testing.T, table *job.Table, submit, wait job.Time) {
	t.Helper()
	j := job.New()
	j.Submit = submit
	j.Wait = wait
	j.Run = job.Minute
	if err := table.Add(&j); err != nil {
		t.Fatal(err)
	}
}

func TestStragglers(t *testing.T) {
	const start = 100 * job.Day
	table := new(job.Table)
	for hour := range job.Time(1000) {
		add(t, table, start+hour*job.Hour, 0)
	}
	if got := leadin.Stragglers(table); got.Jobs != 0 {
		t.Errorf("an even log has %+v", got)
	}
	add(t, table, 0, start+job.Hour)
	if got, want := leadin.Stragglers(table), (leadin.LeadIn{Jobs: 2, Until: start + job.Minute}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestALongLogHasNoStrays(t *testing.T) {
	table := new(job.Table)
	for year := range job.Time(100) {
		add(t, table, year*365*job.Day, 0)
	}
	if got := leadin.Strays(table); got.Jobs != 0 {
		t.Errorf("got %+v", got)
	}
}

// An export from the day on which a real log's longest wait ends starts with that job.
func TestStragglersOfARealLog(t *testing.T) {
	whole := testenv.Log(t, "KTH-SP2")
	if got := leadin.Stragglers(whole.Select(job.Selection{From: 30 * job.Day})); got.Jobs != 0 {
		t.Errorf("a log cut by submit times has %+v", got)
	}
	longest := whole.At(0)
	for _, j := range whole.All() {
		if j.Wait > longest.Wait {
			longest = j
		}
	}
	from := longest.Start()
	export := whole.Filter(func(j *job.Job) bool { return j.Start()+j.Run >= from && j.Submit < from+30*job.Day })
	if got := leadin.Stragglers(export); got.Jobs == 0 || got.Until < from || got.Until > from+job.Day {
		t.Errorf("the export starts at %d, but has %+v", from, got)
	}
}

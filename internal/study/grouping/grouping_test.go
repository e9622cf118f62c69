package grouping_test

import (
	"fmt"
	"slices"
	"testing"

	"tracekit/internal/study/grouping"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/trace"
)

func describe(groups []grouping.Group) string {
	var text string
	for _, g := range groups {
		text += fmt.Sprintf("%s:%d ", g.Name, g.Len())
	}
	return text
}

func TestSplit(t *testing.T) {
	// The clock starts at 23:00 on 31 January 2024 in Berlin.
	dated := job.Header{
		{Key: "UnixStartTime", Value: "1706738400"},
		{Key: "TimeZoneString", Value: "Europe/Berlin"},
		{Key: "Queue", Value: "2 long"},
	}
	for _, c := range []struct {
		header   job.Header
		by, want string
	}{
		{dated, "month", "2024-01:1 2024-02:2 2024-04:1 "},
		{nil, "month", "days 1–30:3 days 61–90:1 "},
		{dated, "queue", "2 (long):2 1:1 unknown:1 "},
		{dated, "user", "unknown:4 "},
	} {
		log := &job.Table{Header: c.header}
		for i, submit := range []job.Time{job.Hour - 1, job.Hour, 5 * job.Day, 70 * job.Day} {
			j := job.New()
			j.Submit = submit
			j.Queue = []job.Name{job.Unknown, 1, 2, 2}[i]
			if err := log.Add(&j); err != nil {
				t.Fatal(err)
			}
		}
		if got := describe(grouping.Split(log, c.by)); got != c.want {
			t.Errorf("by %s: got %q, want %q", c.by, got, c.want)
		}
	}
}

func TestLargestClassIsThatOfTheSelection(t *testing.T) {
	log, err := trace.Open(t.Context(), "../../../testdata/sample.swf", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	groups := grouping.Split(log, "size")
	largest, err := groups[4].Jobs()
	if err != nil {
		t.Fatal(err)
	}
	got := logstat.SampleOf(largest, logstat.Gap).Sample
	want := logstat.SampleOf(log.Select(job.Selection{Largest: 0.15}), logstat.Gap).Sample
	if !slices.Equal(got.Values, want.Values) {
		t.Errorf("the classes are %s", describe(groups))
	}
}

package compare_test

import (
	"slices"
	"testing"

	"tracekit/internal/study/compare"
	"tracekit/job"
	"tracekit/replay"
)

func TestCautionsCountJobsWithGPUs(t *testing.T) {
	table := new(job.Table)
	for i, gpus := range []int32{job.Unknown, 0, 1, 4} {
		j := job.New()
		j.Submit = job.Time(i) * job.Hour
		j.Run = job.Minute
		j.RequestedTime = job.Hour
		j.Procs = 1
		details := job.NewDetails()
		details.GPUs = gpus
		if err := table.AddWithDetails(&j, &details); err != nil {
			t.Fatal(err)
		}
	}
	options := replay.Options{Procs: 4}
	w, err := replay.NewWorkload(table, options)
	if err != nil {
		t.Fatal(err)
	}

	got := compare.Cautions(w, options, job.Selection{})
	if want := []compare.Warning{compare.IgnoredGPUs{Jobs: 2}}; !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

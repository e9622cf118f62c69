package siteview

import (
	"testing"

	"tracekit/internal/slurm/export"
	"tracekit/job"
)

func TestDescribeItem(t *testing.T) {
	places := []string{"qos long", "qos short", "account bio"}
	for want, item := range map[string]export.Item{
		"Licenses (licences; an unknown share of the jobs)": {
			Name: "Licenses", Topic: export.Licenses, Jobs: job.Unknown,
		},
		"GrpWall in qos long (none of the jobs)": {Name: "GrpWall", Where: places[:1]},
		"GrpWall in qos long and 2 other places (25.0% of the jobs)": {
			Name: "GrpWall", Where: places, Jobs: 1, Total: 4,
		},
	} {
		if got := describeItem(item); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

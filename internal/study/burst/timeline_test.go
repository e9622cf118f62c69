package burst

import (
	"testing"

	"tracekit/job"
)

func TestStepOfATimeline(t *testing.T) {
	for span, want := range map[job.Time]job.Time{
		0:                  job.Minute,
		200*job.Minute - 1: job.Minute,
		200 * job.Minute:   job.Hour,
		199 * job.Day:      job.Day,
		200*Week - 1:       Week,
		200 * Week:         2 * Week,
		1000 * Week:        6 * Week,
	} {
		if got := stepFor(span); got != want {
			t.Errorf("a span of %d has steps of %d, want %d", span, got, want)
		}
	}
}

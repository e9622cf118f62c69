package accounting

import (
	"math"

	"tracekit/job"
)

// Hours adds up counts, such as of processors, times durations, where both are known.
type Hours struct {
	seconds float64
	known   bool
}

// Add adds so many for so long.
func (h *Hours) Add(count int, duration job.Time) {
	if count != job.Unknown && duration != job.Unknown {
		h.seconds += float64(count) * duration.Seconds()
		h.known = true
	}
}

// Merge adds another sum.
func (h *Hours) Merge(other Hours) {
	h.seconds += other.seconds
	h.known = h.known || other.known
}

// Sum returns the hours. It is NaN if nothing known was added.
func (h Hours) Sum() float64 { return h.PartOf(h) }

// PartOf returns the hours of a part of a whole. It is NaN only if the whole knows nothing either:
// a user without GPU jobs has 0 GPU-hours in a log that records GPUs.
func (h Hours) PartOf(whole Hours) float64 {
	if !whole.known {
		return math.NaN()
	}
	return h.seconds / job.Hour.Seconds()
}

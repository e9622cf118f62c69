package replay

import (
	"math/bits"

	"tracekit/job"
)

// bounds spares searches in a profile that only fills: no job can start before a
// smaller one could. It remembers the last job of each width, by powers of two.
type bounds struct {
	known uint32 // a bit for each class that has an entry
	last  [32]struct {
		shape
		start job.Time
	}
}

func widthClass(s shape) int { return bits.Len32(uint32(s.procs)) & 31 }

func (b *bounds) reset() { b.known = 0 }

// note takes the earliest start of s, for a job that may start now.
func (b *bounds) note(s shape, start job.Time) {
	class := widthClass(s)
	b.known |= 1 << class
	b.last[class].shape, b.last[class].start = s, start
}

// of returns a time before which s cannot start.
func (b *bounds) of(s shape) (start job.Time) {
	for known := b.known & (2<<widthClass(s) - 1); known != 0; known &= known - 1 {
		if e := &b.last[bits.TrailingZeros32(known)&31]; e.start > start && e.covers(s) {
			start = e.start
		}
	}
	return start
}

package replay

import (
	"math/bits"

	"tracekit/job"
)

// startBounds lets a search of a profile skip its beginning.
//
// While a profile only fills, a job cannot start before an earlier job did whose shape
// dominates its own: if 4 processors × 1 h first fitted at 9:00, then 8 × 2 h need not be tried
// before 9:00. Call reset whenever the profile gains room.
//
// It keeps only the last job of each size class, so a bound costs at most 32 comparisons.
type startBounds struct {
	known uint32 // a bit for each class that has an entry
	last  [32]struct {
		shape
		start job.Time
	}
}

// sizeClass is 1 for 1 processor, 2 for 2 or 3, 3 for 4 to 7, and so on. Here and below,
// "& 31" only spares the compiler a check of the index.
func sizeClass(s shape) int { return bits.Len32(uint32(s.procs)) & 31 }

func (b *startBounds) reset() { b.known = 0 }

// record takes the earliest start of s. No minimum delay may have held that back.
func (b *startBounds) record(s shape, start job.Time) {
	class := sizeClass(s)
	b.known |= 1 << class
	b.last[class].shape = s
	b.last[class].start = start
}

// lowerBound returns a time before which s cannot start.
func (b *startBounds) lowerBound(s shape) (start job.Time) {
	classes := b.known & (2<<sizeClass(s) - 1) // that of s, and those below
	for ; classes != 0; classes &= classes - 1 {
		e := &b.last[bits.TrailingZeros32(classes)&31]
		if e.start > start && e.dominates(s) {
			start = e.start
		}
	}
	return start
}

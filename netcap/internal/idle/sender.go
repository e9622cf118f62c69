package idle

import (
	"slices"
	"time"
)

// A sender is steady if, of steadyRun gaps in a row, minSteady lie within a 20th and steadySlack of their
// median. On a saturated CPU gaps can be alike too, but they are longer and vary more.
const (
	steadyRun   = 64
	minSteady   = 40
	steadySlack = int64(10 * time.Microsecond)
	// Gaps below minBase are those of a burst, and those above maxBase too coarse to measure a second with.
	minBase = int64(100 * time.Microsecond)
	maxBase = int64(20 * time.Millisecond)

	// maxUnsteady is how many packets are kept of a sender whose base gap is not known. On a saturated
	// CPU that is many seconds, which can be measured once the base is known.
	maxUnsteady = 256
)

// sender is the packets from one port.
type sender struct {
	times []int64 // in order, and never empty
	first int64   // the time of its first packet
	// untested counts the packets since it was last tested for being steady.
	untested int
}

func (s *sender) last() int64 { return s.times[len(s.times)-1] }

func (s *sender) add(time int64) {
	i := len(s.times)
	if i > 0 && time < s.last() {
		i, _ = slices.BinarySearch(s.times, time)
	}
	s.times = slices.Insert(s.times, i, time)
}

// forget keeps the packet before a time, since its gap reaches beyond that, and enough for a steady run.
func (s *sender) forget(before int64) {
	i, _ := slices.BinarySearch(s.times, before)
	s.times = slices.Delete(s.times, 0, max(0, min(i-1, len(s.times)-steadyRun)))
}

// learnBase looks at a sender that has a new packet. The base is the shortest steady gap so far,
// because load only lengthens gaps.
func (g *group) learnBase(s *sender) {
	s.untested++
	if s.untested <= steadyRun {
		return
	}
	s.untested = 1
	if gap := steadyGap(s.times[len(s.times)-steadyRun-1:]); gap > 0 && (g.base == 0 || gap < g.base) {
		g.base = gap
	}
	if g.base == 0 && len(s.times) > maxUnsteady {
		s.times = slices.Delete(s.times, 0, len(s.times)-maxUnsteady)
	}
}

// steadyGap returns the median gap of a run of packets, or 0 if it is not steady.
func steadyGap(times []int64) int64 {
	var gaps [steadyRun]int64
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	slices.Sort(gaps[:])
	median := gaps[steadyRun/2]
	if median < minBase || median > maxBase {
		return 0
	}

	tolerance := median/20 + steadySlack
	low, _ := slices.BinarySearch(gaps[:], median-tolerance)
	high, _ := slices.BinarySearch(gaps[:], median+tolerance)
	if high-low < minSteady {
		return 0
	}
	return median
}

// freeTime returns how much of a span lies in gaps below a limit, and how many packets lie in it.
// The gap after the last packet is taken to end with the span.
func (s *sender) freeTime(from, to, limit int64) (free int64, packets int) {
	start, _ := slices.BinarySearch(s.times, from)
	end, _ := slices.BinarySearch(s.times, to)
	for i := max(0, start-1); i < end; i++ {
		next := to
		if i+1 < len(s.times) {
			next = s.times[i+1]
		}
		if next-s.times[i] < limit {
			free += min(next, to) - max(s.times[i], from)
		}
	}
	return free, end - start
}

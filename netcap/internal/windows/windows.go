// Package windows cuts one node's packets of one kind into windows, as they stream by.
//
// A window is Size packets in a row that lie in one span, with no silence between them. Packets
// may come out of order, so a Stream keeps them sorted, and a window is cut only when Slack more
// packets have come. With Size 4 and Slack 1, the times 1, 2, 4, 5, 3 give the window 1, 2, 3, 4,
// and 5 waits. A packet in order costs one append, and a window one median of its gaps.
package windows

import (
	"errors"
	"math"
	"slices"
	"sort"

	"tracekit/internal/stats"
	"tracekit/netcap/capture"
)

const (
	// Silence is how many median gaps end a window.
	Silence = 100
	// minMedianGap is the least median gap that is used to find a silence, in nanoseconds.
	// A clock of microseconds gives a burst a median gap of 0.
	minMedianGap = 1000
	// clockJump is how far back a packet must lie, in nanoseconds, to be taken for a step of the
	// clock or for the start of an earlier file. One that lies less far back is only late.
	clockJump = 1e9
)

// CheckSize returns an error unless a window can have so many packets.
func CheckSize(size int) error {
	if size < 4 || size > 65_536 || size%2 != 0 {
		return errors.New("a window must have an even number of packets, from 4 to 65,536")
	}
	return nil
}

// Span is a stretch of time in nanoseconds, with both its ends.
type Span struct{ Start, End int64 }

// Window is a node's packets. Its slices are valid only during the call that gets it.
type Window struct {
	Times []int64
	// RoundTrips has one entry for each echo reply, negative where its request was not seen.
	RoundTrips []int64
	// Span is the index of the span that it lies in, if its Stream has spans.
	Span int
}

// Counts says what became of packets that are in no window.
type Counts struct {
	Outside  int // in no span
	Leftover int // too few before a silence, or before the end of a span or of the capture
	Late     int // so far out of order that their window had been cut
	Jumps    int // not packets, but the times that a node's clock went back
}

// Cutter holds what all streams of one kind of traffic share.
type Cutter struct {
	// Size is the packets in a window, and Slack how many more are awaited before it is cut,
	// in case they are out of order.
	Size, Slack int
	// Overlap is how many of a window's packets are in the next one too. It is less than Size.
	Overlap int
	Counts
	// Silences counts the times that a silence ended a run of packets before it filled a window.
	Silences int

	gaps       []float64
	roundTrips []int64
}

// Stream is a node's packets that are not yet in a window. The zero value is ready for use.
type Stream struct {
	// Spans, unless nil, confine the windows. They are in order, and at most touch.
	Spans []Span

	times    []int64 // in order
	replies  []reply // beside times, for echo replies
	used     int     // how many of the first times have been in a window
	lastCut  int64   // the latest time that was taken out of times
	requests *requestRing
}

// Pending returns how many packets wait for a window.
func (s *Stream) Pending() int { return len(s.times) }

// Memory returns the bytes that the waiting packets take.
func (s *Stream) Memory() int { return 8 * (cap(s.times) + cap(s.replies)) }

// Add takes a packet, and yields the windows that no late packet is expected to change.
// All packets of a stream must be of one kind.
func (c *Cutter) Add(s *Stream, p *capture.Packet, yield func(Window)) {
	if s.Spans != nil && s.spanAt(p.Time) < 0 {
		c.Outside++
		return
	}
	if p.Time < s.lastCut {
		if p.Time >= s.lastCut-clockJump {
			c.Late++
			return
		}
		c.Jumps++
		c.Flush(s, yield)
	}

	i := c.insert(s, p.Time)
	if p.Kind == capture.EchoReply {
		s.replies = slices.Insert(s.replies, i, s.pair(p))
	}
	if len(s.times) >= c.Size+c.Slack {
		c.cut(s, c.Slack, math.MaxInt64, yield)
	}
}

// insert keeps s.times sorted, and returns the index of the new time.
func (c *Cutter) insert(s *Stream, time int64) int {
	i := len(s.times)
	if i == cap(s.times) {
		// Grow by a factor, as append does, but not beyond what a window and its slack need.
		capacity := max(i+1, min(4*i, c.Size+c.Slack))
		s.times = append(make([]int64, 0, capacity), s.times...)
	}
	if i == 0 || time >= s.times[i-1] {
		s.times = append(s.times, time)
		return i
	}
	i, _ = slices.BinarySearch(s.times, time)
	s.times = slices.Insert(s.times, i, time)
	return i
}

// spanAt returns the index of the span that holds a time, or -1.
func (s *Stream) spanAt(time int64) int {
	i := sort.Search(len(s.Spans), func(i int) bool { return s.Spans[i].Start > time }) - 1
	if i < 0 || time > s.Spans[i].End {
		return -1
	}
	return i
}

// CutBefore yields the whole windows that end before a time.
func (c *Cutter) CutBefore(s *Stream, time int64, yield func(Window)) { c.cut(s, 0, time, yield) }

// Flush yields all whole windows, drops the rest, and lets the stream start again.
func (c *Cutter) Flush(s *Stream, yield func(Window)) {
	c.CutBefore(s, math.MaxInt64, yield)
	c.Leftover += len(s.times) - s.used
	*s = Stream{Spans: s.Spans, requests: s.requests}
}

// cut yields each window that ends before a time, and has at least slack packets after it.
// Each packet in s.times[:done] is in a window, or is counted as Leftover.
func (c *Cutter) cut(s *Stream, slack int, before int64, yield func(Window)) {
	done := 0
	for len(s.times)-done >= c.Size+slack && s.times[done+c.Size-1] < before {
		w := Window{Times: s.times[done : done+c.Size]}
		if s.Spans != nil {
			w.Span = s.spanAt(w.Times[0])
		}
		if unusable := c.unusablePrefix(s, w); unusable > 0 {
			c.Leftover += max(0, unusable-s.used)
			s.used = max(0, s.used-unusable)
			done += unusable
			continue
		}
		if s.replies != nil {
			w.RoundTrips = c.collectRoundTrips(s.replies[done : done+c.Size])
		}
		yield(w)
		done += c.Size - c.Overlap
		s.used = c.Overlap
	}
	if done == 0 {
		return
	}

	s.lastCut = s.times[done-1]
	s.times = slices.Delete(s.times, 0, done)
	if s.replies != nil {
		s.replies = slices.Delete(s.replies, 0, done)
	}
}

// unusablePrefix returns how many of w's first packets can be in no window, because their span
// ends or a silence follows them. It returns 0 if w is a window.
func (c *Cutter) unusablePrefix(s *Stream, w Window) int {
	if s.Spans != nil {
		inSpan := sort.Search(c.Size, func(i int) bool { return s.spanAt(w.Times[i]) != w.Span })
		if inSpan < c.Size {
			return inSpan
		}
	}
	beforeSilence := c.afterSilence(w.Times)
	if beforeSilence > 0 {
		c.Silences++
	}
	return beforeSilence
}

// afterSilence returns the index of the packet after the last silence, or 0 if there is none.
func (c *Cutter) afterSilence(times []int64) int {
	c.gaps = c.gaps[:0]
	for i, t := range times[1:] {
		c.gaps = append(c.gaps, float64(t-times[i]))
	}
	silence := Silence * max(stats.Summarize(c.gaps).Median, minMedianGap)
	for i := len(times) - 1; i > 0; i-- {
		if float64(times[i]-times[i-1]) >= silence {
			return i
		}
	}
	return 0
}

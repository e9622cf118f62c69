// Package windows cuts one node's packets of one kind into windows, as they stream by.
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
	// finest is the least median gap from which a silence is reckoned, in nanoseconds. A clock
	// of microseconds gives a burst a median gap of 0.
	finest = 1000
	// jump is how far back a packet must lie to be taken for a step of the clock, or for
	// the start of an earlier file, and not for a straggler.
	jump = 1e9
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
	Counts
	// Silences counts the windows that one broke off.
	Silences int

	gaps       []float64
	roundTrips []int64
}

// Stream is a node's packets that are not yet in a window. The zero value is ready for use.
type Stream struct {
	// Spans, unless nil, confine the windows. They are in order, and at most touch.
	Spans []Span

	times   []int64 // in order
	replies []reply // beside times, for echo replies
	floor   int64   // the last time that has left times
	asked   *requests
}

// Pending returns how many packets wait for a window.
func (s *Stream) Pending() int { return len(s.times) }

// Memory returns the bytes that it holds for them.
func (s *Stream) Memory() int { return 8 * (cap(s.times) + cap(s.replies)) }

// Add takes a packet, and yields the windows that no straggler is expected to change.
// All packets of a stream must be of one kind.
func (c *Cutter) Add(s *Stream, p *capture.Packet, yield func(Window)) {
	if s.Spans != nil && s.span(p.Time) < 0 {
		c.Outside++
		return
	}
	if p.Time < s.floor {
		if p.Time >= s.floor-jump {
			c.Late++
			return
		}
		c.Jumps++
		c.Flush(s, yield)
	}
	if i := c.insert(s, p.Time); p.Kind == capture.EchoReply {
		s.replies = slices.Insert(s.replies, i, s.pair(p))
	}
	if len(s.times) >= c.Size+c.Slack {
		c.cut(s, c.Slack, math.MaxInt64, yield)
	}
}

// insert returns the index that the packet got.
func (c *Cutter) insert(s *Stream, time int64) int {
	i := len(s.times)
	if i == cap(s.times) { // as append does, but never beyond what is needed
		s.times = append(make([]int64, 0, max(i+1, min(4*i, c.Size+c.Slack))), s.times...)
	}
	if i == 0 || time >= s.times[i-1] {
		s.times = append(s.times, time)
		return i
	}
	i, _ = slices.BinarySearch(s.times, time)
	s.times = slices.Insert(s.times, i, time)
	return i
}

// span returns the index of the span that holds a time, or -1.
func (s *Stream) span(time int64) int {
	i := sort.Search(len(s.Spans), func(i int) bool { return s.Spans[i].Start > time }) - 1
	if i < 0 || time > s.Spans[i].End {
		return -1
	}
	return i
}

// CutBefore yields the whole windows that end before a time.
func (c *Cutter) CutBefore(s *Stream, time int64, yield func(Window)) { c.cut(s, 0, time, yield) }

// Flush yields all whole windows, drops the rest, and lets the stream start afresh.
func (c *Cutter) Flush(s *Stream, yield func(Window)) {
	c.CutBefore(s, math.MaxInt64, yield)
	c.Leftover += len(s.times)
	*s = Stream{Spans: s.Spans, asked: s.asked}
}

func (c *Cutter) cut(s *Stream, slack int, before int64, yield func(Window)) {
	done := 0
	for len(s.times)-done >= c.Size+slack && s.times[done+c.Size-1] < before {
		w := Window{Times: s.times[done : done+c.Size]}
		unusable := 0
		if s.Spans != nil {
			w.Span = s.span(w.Times[0])
			unusable = sort.Search(c.Size, func(i int) bool { return s.span(w.Times[i]) != w.Span }) % c.Size
		}
		if unusable == 0 {
			unusable = c.afterSilence(w.Times)
			if unusable > 0 {
				c.Silences++
			}
		}
		if unusable > 0 {
			c.Leftover += unusable
			done += unusable
			continue
		}
		if s.replies != nil {
			w.RoundTrips = c.collect(s.replies[done : done+c.Size])
		}
		yield(w)
		done += c.Size
	}
	if done == 0 {
		return
	}
	s.floor = s.times[done-1]
	s.times = slices.Delete(s.times, 0, done)
	if s.replies != nil {
		s.replies = slices.Delete(s.replies, 0, done)
	}
}

// afterSilence returns the index of the packet after the last silence, or 0 if there is none.
func (c *Cutter) afterSilence(times []int64) int {
	c.gaps = c.gaps[:0]
	for i, t := range times[1:] {
		c.gaps = append(c.gaps, float64(t-times[i]))
	}
	silence := Silence * max(stats.Summarize(c.gaps).Median, finest)
	for i := len(times) - 1; i > 0; i-- {
		if float64(times[i]-times[i-1]) >= silence {
			return i
		}
	}
	return 0
}

package windows_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/netcap/capture"
	"tracekit/netcap/internal/windows"
)

func cut(c *windows.Cutter, spans []windows.Span, times []int64) (got [][]int64) {
	s := windows.Stream{Spans: spans}
	yield := func(w windows.Window) { got = append(got, slices.Clone(w.Times)) }
	for _, time := range times {
		c.Add(&s, &capture.Packet{Time: time, Kind: capture.UDP}, yield)
	}
	c.Flush(&s, yield)
	return got
}

// The obvious way: split sorted times at silences and spans, and chop each run.
func TestAgainstSplittingAndChopping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := 2 * rapid.IntRange(3, 6).Draw(t, "half")
		var times []int64
		var spans []windows.Span
		var want [][]int64
		labelled := rapid.Bool().Draw(t, "labelled")
		now := int64(0)
		for _, length := range rapid.SliceOfN(rapid.IntRange(size/2, 4*size), 1, 6).Draw(t, "runs") {
			var run []int64
			for range length {
				now += rapid.Int64Range(1e6, 3e6).Draw(t, "gap")
				run = append(run, now)
			}
			times = append(times, run...)
			switch {
			case !labelled:
				now += 3e8
			case spans != nil && rapid.Bool().Draw(t, "unlabelled"):
				continue
			default:
				spans = append(spans, windows.Span{Start: run[0], End: now})
			}
			for ; len(run) >= size; run = run[size:] {
				want = append(want, run[:size])
			}
		}
		const slack = 4
		var shuffled []int64
		for part := range slices.Chunk(times, slack) {
			shuffled = append(shuffled, rapid.Permutation(part).Draw(t, "order")...)
		}
		c := &windows.Cutter{Size: size, Slack: slack}
		got := cut(c, spans, shuffled)
		if !slices.EqualFunc(got, want, slices.Equal) || len(got)*size+c.Outside+c.Leftover != len(times) {
			t.Fatalf("got %v and %+v, want %v", got, c.Counts, want)
		}
	})
}

func steps(from int64, n int) (times []int64) {
	for i := range int64(n) {
		times = append(times, from+i*1e6)
	}
	return times
}

func TestEdges(t *testing.T) {
	const ms = 1e6
	for name, c := range map[string]struct {
		times   []int64
		spans   []windows.Span
		windows int
		counts  windows.Counts
	}{
		"99 median gaps":  {times: append(steps(0, 4), steps(102*ms, 4)...), windows: 1},
		"100 median gaps": {times: append(steps(0, 4), steps(103*ms, 4)...), counts: windows.Counts{Leftover: 8}},
		"a straggler":     {times: append(steps(0, 16), 3*ms), windows: 2, counts: windows.Counts{Late: 1}},
		"an earlier file": {
			times:   append(steps(9000*ms, 17), steps(0, 16)...),
			windows: 4,
			counts:  windows.Counts{Leftover: 1, Jumps: 1},
		},
		"touching spans": {
			times:   steps(0, 16),
			spans:   []windows.Span{{Start: 0, End: 7 * ms}, {Start: 7 * ms, End: 14 * ms}},
			windows: 1,
			counts:  windows.Counts{Outside: 1, Leftover: 7},
		},
	} {
		cutter := &windows.Cutter{Size: 8, Slack: 2}
		if got := cut(cutter, c.spans, c.times); len(got) != c.windows || cutter.Counts != c.counts {
			t.Errorf("%s: got %v, %+v", name, got, cutter.Counts)
		}
	}
}

func TestRoundTrips(t *testing.T) {
	var s windows.Stream
	var got []int64
	c := &windows.Cutter{Size: 6, Slack: 2}
	yield := func(w windows.Window) { got = slices.Clone(w.RoundTrips) }
	reply := func(time int64, echo uint32, hasEcho bool) {
		c.Add(&s, &capture.Packet{Time: time, Kind: capture.EchoReply, Echo: echo, HasEcho: hasEcho}, yield)
	}
	s.Request(1000, 1)
	s.Request(2000, 2)
	reply(2020, 2, true)
	reply(1010, 1, true) // out of order
	reply(3030, 3, true)
	s.Request(3000, 3) // recorded after its reply
	s.Request(4000, 1<<16|4)
	reply(4040, 4, true) // to another pinger
	s.Request(5000, 0)
	reply(5050, 0, false) // cut off
	reply(6060, 2, true)  // a duplicate
	c.Flush(&s, yield)
	for i := range got {
		got[i] = max(got[i], -1)
	}
	if want := []int64{10, 20, 30, -1, -1, -1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOverlappingWindows(t *testing.T) {
	c := &windows.Cutter{Size: 4, Slack: 1, Overlap: 2}
	got := cut(c, nil, []int64{1, 2, 3, 4, 5, 6, 7, 1e8, 1e8 + 1, 1e8 + 2, 1e8 + 3})
	want := [][]int64{{1, 2, 3, 4}, {3, 4, 5, 6}, {1e8, 1e8 + 1, 1e8 + 2, 1e8 + 3}}
	if !slices.EqualFunc(got, want, slices.Equal) || c.Leftover != 1 {
		t.Errorf("got %v, with %d left over", got, c.Leftover)
	}
}

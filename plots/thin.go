package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	// column is the width within which the points of a line are merged: less than a
	// pixel at 300 dpi.
	column vg.Length = 0.2
	// straight is how far a vertex may lie from a line that then replaces it.
	straight vg.Length = 0.04
	// keptTail is how many points at the end of a series are never merged.
	keptTail = 1000
)

// thinLine returns the indexes of the points that shape a line. Of neighbours in
// one column they are the first, the lowest, the highest and the last.
func thinLine(points []vg.Point, frame vg.Rectangle) []int {
	columnOf := func(p vg.Point) float64 {
		return math.Floor(float64(max(frame.Min.X-1, min(frame.Max.X+1, p.X)) / column))
	}
	sameColumn := func(a, b vg.Point) bool { return !hasNaN(a) && !hasNaN(b) && columnOf(a) == columnOf(b) }

	var kept []int
	body := max(0, len(points)-keptTail)
	for first := 0; first < body; {
		low := first
		high := first
		last := first
		for last+1 < body && sameColumn(points[first], points[last+1]) {
			last++
			if points[last].Y < points[low].Y {
				low = last
			} else if points[last].Y > points[high].Y {
				high = last
			}
		}
		kept = append(kept, first, min(low, high), max(low, high), last)
		first = last + 1
	}
	for i := body; i < len(points); i++ {
		kept = append(kept, i)
	}
	return slices.Compact(kept)
}

// thinMarkers returns the indexes of the markers in the frame, without those that
// an earlier one in the same cell of a grid nearly hides.
func thinMarkers(points []vg.Point, frame vg.Rectangle, cell vg.Length) []int {
	var kept []int
	taken := map[[2]int32]bool{}
	for i, p := range points {
		if !contains(frame, p) {
			continue
		}
		key := [2]int32{int32(p.X / cell), int32(p.Y / cell)}
		if !taken[key] || i >= len(points)-keptTail {
			taken[key] = true
			kept = append(kept, i)
		}
	}
	return kept
}

func hasNaN(p vg.Point) bool { return math.IsNaN(float64(p.X + p.Y)) }

func contains(r vg.Rectangle, p vg.Point) bool {
	const tolerance = 1e-6
	return p.X >= r.Min.X-tolerance && p.X <= r.Max.X+tolerance && p.Y >= r.Min.Y-tolerance && p.Y <= r.Max.Y+tolerance
}

// simplify drops the vertices of a line that make no visible bend, after Douglas
// and Peucker. Long lines are halved first, which bounds the time.
func simplify(line []vg.Point) []vg.Point {
	last := len(line) - 1
	if last < 2 {
		return line
	}
	split := last / 2
	if last <= 512 {
		var furthest vg.Length
		for i, p := range line {
			if d := distance(p, line[0], line[last]); d > furthest {
				furthest = d
				split = i
			}
		}
		if furthest <= straight {
			return []vg.Point{line[0], line[last]}
		}
	}
	return slices.Concat(simplify(line[:split+1]), simplify(line[split:])[1:])
}

// distance returns how far p is from the segment between a and b.
func distance(p, a, b vg.Point) vg.Length {
	along, off := b.Sub(a), p.Sub(a)
	if length := along.Dot(along); length > 0 {
		off = off.Sub(along.Scale(max(0, min(1, off.Dot(along)/length))))
	}
	return vg.Length(math.Sqrt(float64(off.Dot(off))))
}

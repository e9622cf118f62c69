package site

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The ranges cross the borders of words, which the machines of most other tests do not reach.
func TestNodeSetsEqualListsOfFlags(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := rapid.SampledFrom([]int{64, 128, 200}).Draw(t, "nodes")
		drawRange := func() (first, end int) {
			first = rapid.IntRange(0, nodes-1).Draw(t, "first")
			return first, nodes - rapid.IntRange(0, nodes-first).Draw(t, "left out")
		}
		set := newNodeSet(nodes)
		flags := make([]bool, nodes)
		for _, add := range rapid.SliceOf(rapid.Bool()).Draw(t, "changes") {
			first, end := drawRange()
			copy(flags[first:], slices.Repeat([]bool{add}, end-first))
			if add {
				set.addRange(first, end)
			} else {
				set.removeRange(first, end)
			}
		}

		first, end := drawRange()
		want := len(slices.DeleteFunc(slices.Clone(flags[first:end]), func(has bool) bool { return !has }))
		counter := make(nodeCounter, len(set)+1)
		counter.load(set)
		if set.countRange(first, end) != want || counter.countRange(first, end) != want {
			t.Fatalf("got %d and %d nodes, want %d", set.countRange(first, end), counter.countRange(first, end), want)
		}
		wantEnd := first + slices.Index(append(flags[first:end:end], false), false)
		if got := set.endOfShared(set, first, end); got != wantEnd {
			t.Fatalf("the row ends at %d, want %d", got, wantEnd)
		}
	})
}

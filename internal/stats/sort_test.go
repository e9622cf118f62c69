package stats_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracekit/internal/stats"
)

func TestSortByKeyEqualsAStableSort(t *testing.T) {
	type item struct {
		key   int64
		place int
	}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		unusedBits := rapid.IntRange(0, 63).Draw(t, "unused bits")
		items := make([]item, random.IntN(1000))
		for i := range items {
			items[i] = item{key: int64(random.Uint64()) >> unusedBits, place: i}
		}
		want := slices.SortedStableFunc(slices.Values(items), func(a, b item) int { return cmp.Compare(a.key, b.key) })

		stats.SortByKey(items, func(i item) int64 { return i.key })
		if !slices.Equal(items, want) {
			t.Fatalf("got %v", items)
		}
	})
}

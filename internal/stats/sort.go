package stats

import (
	"cmp"
	"math/bits"
	"slices"
)

// SortByKey sorts items by a whole number, and keeps equal ones in their order. It is a radix sort,
// so its time grows only with the number of items. It needs room for a copy of them.
func SortByKey[T any, Key ~int64](items []T, key func(T) Key) {
	const (
		digitBits = 11
		digitMask = 1<<digitBits - 1
		few       = 256 // below which the counting costs more than comparing
	)
	byKey := func(a, b T) int { return cmp.Compare(key(a), key(b)) }
	if len(items) < few || slices.IsSortedFunc(items, byKey) {
		slices.SortStableFunc(items, byKey)
		return
	}
	least, most := key(items[0]), key(items[0])
	for _, item := range items {
		k := key(item)
		least = min(least, k)
		most = max(most, k)
	}

	from, to := items, make([]T, len(items))
	for shift := 0; shift < bits.Len64(uint64(most-least)); shift += digitBits {
		var starts [digitMask + 1]int
		for _, item := range from {
			starts[uint64(key(item)-least)>>shift&digitMask]++
		}
		sum := 0
		for digit, count := range starts {
			starts[digit] = sum
			sum += count
		}
		for _, item := range from {
			digit := uint64(key(item)-least) >> shift & digitMask
			to[starts[digit]] = item
			starts[digit]++
		}
		from, to = to, from
	}
	copy(items, from)
}

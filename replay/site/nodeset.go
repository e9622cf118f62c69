package site

import (
	"iter"
	"math/bits"
)

// nodeSet has a bit for each node of the machine. Sets that are combined have the same length.
type nodeSet []uint64

func newNodeSet(nodes int) nodeSet { return make(nodeSet, (nodes+63)/64) }

func (s nodeSet) has(node int) bool { return s[node>>6]>>(node&63)&1 == 1 }
func (s nodeSet) add(node int)      { s[node>>6] |= 1 << (node & 63) }
func (s nodeSet) remove(node int)   { s[node>>6] &^= 1 << (node & 63) }

// addRange adds the nodes from first, and below end.
func (s nodeSet) addRange(first, end int) {
	for node := first; node < end; node++ {
		s.add(node)
	}
}

func (s nodeSet) addAll(other nodeSet) {
	for i, word := range other {
		s[i] |= word
	}
}

func (s nodeSet) removeAll(other nodeSet) {
	for i, word := range other {
		s[i] &^= word
	}
}

func (s nodeSet) keepOnly(other nodeSet) {
	for i, word := range other {
		s[i] &= word
	}
}

func (s nodeSet) meets(other nodeSet) bool {
	for i, word := range other {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}

func (s nodeSet) count() int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// countRange counts the nodes from first, and below end.
func (s nodeSet) countRange(first, end int) int {
	count := 0
	for first < end {
		taken := min(64-first&63, end-first)
		count += bits.OnesCount64(s[first>>6] >> (first & 63) << (64 - taken))
		first += taken
	}
	return count
}

// all yields the nodes in the order of the node table.
func (s nodeSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

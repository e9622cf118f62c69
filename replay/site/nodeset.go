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

// mask returns the bits, within the word of first, of the nodes from first and below end. It also
// returns the first node of the next word.
func mask(first, end int) (word uint64, next int) {
	next = (first | 63) + 1
	word = ^uint64(0) << (first & 63)
	if end < next {
		word &= 1<<(end&63) - 1
	}
	return word, next
}

// addRange adds the nodes from first, and below end. The other ranges are meant likewise.
func (s nodeSet) addRange(first, end int) {
	for first < end {
		word, next := mask(first, end)
		s[first>>6] |= word
		first = next
	}
}

func (s nodeSet) removeRange(first, end int) {
	for first < end {
		word, next := mask(first, end)
		s[first>>6] &^= word
		first = next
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

func (s nodeSet) countRange(first, end int) int { return s.countShared(s, first, end) }

// countShared counts the nodes of a range that are in both sets.
func (s nodeSet) countShared(other nodeSet, first, end int) int {
	count := 0
	for first < end {
		word, next := mask(first, end)
		count += bits.OnesCount64(s[first>>6] & other[first>>6] & word)
		first = next
	}
	return count
}

// nextShared returns the first node, from the given one on, that is in both sets, or −1.
func (s nodeSet) nextShared(other nodeSet, from int) int {
	skipped := from & 63
	for i := from >> 6; i < len(s); i++ {
		if word := (s[i] & other[i]) >> skipped; word != 0 {
			return i<<6 + skipped + bits.TrailingZeros64(word)
		}
		skipped = 0
	}
	return -1
}

// endOfShared returns the first node of a range that is not in both sets, or the range's end.
func (s nodeSet) endOfShared(other nodeSet, first, end int) int {
	for first < end {
		word, next := mask(first, end)
		if lacking := word &^ (s[first>>6] & other[first>>6]); lacking != 0 {
			return first&^63 + bits.TrailingZeros64(lacking)
		}
		first = next
	}
	return end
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

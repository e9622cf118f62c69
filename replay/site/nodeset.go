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

// fromBit has the bits of a word from that of the node on, and upToBit those up to it and with it.
func fromBit(node int) uint64 { return ^uint64(0) << (node & 63) }
func upToBit(node int) uint64 { return ^uint64(0) >> (63 - node&63) }

// addRange adds the nodes from first, and below end. The other ranges are meant likewise.
func (s nodeSet) addRange(first, end int) {
	if first >= end {
		return
	}
	i := first >> 6
	word := fromBit(first)
	for ; i < (end-1)>>6; i++ {
		s[i] |= word
		word = ^uint64(0)
	}
	s[i] |= word & upToBit(end-1)
}

func (s nodeSet) removeRange(first, end int) {
	if first >= end {
		return
	}
	i := first >> 6
	word := fromBit(first)
	for ; i < (end-1)>>6; i++ {
		s[i] &^= word
		word = ^uint64(0)
	}
	s[i] &^= word & upToBit(end-1)
}

func (s nodeSet) addAll(other nodeSet) {
	s = s[:len(other)] // spares the loop its bounds checks, here and below
	for i, word := range other {
		s[i] |= word
	}
}

func (s nodeSet) removeAll(other nodeSet) {
	s = s[:len(other)]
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
	s = s[:len(other)]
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
	if first >= end {
		return 0
	}
	s = s[first>>6 : (end-1)>>6+1]
	other = other[first>>6:][:len(s)]
	count := 0
	for i, word := range s {
		count += bits.OnesCount64(word & other[i])
	}
	last := len(s) - 1
	count -= bits.OnesCount64(s[0] & other[0] &^ fromBit(first))
	return count - bits.OnesCount64(s[last]&other[last]&^upToBit(end-1))
}

// endOfShared returns the first node of a range that is not in both sets, or the range's end.
func (s nodeSet) endOfShared(other nodeSet, first, end int) int {
	i := first >> 6
	lacking := fromBit(first) &^ (s[i] & other[i])
	for lacking == 0 && i < (end-1)>>6 {
		i++
		lacking = ^(s[i] & other[i])
	}
	return min(i<<6+bits.TrailingZeros64(lacking), end)
}

// nodeCounter counts the nodes of a set in any range, at a constant cost. It has an entry for each
// word of the set, and one beyond.
type nodeCounter []countedWord

type countedWord struct {
	word   uint64
	before int // the nodes in the earlier words
}

func (c nodeCounter) load(s nodeSet) {
	before := 0
	for i, word := range s {
		c[i] = countedWord{word: word, before: before}
		before += bits.OnesCount64(word)
	}
	c[len(s)].before = before
}

func (c nodeCounter) countRange(first, end int) int { return c.below(end) - c.below(first) }

func (c nodeCounter) below(node int) int {
	return c[node>>6].before + bits.OnesCount64(c[node>>6].word&^fromBit(node))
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

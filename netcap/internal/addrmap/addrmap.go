// Package addrmap keeps a value for each IP address, in bounded memory.
package addrmap

import (
	"encoding/binary"
	"iter"
	"net/netip"
	"slices"
)

// Map holds values for a limited number of addresses. When it is full, it forgets the
// half with the lowest weights. So a million addresses that are seen once push out no steady
// sender, and keep no new one out. Forgetting costs one sort for every limit/2 new addresses.
type Map[T any] struct {
	limit  int
	weight func(*T) int
	forget func(netip.Addr, *T)

	values  map[netip.Addr]*T
	entries []entry[T] // oldest first
	// cache is tried first, because a look-up in values costs as much as decoding a packet.
	// Each slot is empty, or has what values has for its address.
	// A cluster's addresses differ in their last bits, so those are the index.
	cache [cacheSize]entry[T]
}

const cacheSize = 1 << 14

type entry[T any] struct {
	address netip.Addr
	value   *T
}

// New returns a Map for up to limit addresses, which calls forget for each that it drops.
func New[T any](limit int, weight func(*T) int, forget func(netip.Addr, *T)) *Map[T] {
	return &Map[T]{limit: limit, weight: weight, forget: forget, values: map[netip.Addr]*T{}}
}

// cacheIndex takes the bytes of an address. [netip.Addr.AsSlice] gives those without allocating,
// and without the copy with which As16 stalls the processor.
func cacheIndex(address []byte) int {
	if len(address) < 2 {
		return 0
	}
	return int(binary.BigEndian.Uint16(address[len(address)-2:])) % cacheSize
}

// Find returns the value of an address, or nil.
func (m *Map[T]) Find(a netip.Addr) *T {
	slot := &m.cache[cacheIndex(a.AsSlice())]
	if slot.address != a {
		*slot = entry[T]{address: a, value: m.values[a]}
	}
	return slot.value
}

// Add gives a zero value to an address that has none.
func (m *Map[T]) Add(a netip.Addr) *T {
	if len(m.entries) >= m.limit {
		m.halve()
	}
	value := new(T)
	m.values[a] = value
	m.cache[cacheIndex(a.AsSlice())] = entry[T]{address: a, value: value}
	m.entries = append(m.entries, entry[T]{address: a, value: value})
	return value
}

// halve forgets the half with the lowest weights. Among equal weights, the oldest go first.
func (m *Map[T]) halve() {
	weights := make([]int, len(m.entries))
	for i, e := range m.entries {
		weights[i] = m.weight(e.value)
	}
	slices.Sort(weights)
	toForget := (len(weights) + 1) / 2
	median := weights[toForget-1]
	belowMedian, _ := slices.BinarySearch(weights, median)
	ties := toForget - belowMedian // how many of those with the median weight must go

	m.DeleteFunc(func(a netip.Addr, value *T) bool {
		weight := m.weight(value)
		if weight > median || weight == median && ties == 0 {
			return false
		}
		if weight == median {
			ties--
		}
		m.forget(a, value)
		return true
	})
}

// DeleteFunc removes the addresses for which del is true.
func (m *Map[T]) DeleteFunc(del func(netip.Addr, *T) bool) {
	m.entries = slices.DeleteFunc(m.entries, func(e entry[T]) bool {
		if !del(e.address, e.value) {
			return false
		}
		delete(m.values, e.address)
		m.cache[cacheIndex(e.address.AsSlice())] = entry[T]{}
		return true
	})
}

// Len returns the number of addresses.
func (m *Map[T]) Len() int { return len(m.entries) }

// All yields the addresses with their values, in the order in which they were added.
func (m *Map[T]) All() iter.Seq2[netip.Addr, *T] {
	return func(yield func(netip.Addr, *T) bool) {
		for _, e := range m.entries {
			if !yield(e.address, e.value) {
				return
			}
		}
	}
}

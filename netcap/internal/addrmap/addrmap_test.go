package addrmap_test

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"

	"tracekit/netcap/internal/addrmap"
)

func TestAgainstAPlainMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 12).Draw(t, "limit")
		want := map[netip.Addr]int{}
		heaviestForgotten := 0
		m := addrmap.New(limit, func(n *int) int { return *n }, func(a netip.Addr, n *int) {
			delete(want, a)
			heaviestForgotten = max(heaviestForgotten, *n)
		})
		// Many of these end alike.
		addresses := rapid.Custom(func(t *rapid.T) netip.Addr {
			b := [16]byte{12: rapid.ByteRange(0, 3).Draw(t, "network"), 15: rapid.ByteRange(0, 2).Draw(t, "host")}
			if rapid.Bool().Draw(t, "IPv4") {
				return netip.AddrFrom4([4]byte(b[12:]))
			}
			return netip.AddrFrom16(b)
		})
		for _, a := range rapid.SliceOfN(addresses, 50, 200).Draw(t, "addresses") {
			n := m.Find(a)
			heaviestForgotten = 0
			if n == nil {
				n = m.Add(a)
			}
			*n++
			want[a]++
			seen := 0
			for other, n := range m.All() {
				seen++
				if *n != want[other] || other != a && *n < heaviestForgotten {
					t.Fatalf("%s has %d, want %d; one with %d was forgotten", other, *n, want[other], heaviestForgotten)
				}
			}
			if seen != len(want) || seen > limit {
				t.Fatalf("it holds %d, want %d, limit %d", seen, len(want), limit)
			}
		}
	})
}

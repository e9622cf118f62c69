package netcap

import (
	"cmp"
	"net/netip"
	"slices"

	"tracekit/netcap/capture"
	"tracekit/netcap/internal/addrmap"
)

const maxSources = 100_000

// Source is an address that sent packets.
type Source struct {
	Address netip.Addr
	Packets int
	// First and Last are the earliest and the latest time.
	First, Last int64

	kinds [capture.EchoReply + 1]int
}

// Count returns how many of the packets are of a kind of traffic.
func (s *Source) Count(t Traffic) int {
	if t.Kind() == capture.Other {
		return 0
	}
	return s.kinds[t.Kind()]
}

func (s *Source) add(p *capture.Packet) {
	if s.Packets == 0 {
		s.First = p.Time
	}
	s.Packets++
	s.kinds[p.Kind]++
	s.First = min(s.First, p.Time)
	s.Last = max(s.Last, p.Time)
}

// Sources lists who sent the packets of a capture, those with the most first.
//
// It keeps 100,000 addresses. Beyond that it forgets those with the fewest packets, and
// returns how many packets they had. An address that returns is then counted from there on.
func Sources(r *capture.Reader) (sources []Source, unlisted int, err error) {
	weight := func(s *Source) int { return s.Packets }
	forget := func(_ netip.Addr, s *Source) { unlisted += s.Packets }
	seen := addrmap.New(maxSources, weight, forget)
	for r.Scan() {
		p := r.Packet()
		s := seen.Find(p.Source)
		if s == nil {
			s = seen.Add(p.Source)
			s.Address = p.Source
		}
		s.add(p)
	}
	if err := r.Err(); err != nil {
		return nil, 0, err
	}

	for _, s := range seen.All() {
		sources = append(sources, *s)
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.Packets, a.Packets), a.Address.Compare(b.Address))
	})
	return sources, unlisted, nil
}

package windows

import (
	"math"

	"tracekit/netcap/capture"
)

// reply is what is kept of an echo reply, beside its time.
type reply struct {
	echo      uint32
	roundTrip int32 // nanoseconds, or one of these:
}

const (
	unanswered = -1 // its request has not been seen
	anonymous  = -2 // it cannot be paired
)

// requests holds the latest echo requests to a node, by their sequence number.
type requests [64]struct {
	time  int64
	echo  uint32
	valid bool
}

// lookBack is among how many replies a request looks for one that was recorded before it.
const lookBack = 16

// Request notes an echo request to the node.
func (s *Stream) Request(time int64, echo uint32) {
	for i := max(0, len(s.replies)-lookBack); i < len(s.replies); i++ {
		if r := &s.replies[i]; r.echo == echo && r.roundTrip == unanswered {
			r.roundTrip = roundTrip(time, s.times[i])
			if r.roundTrip != unanswered {
				return
			}
		}
	}
	if s.asked == nil {
		s.asked = new(requests)
	}
	slot := &s.asked[int(echo&0xffff)%len(s.asked)]
	slot.time = time
	slot.echo = echo
	slot.valid = true
}

// pair finds the request of an echo reply.
func (s *Stream) pair(p *capture.Packet) reply {
	r := reply{echo: p.Echo, roundTrip: unanswered}
	if !p.HasEcho {
		r.roundTrip = anonymous
	} else if s.asked != nil {
		if slot := &s.asked[int(p.Echo&0xffff)%len(s.asked)]; slot.valid && slot.echo == p.Echo {
			r.roundTrip = roundTrip(slot.time, p.Time)
			slot.valid = false
		}
	}
	return r
}

func roundTrip(request, reply int64) int32 {
	if reply < request || reply-request > math.MaxInt32 {
		return unanswered
	}
	return int32(reply - request)
}

func (c *Cutter) collect(replies []reply) []int64 {
	c.roundTrips = c.roundTrips[:0]
	for _, r := range replies {
		c.roundTrips = append(c.roundTrips, int64(r.roundTrip))
	}
	return c.roundTrips
}

// IsRequest reports whether p is an echo request that a reply can be paired with.
func IsRequest(p *capture.Packet) bool {
	return p.Kind == capture.EchoRequest && p.HasEcho && p.Destination.IsValid()
}

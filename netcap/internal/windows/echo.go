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
	noRequest = -1 // its request has not been seen
	noEchoID  = -2 // its identifier and sequence number were not captured
)

// request is an echo request that waits for its reply.
type request struct {
	time    int64
	echo    uint32
	pending bool
}

// requestRing holds the latest echo requests to a node. Request 65 takes the slot of request 1,
// so a reply must come within 64 pings to get a round trip.
type requestRing [64]request

func (ring *requestRing) slot(echo uint32) *request {
	sequence := int(echo & 0xffff)
	return &ring[sequence%len(ring)]
}

// lookBack is how many of the latest replies are searched for a request's reply. A capture with
// several queues can record a reply before its request.
const lookBack = 16

// Request notes an echo request to the node.
func (s *Stream) Request(time int64, echo uint32) {
	for i := max(0, len(s.replies)-lookBack); i < len(s.replies); i++ {
		r := &s.replies[i]
		if r.echo != echo || r.roundTrip != noRequest {
			continue
		}
		r.roundTrip = roundTrip(time, s.times[i])
		if r.roundTrip != noRequest {
			return
		}
	}

	if s.requests == nil {
		s.requests = new(requestRing)
	}
	*s.requests.slot(echo) = request{time: time, echo: echo, pending: true}
}

// pair finds the request of an echo reply. Each request pairs with one reply at most.
func (s *Stream) pair(p *capture.Packet) reply {
	if !p.HasEcho {
		return reply{echo: p.Echo, roundTrip: noEchoID}
	}
	r := reply{echo: p.Echo, roundTrip: noRequest}
	if s.requests == nil {
		return r
	}
	slot := s.requests.slot(p.Echo)
	if slot.pending && slot.echo == p.Echo {
		r.roundTrip = roundTrip(slot.time, p.Time)
		slot.pending = false
	}
	return r
}

// roundTrip gives noRequest for a reply that comes before the request, or over 2.1 s after it.
func roundTrip(request, reply int64) int32 {
	if reply < request || reply-request > math.MaxInt32 {
		return noRequest
	}
	return int32(reply - request)
}

func (c *Cutter) collectRoundTrips(replies []reply) []int64 {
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

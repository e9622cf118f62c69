package capture

import (
	"errors"
	"slices"
	"time"
)

var errDown = errors.New("the interface is down")

const anyInterface = "any"

// pollTimeout is how long Next waits for a packet.
const pollTimeout = 100 * time.Millisecond

// Live captures from a network interface, with the kernel's timestamps. It needs Linux, and the
// capability CAP_NET_RAW. It is for one goroutine. Only [OpenLive] makes a usable one.
type Live struct {
	name       string
	socket     *socket // nil while the interface is down
	duplicates duplicates
	packet     Packet
	counts     Counts

	lastCheck int64  // when the kernel was last asked for its count of drops
	losses    []loss // oldest first
}

// loss is a span of time in which packets were lost.
type loss struct{ from, to int64 }

// OpenLive starts to capture all that an interface sees, in promiscuous mode. On loopback,
// which shows each packet going out and coming in, it keeps one of the two.
//
// The name "any" stands for all interfaces, none of which is then made promiscuous. A packet
// that passes several of them is given once.
func OpenLive(name string) (*Live, error) {
	l := &Live{name: name, lastCheck: time.Now().UnixNano()}
	var err error
	l.socket, err = openSocket(name)
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Next returns the next packet, which the following call overwrites. It returns nil for a frame
// with no IP packet, and if none comes within a tenth of a second. An error says that the interface
// is down or gone; later calls open it again when it is back.
func (l *Live) Next() (*Packet, error) {
	if l.socket == nil {
		time.Sleep(pollTimeout)
		var err error
		l.socket, err = openSocket(l.name)
		l.recordLoss()
		if err != nil {
			return nil, errors.Join(errDown, err)
		}
	}

	// Lost must know of every drop before this packet. So the kernel is asked again for a packet
	// that is newer than the last check: about once for each block of the ring.
	frame, at, err := l.socket.read()
	clockWentBack := at < l.lastCheck-int64(time.Minute)
	if frame == nil || at > l.lastCheck || clockWentBack {
		l.checkDrops()
	}
	if err != nil {
		l.closeSocket()
		return nil, errDown
	}
	if frame == nil {
		return nil, nil
	}

	l.counts.Records++
	l.packet.Time = at
	if !l.counts.add(l.decode(frame)) {
		return nil, nil
	}
	return &l.packet, nil
}

func (l *Live) decode(frame []byte) outcome {
	if l.name == anyInterface {
		return l.duplicates.decode(&l.packet, l.socket.link, frame, l.socket.lastInterface)
	}
	return l.packet.decode(l.socket.link, frame)
}

func (l *Live) checkDrops() {
	now := time.Now().UnixNano()
	drops := l.socket.drops()
	if drops <= 0 {
		l.lastCheck = now
		return
	}
	l.counts.Dropped += drops
	l.recordLoss()
}

// recordLoss notes that packets were lost since the last check. If the list is full, its two
// oldest spans become one. So Lost may report too much, but never too little.
func (l *Live) recordLoss() {
	const maxLosses = 256
	latest := loss{from: l.lastCheck, to: time.Now().UnixNano()}
	l.lastCheck = latest.to
	if n := len(l.losses); n > 0 && l.losses[n-1].to == latest.from {
		l.losses[n-1].to = latest.to
		return
	}

	l.losses = append(l.losses, latest)
	if len(l.losses) > maxLosses {
		l.losses[1].from = l.losses[0].from
		l.losses = slices.Delete(l.losses, 0, 1)
	}
}

// Lost reports whether packets may have been lost between two times, because the kernel dropped
// them or the interface was down. It knows up to the time of the latest packet.
func (l *Live) Lost(from, to int64) bool {
	return slices.ContainsFunc(l.losses, func(span loss) bool { return span.from <= to && span.to >= from })
}

// Counts says what became of the frames so far.
func (l *Live) Counts() Counts { return l.counts }

// Close ends the capture.
func (l *Live) Close() error {
	l.closeSocket()
	return nil
}

func (l *Live) closeSocket() {
	if l.socket != nil {
		l.socket.close()
		l.socket = nil
	}
}

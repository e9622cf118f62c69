package capture

import (
	"errors"
	"slices"
	"time"
)

var errDown = errors.New("the interface is down")

// livePatience is how long Next waits for a packet.
const livePatience = 100 * time.Millisecond

// Live captures from a network interface, with the kernel's timestamps. It needs Linux, and the
// capability CAP_NET_RAW. It is for one goroutine. Only [OpenLive] makes a usable one.
type Live struct {
	name   string
	socket *socket // nil while the interface is down
	packet Packet
	counts Counts

	checked int64      // when the kernel was last asked for its count of drops
	losses  [][2]int64 // the latest times between which packets were lost
}

// OpenLive starts to capture all that an interface sees, in promiscuous mode. On loopback,
// which shows each packet going out and coming in, it keeps one of the two.
func OpenLive(name string) (*Live, error) {
	l := &Live{name: name, checked: time.Now().UnixNano()}
	var err error
	l.socket, err = openSocket(name)
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Next returns the next packet, which the following call overwrites. It returns nil for a frame
// with no IP packet, and if none comes within a tenth of a second. An error says that the interface
// is down or gone; later calls take it up again when it returns.
func (l *Live) Next() (*Packet, error) {
	if l.socket == nil {
		time.Sleep(livePatience)
		var err error
		l.socket, err = openSocket(l.name)
		l.lose()
		if err != nil {
			return nil, errors.Join(errDown, err)
		}
	}
	frame, at, err := l.socket.read()
	// Asking now ensures that Lost knows of every drop before this packet.
	if at > l.checked || frame == nil || at < l.checked-int64(time.Minute) {
		now := time.Now().UnixNano()
		if drops := l.socket.drops(); drops > 0 {
			l.counts.Dropped += drops
			l.lose()
		} else {
			l.checked = now
		}
	}
	if err != nil {
		l.release()
		return nil, errDown
	}
	if frame == nil {
		return nil, nil
	}
	l.counts.Records++
	l.packet.Time = at
	if !l.counts.note(l.packet.decode(l.socket.link, frame)) {
		return nil, nil
	}
	return &l.packet, nil
}

// lose notes that packets were lost since the last check.
func (l *Live) lose() {
	const most = 256
	from := l.checked
	l.checked = time.Now().UnixNano()
	if n := len(l.losses); n > 0 && l.losses[n-1][1] == from {
		l.losses[n-1][1] = l.checked
		return
	}
	l.losses = append(l.losses, [2]int64{from, l.checked})
	if len(l.losses) > most {
		l.losses[1][0] = l.losses[0][0] // the two oldest become one
		l.losses = slices.Delete(l.losses, 0, 1)
	}
}

// Lost reports whether packets may have been lost between two times, because the kernel dropped
// them or the interface was down. It knows up to the time of the latest packet.
func (l *Live) Lost(from, to int64) bool {
	return slices.ContainsFunc(l.losses, func(loss [2]int64) bool { return loss[0] <= to && loss[1] >= from })
}

// Counts says what became of the frames so far.
func (l *Live) Counts() Counts { return l.counts }

// Close ends the capture.
func (l *Live) Close() error {
	l.release()
	return nil
}

func (l *Live) release() {
	if l.socket != nil {
		l.socket.close()
		l.socket = nil
	}
}

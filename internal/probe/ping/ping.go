// Package ping sends echo requests at a fixed interval. It reads no replies: a capture does that.
package ping

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"os"
	"time"

	"tracekit/internal/probe/sleep"
)

// CheckAddress refuses an address that is not one machine's. A subnet's broadcast address looks
// like any other, and is refused by [Dial].
func CheckAddress(a netip.Addr) error {
	broadcast := netip.AddrFrom4([4]byte{255, 255, 255, 255})
	if !a.IsValid() || a.IsUnspecified() || a.IsMulticast() || a == broadcast {
		return errors.New("it is not the address of one node")
	}
	return nil
}

// Target is a node, with a socket that reaches only it.
type Target struct {
	Address netip.Addr
	Socket  io.Writer
}

// Pinger keeps its schedule and its sequence numbers from one round to the next.
type Pinger struct {
	Interval time.Duration

	due      time.Time
	sequence uint16
}

// Round pings each target count times, and calls sent with the outcome of each ping.
//
// The targets are spread evenly over the interval, so that none waits for another: two targets
// at 2 ms are pinged at 0, 1, 2, 3 ms and so on. After a delay it does not catch up, so its rate
// is never exceeded.
func (p *Pinger) Round(ctx context.Context, targets []Target, count int, sent func(error)) error {
	id := uint16(os.Getpid())
	for range count {
		p.sequence++
		if now := time.Now(); now.Sub(p.due) > p.Interval/2 {
			p.due = now
		}
		for i, t := range targets {
			offset := p.Interval * time.Duration(i) / time.Duration(len(targets))
			if err := sleep.Until(ctx, p.due.Add(offset)); err != nil {
				return err
			}
			_, err := t.Socket.Write(echoRequest(t.Address, id, p.sequence))
			sent(err)
		}
		p.due = p.due.Add(p.Interval)
	}
	return nil
}

// echoRequest returns a message of ping's usual size, whose payload is zeros.
func echoRequest(to netip.Addr, id, sequence uint16) []byte {
	const typeV4, typeV6 = 8, 128
	message := make([]byte, 64)
	binary.BigEndian.PutUint16(message[4:], id)
	binary.BigEndian.PutUint16(message[6:], sequence)
	if !to.Is4() {
		message[0] = typeV6 // the kernel fills in the checksum
		return message
	}

	// The checksum is the complement of the ones' complement sum of all 16-bit words. Only three are not 0.
	message[0] = typeV4
	sum := typeV4<<8 + uint32(id) + uint32(sequence)
	folded := uint16((sum-1)%0xffff + 1)
	binary.BigEndian.PutUint16(message[2:], ^folded)
	return message
}

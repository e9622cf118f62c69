// Package ping sends echo requests at a steady pace. It reads no replies: a capture does that.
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
	if !a.IsValid() || a.IsUnspecified() || a.IsMulticast() || a == netip.AddrFrom4([4]byte{255, 255, 255, 255}) {
		return errors.New("it is not the address of one node")
	}
	return nil
}

// Target is a node, with a socket that reaches only it.
type Target struct {
	Address netip.Addr
	Socket  io.Writer
}

// Pinger keeps its pace and its sequence numbers from one round to the next.
type Pinger struct {
	Interval time.Duration

	due      time.Time
	sequence uint16
}

// Round pings each target count times, and calls sent with the outcome of each. The targets take
// turns that are spread over the interval, so that none waits for another. After a delay it
// does not catch up, so its rate is never exceeded.
func (p *Pinger) Round(ctx context.Context, targets []Target, count int, sent func(error)) error {
	for range count {
		p.sequence++
		if now := time.Now(); now.Sub(p.due) > p.Interval/2 {
			p.due = now
		}
		for i, t := range targets {
			if err := sleep.Until(ctx, p.due.Add(p.Interval*time.Duration(i)/time.Duration(len(targets)))); err != nil {
				return err
			}
			_, err := t.Socket.Write(request(t.Address, uint16(os.Getpid()), p.sequence))
			sent(err)
		}
		p.due = p.due.Add(p.Interval)
	}
	return nil
}

// request returns an echo request of ping's usual size. Its payload is zeros, which add nothing
// to the checksum. For IPv6 the kernel fills that in.
func request(to netip.Addr, id, sequence uint16) []byte {
	b := make([]byte, 64)
	binary.BigEndian.PutUint32(b[4:], uint32(id)<<16|uint32(sequence))
	b[0] = 128
	if to.Is4() {
		b[0] = 8
		sum := 8<<8 + uint32(id) + uint32(sequence)
		binary.BigEndian.PutUint16(b[2:], ^uint16((sum-1)%0xffff+1))
	}
	return b
}

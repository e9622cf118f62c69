package loadsteps

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// patience is how long a TCP peer may take to accept, or to make room.
const patience = 10 * time.Second

// Sender sends small packets to one address.
type Sender struct {
	// From is the address that they leave from.
	From netip.Addr
	conn net.Conn
	udp  *net.UDPConn
	to   netip.AddrPort
}

// Dial returns a Sender for the network "udp" or "tcp".
func Dial(ctx context.Context, network, to string) (*Sender, error) {
	conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, network, to)
	if err != nil {
		if network == "tcp" {
			err = fmt.Errorf(
				"%w; something must listen there and discard what comes, such as: nc -lk PORT >/dev/null",
				err,
			)
		}
		return nil, err
	}
	from, _ := netip.ParseAddrPort(conn.LocalAddr().String()) // a socket's addresses always parse
	s := &Sender{From: from.Addr().WithZone(""), conn: conn}
	if network == "udp" {
		// A connected socket loses a packet each time that the peer says its port is closed.
		s.to, _ = netip.ParseAddrPort(conn.RemoteAddr().String())
		s.Close()
		s.udp, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(from.Addr(), 0)))
		if err != nil {
			return nil, err
		}
		s.conn = s.udp
	}
	return s, nil
}

// Send sends one packet. Go turns Nagle's algorithm off, so that holds for TCP too.
func (s *Sender) Send() error {
	var payload [16]byte
	if s.udp != nil {
		_, err := s.udp.WriteToUDPAddrPort(payload[:], s.to)
		return err
	}
	if err := s.conn.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	_, err := s.conn.Write(payload[:])
	return err
}

// Close releases the socket.
func (s *Sender) Close() { _ = s.conn.Close() } // what was unsent no longer matters

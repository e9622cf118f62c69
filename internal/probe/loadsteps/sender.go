package loadsteps

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"
)

// tcpTimeout is how long a TCP peer may take to accept the connection, or to accept more data.
const tcpTimeout = 10 * time.Second

// sender sends small packets to one address.
type sender struct {
	from netip.Addr
	conn net.Conn
	udp  *net.UDPConn   // conn again, or nil for TCP
	to   netip.AddrPort // for UDP
}

// dial returns a sender for the network "udp" or "tcp".
func dial(ctx context.Context, network, to string) (*sender, error) {
	dialer := net.Dialer{Timeout: tcpTimeout}
	conn, err := dialer.DialContext(ctx, network, to)
	if err != nil && network == "tcp" {
		return nil, fmt.Errorf(
			"%w; something must listen there and discard what comes, such as: nc -lk PORT >/dev/null", err)
	}
	if err != nil {
		return nil, err
	}
	local, _ := netip.ParseAddrPort(conn.LocalAddr().String()) // a socket's addresses always parse
	s := &sender{from: local.Addr().WithZone(""), conn: conn}
	if network == "tcp" {
		return s, nil
	}

	// A connected UDP socket loses a packet each time that the peer says its port is closed.
	// So it only serves to find the two addresses, and an unconnected one takes its place.
	s.to, _ = netip.ParseAddrPort(conn.RemoteAddr().String())
	s.close()
	s.udp, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(local.Addr(), 0)))
	if err != nil {
		return nil, err
	}
	s.conn = s.udp
	return s, nil
}

// send sends one packet. Go turns Nagle's algorithm off, so that holds for TCP too.
func (s *sender) send() error {
	var payload [16]byte
	if s.udp != nil {
		_, err := s.udp.WriteToUDPAddrPort(payload[:], s.to)
		return err
	}
	if err := s.conn.SetWriteDeadline(time.Now().Add(tcpTimeout)); err != nil {
		return err
	}
	_, err := s.conn.Write(payload[:])
	return err
}

func (s *sender) close() { _ = s.conn.Close() } // unsent packets do not matter at the end

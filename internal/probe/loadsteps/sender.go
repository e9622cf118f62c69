package loadsteps

import (
	"context"
	"fmt"
	"net"
	"time"
)

const (
	// tcpTimeout is how long a TCP peer may take to accept the connection.
	tcpTimeout  = 10 * time.Second
	payloadSize = 32

	tcpAdvice = "something must listen there and discard what comes, such as: nc -lk PORT >/dev/null"
)

// dial connects over the network "udp" or "tcp". Go turns Nagle's algorithm off, so each write is a packet.
func dial(ctx context.Context, network, to string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: tcpTimeout}
	conn, err := dialer.DialContext(ctx, network, to)
	return conn, explain(err, network)
}

// explain adds advice to an error of the socket.
func explain(err error, network string) error {
	if err != nil && network == "tcp" {
		return fmt.Errorf("%w; %s", err, tcpAdvice)
	}
	return err
}

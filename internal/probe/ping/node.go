package ping

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"tracekit/internal/render/units"
)

// Count returns how many pings fit into a duration. It is at least 1.
func Count(duration, interval time.Duration) int { return int(max(1, duration/interval)) }

// Node pings one node count times, and calls tried after each. It is an error if any ping
// could not be sent.
func Node(ctx context.Context, address netip.Addr, interval time.Duration, count int, tried func()) error {
	socket, err := Dial(address, address.Zone())
	if err != nil {
		return err
	}
	defer socket.Close()

	var failures int
	var lastFailure error
	pinger := Pinger{Interval: interval}
	err = pinger.Round(ctx, []Target{{Address: address, Socket: socket}}, count, func(err error) {
		tried()
		if err != nil {
			failures++
			lastFailure = err
		}
	})
	if err != nil || failures == 0 {
		return err
	}
	return fmt.Errorf("%s of %s could not be sent to %s: %w",
		units.Count(failures), units.Plural(count, "ping"), address, lastFailure)
}

// Package beacon sends small packets from each CPU, at the lowest priority. They stop while the CPU
// has other work, which a monitor sees as load.
package beacon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"syscall"
	"time"

	"tracekit/internal/probe/beacon/mark"
	"tracekit/internal/probe/pinned"
)

// Options say how to send.
type Options struct {
	// SendTo is a host and a UDP port. Nothing needs to listen there.
	SendTo string
	// Pause follows each packet. It is a multiple of [mark.PauseUnit], up to [mark.MaxPause].
	Pause time.Duration
	// InPlace stays in the process's control group, even if that hides the jobs of other groups.
	InPlace bool
}

// Summary describes a beacon that is sending.
type Summary struct {
	Options
	CPUs int
	Placement
}

// Run sends from each CPU that the process may use, until ctx is done, and then returns nil. It lowers
// the priority of the whole process for good, and sends nothing unless that works.
func Run(ctx context.Context, o Options, started func(Summary)) error {
	cpus, err := pinned.AllowedCPUs()
	if err != nil {
		return err
	}
	payload := make([]byte, o.Pause/mark.PauseUnit)
	sockets := make([]*net.UDPConn, len(cpus))
	for i, cpu := range cpus {
		sockets[i], err = dial(o.SendTo, mark.FirstPort+cpu)
		if err != nil {
			return err
		}
		defer io.Closer(sockets[i]).Close()
	}

	if err := lowerPriority(); err != nil {
		return fmt.Errorf("the beacon may not lower its priority (%w), and at its present one "+
			"a busy node would look free; allow it the system call sched_setattr", err)
	}
	placement, err := place(thisSystem(), o.InPlace)
	if err != nil {
		return err
	}
	defer placement.leave()

	// Later errors are taken for an outage of the network, which the beacon outlasts.
	if _, err := sockets[0].Write(payload); err != nil {
		return err
	}
	senders, err := pinned.Start(cpus, func(g *pinned.Group, i int) {
		sender := pinned.Sender{Socket: sockets[i], Payload: payload, Pause: o.Pause, IgnoreErrors: true}
		_ = g.Send(sender, math.MaxInt) // the socket is open, so there is no error
	})
	if err != nil {
		return err
	}
	started(Summary{Options: o, CPUs: len(cpus), Placement: placement})

	<-ctx.Done()
	// The group is left first, since on a busy CPU a sender can take seconds to notice the end.
	senders.Stopped.Store(true)
	placement.leave()
	senders.Stop()
	return nil
}

func dial(to string, port int) (*net.UDPConn, error) {
	address, err := net.ResolveUDPAddr("udp", to)
	if err != nil {
		return nil, err
	}
	socket, err := net.DialUDP("udp", &net.UDPAddr{Port: port}, address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the beacon's UDP port %d is in use; is another beacon running?", port)
	}
	return socket, err
}

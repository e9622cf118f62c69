package pinned

import (
	"cmp"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Sender sends packets on a connected socket, and pauses after each.
type Sender struct {
	Socket  syscall.Conn
	Payload []byte
	Pause   time.Duration
	// IgnoreErrors goes on after a packet that cannot be sent.
	IgnoreErrors bool
}

// Send returns after so many packets, at the first error, or when the group is stopped. Any goroutine
// may call it. Meanwhile Go leaves its thread alone, as it does the group's own.
func (g *Group) Send(s Sender, count int) error {
	raw, err := s.Socket.SyscallConn()
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	unblock := blockPreemption()
	defer unblock()

	var sendErr error
	err = raw.Control(func(socket uintptr) {
		if errno := g.send(socket, &s, count); errno != 0 {
			sendErr = os.NewSyscallError("send", errno)
		}
	})
	return cmp.Or(err, sendErr)
}

//go:nosplit
func (g *Group) send(socket uintptr, s *Sender, count int) syscall.Errno {
	for ; count > 0 && !g.Stopped.Load(); count-- {
		errno := write(socket, s.Payload)
		if errno != 0 && !s.IgnoreErrors {
			return errno
		}
		Sleep(s.Pause)
	}
	return 0
}

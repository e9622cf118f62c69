//go:build !linux

package pinned

import (
	"errors"
	"syscall"
	"time"
)

var errNotLinux = errors.New("this command needs Linux")

// AllowedCPUs fails, so that no group is ever started.
func AllowedCPUs() ([]int, error) { return nil, errNotLinux }

func pin(int) error { return errNotLinux }

func blockPreemption() (unblock func()) { return func() {} }

func write(uintptr, []byte) syscall.Errno { return syscall.EINVAL }

// Clock is one of the kernel's clocks.
type Clock uintptr

// The clocks that a thread can read.
const (
	Elapsed Clock = iota
	CPUTime
)

// Read returns 0.
func (Clock) Read() time.Duration { return 0 }

// Sleep waits for a time.
func Sleep(d time.Duration) { time.Sleep(d) }

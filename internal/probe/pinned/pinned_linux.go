package pinned

import (
	"fmt"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// AllowedCPUs returns the numbers of the CPUs that this process may use.
func AllowedCPUs() (cpus []int, err error) {
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(0, &set); err != nil {
		return nil, err
	}
	for cpu := 0; len(cpus) < set.Count(); cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}

// pin keeps the calling thread on one CPU.
func pin(cpu int) error {
	var set unix.CPUSet
	set.Set(cpu)
	if err := unix.SchedSetaffinity(0, &set); err != nil {
		return fmt.Errorf("cannot keep a thread on CPU %d: %w", cpu, err)
	}
	return nil
}

// blockPreemption keeps from the calling thread the signal with which Go interrupts it.
func blockPreemption() (unblock func()) {
	var blocked, before unix.Sigset_t
	blocked.Val[0] = 1 << (unix.SIGURG - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &before) // it fails only for wrong arguments
	return func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) }
}

// Clock is one of the kernel's clocks.
type Clock uintptr

// The clocks that a thread can read.
const (
	Elapsed Clock = unix.CLOCK_MONOTONIC
	CPUTime Clock = unix.CLOCK_THREAD_CPUTIME_ID // of the calling thread
)

// Read returns the clock's time.
//
//go:nosplit
func (c Clock) Read() time.Duration {
	var t syscall.Timespec
	// It fails only for a clock that does not exist.
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, uintptr(c), uintptr(unsafe.Pointer(&t)), 0)
	return time.Duration(t.Sec)*time.Second + time.Duration(t.Nsec)
}

// Sleep waits for a time. A signal ends it early.
//
//go:nosplit
func Sleep(d time.Duration) {
	length := syscall.NsecToTimespec(int64(d))
	_, _, _ = syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&length)), 0, 0)
}

// write sends a packet on a connected socket. After an ICMP error, such as that of a closed port,
// the next write only reports that. So it tries twice.
//
//go:nosplit
func write(socket uintptr, payload []byte) (errno syscall.Errno) {
	for range 2 {
		data, size := unsafe.SliceData(payload), uintptr(len(payload))
		_, _, errno = syscall.RawSyscall(syscall.SYS_WRITE, socket, uintptr(unsafe.Pointer(data)), size)
		if errno == 0 {
			break
		}
	}
	return errno
}

package sleep

import (
	"syscall"
	"time"
)

func nanosleep(d time.Duration) {
	length := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&length, nil) // Until sleeps again after a signal
}

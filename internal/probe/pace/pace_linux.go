package pace

import (
	"syscall"
	"time"
)

func sleep(d time.Duration) {
	length := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&length, nil) // Until sleeps again after a signal
}

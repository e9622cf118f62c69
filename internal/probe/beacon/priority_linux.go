package beacon

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// lowerPriority puts every thread of the process into Linux's idle class. A new thread inherits the
// class of the one that starts it, so the list is read again until it has no new one.
func lowerPriority() error {
	lowered := map[int]bool{}
	for before := -1; before != len(lowered); {
		before = len(lowered)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name()) // every name there is a number
			err := unix.SchedSetAttr(id, &unix.SchedAttr{Policy: unix.SCHED_IDLE, Nice: 19}, 0)
			if err != nil && !errors.Is(err, unix.ESRCH) { // the thread may have ended
				return err
			}
			lowered[id] = true
		}
	}
	return nil
}

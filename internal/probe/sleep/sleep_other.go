//go:build !linux

package sleep

import "time"

func nanosleep(d time.Duration) { time.Sleep(d) }

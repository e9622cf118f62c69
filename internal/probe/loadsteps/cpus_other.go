//go:build !linux

package loadsteps

import (
	"errors"
	"time"
)

func allowedCPUs() ([]int, error) { return nil, errors.New("measuring the CPU load needs Linux") }

func threadTime() time.Duration { return 0 }

func pin(int) {}

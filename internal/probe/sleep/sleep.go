// Package sleep waits more precisely than the Go runtime, whose timers on Linux can be a
// millisecond late. That is as long as the gaps between the packets that are to be sent.
package sleep

import (
	"context"
	"time"
)

// pollInterval is the longest time for which a cancelled context goes unnoticed.
const pollInterval = 50 * time.Millisecond

// Until waits until the deadline, or until ctx is done. It returns the error of ctx.
func Until(ctx context.Context, deadline time.Time) error {
	for ctx.Err() == nil {
		remaining := time.Until(deadline)
		if remaining <= 0 {
			break
		}
		nanosleep(min(remaining, pollInterval))
	}
	return ctx.Err()
}

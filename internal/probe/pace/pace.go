// Package pace keeps time more finely than the Go runtime, whose timers on Linux can be a
// millisecond late. That is as long as the gaps that are to be measured.
package pace

import (
	"context"
	"time"
)

// Until waits for a moment, or until ctx is done.
func Until(ctx context.Context, moment time.Time) error {
	const longest = 50 * time.Millisecond // between looks at ctx
	for wait := time.Until(moment); wait > 0 && ctx.Err() == nil; wait = time.Until(moment) {
		sleep(min(wait, longest))
	}
	return ctx.Err()
}

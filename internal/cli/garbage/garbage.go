// Package garbage sets how much garbage the program lets grow between collections.
package garbage

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// forRuns is the garbage, in bytes, that [ExpectRuns] allows.
var forRuns atomic.Uint64

// Limit lets garbage grow to 12 MiB, to 5% of the live heap, or to the size of its part that
// holds pointers, whichever is most, and runs again after each collection. No fixed percentage suits
// all commands: Go's default takes 340 bytes a job to convert a large log, and one low enough for
// that slows the work on a small one. A collection costs as much as there are pointers, and jobs hold none.
func Limit() {
	const minHeap = 4 << 20     // Go takes a smaller heap to be of this size
	const largeHeap = 128 << 20 // a million jobs, from which the 12 MiB no longer apply

	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live := max(heap[0].Value.Uint64(), minHeap)
	garbage := max(min(heap[1].Value.Uint64(), live), forRuns.Load())
	if live < largeHeap {
		garbage = max(garbage, 12<<20)
	}
	debug.SetGCPercent(max(int(100*garbage/live), 5))
	runtime.AddCleanup(new([64]byte), func(struct{}) { Limit() }, struct{}{})
}

// ExpectRuns makes [Limit] allow more, for work that makes and drops a workload on every core, again
// and again. Each collection holds up all cores, so more cores must not bring more collections.
func ExpectRuns() {
	const perCore, most = 32 << 20, 1 << 30
	forRuns.Store(min(perCore*uint64(runtime.GOMAXPROCS(0)), most))
}

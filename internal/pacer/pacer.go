// Package pacer sets how often the garbage collector runs.
package pacer

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the garbage that may pile up beside a small heap.
const headroom = 12 << 20

// Start keeps garbage to the headroom or a twentieth of the live heap, whichever
// is more. By default Go lets it grow as large as that heap, which wastes gigabytes
// on a big log, and collects a small one needlessly often. Frequent collections of a
// big log cost little, since its rows hold no pointers.
//
// It runs again after each collection.
func Start() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const leastHeap = 4 << 20 // Go scales this by the percentage too
	debug.SetGCPercent(max(5, int(100*headroom/max(live[0].Value.Uint64(), leastHeap))))
	runtime.AddCleanup(new([64]byte), func(struct{}) { Start() }, struct{}{})
}

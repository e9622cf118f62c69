// Package pacer sets how often the garbage collector runs.
package pacer

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// headroom is the garbage that may pile up beside a small heap.
const headroom = 12 << 20

// leastHeap is the smallest heap that Go collects. It scales this by the percentage too.
const leastHeap = 4 << 20

// young is true from Start to the first collection.
var young atomic.Bool

// Start keeps garbage to the headroom or a twentieth of the live heap, whichever
// is more. By default Go lets it grow as large as that heap, which wastes gigabytes
// on a big log, and collects a small one needlessly often. Frequent collections of a
// big log cost little, since its rows hold no pointers.
func Start() {
	young.Store(true)
	pace()
}

// ExpectLog puts the first collection off until the heap has 64 MiB. While a log is
// read, there is little to collect.
func ExpectLog() {
	if young.Load() {
		debug.SetGCPercent(100 * (64 << 20) / leastHeap)
	}
}

// pace runs again after each collection.
func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(5, int(100*headroom/max(live[0].Value.Uint64(), leastHeap))))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		young.Store(false)
		pace()
	}, struct{}{})
}

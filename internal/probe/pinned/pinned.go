// Package pinned runs threads that each stay on one CPU, and that only the kernel schedules.
//
// Go interrupts a goroutine every 10 ms, and puts its thread to sleep until another thread hands the
// goroutine back. So a thread that should never sleep would do so, and one on a free CPU could wait
// for one on a busy CPU. A thread of a [Group] gets no such signal. While it stays in functions that
// are marked go:nosplit, which have no check for preemption either, Go leaves it alone.
package pinned

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Group is a set of such threads. A process can have one at a time. It collects no garbage
// meanwhile, since the collector would wait for the threads for ever.
type Group struct {
	// Stopped tells the threads to return.
	Stopped atomic.Bool

	threads sync.WaitGroup
	// The runtime's settings before the start.
	maxProcs, gcPercent int
}

// Start calls work on a thread for each entry of cpus, with the entry's index. It returns when all
// threads are on their CPUs. After an error, the group is stopped already.
func Start(cpus []int, work func(g *Group, i int)) (*Group, error) {
	const spareProcs = 2 // for the other goroutines
	g := &Group{gcPercent: debug.SetGCPercent(-1), maxProcs: runtime.GOMAXPROCS(len(cpus) + spareProcs)}
	entered := make(chan error, len(cpus))
	for i, cpu := range cpus {
		g.threads.Go(func() {
			runtime.LockOSThread() // never unlocked, so that the thread ends with the goroutine
			blockPreemption()
			err := pin(cpu)
			entered <- err
			if err == nil {
				work(g, i)
			}
		})
	}

	var err error
	for range cpus {
		err = errors.Join(err, <-entered)
	}
	if err != nil {
		g.Stop()
		return nil, err
	}
	return g, nil
}

// Stop waits for the threads, and gives the runtime its settings back.
func (g *Group) Stop() {
	g.Stopped.Store(true)
	g.threads.Wait()
	runtime.GOMAXPROCS(g.maxProcs)
	debug.SetGCPercent(g.gcPercent)
}

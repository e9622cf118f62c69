package loadsteps

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"tracekit/internal/probe/pinned"
)

// Kind is a way to keep a CPU busy. Kinds differ in how they delay a sender: one that wakes up
// waits behind several workers, but displaces a single one at once.
type Kind struct {
	Name    string
	workers int           // on each CPU
	burst   time.Duration // the mean CPU time of a task
	memory  bool          // whether a task pushes everything else out of the caches
}

// Kinds returns all kinds of load.
func Kinds() []Kind {
	return []Kind{
		{Name: "short", workers: 3, burst: 4 * time.Millisecond},
		{Name: "spin", workers: 4, burst: 30 * time.Millisecond},
		{Name: "solo", workers: 1, burst: 50 * time.Millisecond},
		{Name: "memory", workers: 2, burst: 15 * time.Millisecond, memory: true},
	}
}

// step is one kind of load at one level.
type step struct {
	kind    Kind
	percent float64
	seed    uint64 // of the bursts' lengths
}

const cacheLine = 64

// largeBuffer is what workers read to fill the caches. Pages of zeros would all be one page.
var largeBuffer = sync.OnceValue(func() []byte { return bytes.Repeat([]byte{1}, 64<<20) })

// start loads the CPUs until the group is stopped. At 50%, each of 3 workers with bursts of 4 ms
// works for about 4 ms in every 24 ms. At 100%, no worker ever sleeps.
func (s step) start(cpus []int) (*pinned.Group, error) {
	buffer := make([]byte, cacheLine)
	if s.kind.memory {
		buffer = largeBuffer()
	}
	if s.percent == 0 {
		cpus = nil
	}
	return pinned.Start(slices.Repeat(cpus, s.kind.workers), func(g *pinned.Group, i int) {
		w := worker{group: g, buffer: buffer}
		w.run(s, rand.New(rand.NewPCG(s.seed, uint64(i))))
	})
}

// worker is one thread of a load.
type worker struct {
	group    *pinned.Group
	buffer   []byte
	position int  // in the buffer
	sum      byte // of what was read, so that the compiler keeps the reading
}

func (w *worker) run(s step, random *rand.Rand) {
	if s.percent == 100 {
		w.work(math.MaxInt64)
		return
	}

	periodsPerBurst := float64(s.kind.workers) * 100 / s.percent
	due := pinned.Elapsed.Read() + time.Duration(random.Float64()*float64(s.kind.burst)*(periodsPerBurst-1))
	for !w.group.Stopped.Load() {
		// Lengths vary, so that they do not keep step with the sender's packets or the kernel's ticks.
		burst := float64(s.kind.burst) * (0.5 + random.Float64())
		w.sleepUntil(due)
		w.work(time.Duration(burst))
		due += time.Duration(burst * periodsPerBurst)
	}
}

//go:nosplit
func (w *worker) sleepUntil(due time.Duration) {
	const longestSleep = 50 * time.Millisecond // so long can a stop go unnoticed
	for !w.group.Stopped.Load() {
		remaining := due - pinned.Elapsed.Read()
		if remaining <= 0 {
			return
		}
		pinned.Sleep(min(remaining, longestSleep))
	}
}

// work uses so much CPU time.
//
//go:nosplit
func (w *worker) work(length time.Duration) {
	const readsPerCheck = 20_000 // some tens of microseconds
	start := pinned.CPUTime.Read()
	for pinned.CPUTime.Read()-start < length && !w.group.Stopped.Load() {
		for range readsPerCheck {
			w.sum += w.buffer[w.position]
			w.position = (w.position + cacheLine) % len(w.buffer)
		}
	}
}

package loadsteps

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tracekit/internal/probe/sleep"
)

const (
	workersPerCPU = 3
	meanBurst     = 4 * time.Millisecond
	// maxBacklog is how far a worker may fall behind. So after a step down, the load follows within this time.
	maxBacklog = 50 * time.Millisecond
)

// load keeps CPUs busy for a share of the time.
//
// It is a stream of short bursts of work, as a build or a busy server makes: more load is more
// bursts, and near 100% they queue. At 50%, each of a CPU's 3 workers spins for about 4 ms in
// every 24 ms. One thread that spins all the time would not work, because a sender that wakes
// up displaces it at once, and is then delayed no more than on an idle CPU.
type load struct {
	share    atomic.Uint64 // the bits of a float64 from 0 to 1
	workers  sync.WaitGroup
	cancel   context.CancelFunc
	maxProcs int // GOMAXPROCS before the start
}

// startLoad starts the workers, at a share of 0.
func startLoad(ctx context.Context, cpus []int, seed uint64) *load {
	ctx, cancel := context.WithCancel(ctx)
	// The kernel must be the one to make the sender wait, not Go's scheduler.
	l := &load{cancel: cancel, maxProcs: runtime.GOMAXPROCS(workersPerCPU*len(cpus) + 2)}
	for i, cpu := range slices.Repeat(cpus, workersPerCPU) {
		random := rand.New(rand.NewPCG(seed, uint64(i+1)))
		l.workers.Go(func() { l.work(ctx, cpu, random) })
	}
	return l
}

func (l *load) set(share float64) { l.share.Store(math.Float64bits(share)) }

func (l *load) stop() {
	l.cancel()
	l.workers.Wait()
	runtime.GOMAXPROCS(l.maxProcs)
}

func (l *load) work(ctx context.Context, cpu int, random *rand.Rand) {
	runtime.LockOSThread() // never unlocked, so that the pinned thread ends with the goroutine
	pin(cpu)
	// Lengths vary, so that they do not keep step with the sender's packets or the kernel's ticks.
	jitter := func(mean float64) time.Duration { return time.Duration(mean * (0.5 + random.Float64())) }

	due := time.Now()
	for sleep.Until(ctx, due) == nil {
		share := math.Float64frombits(l.share.Load())
		if share < 0.01 {
			due = time.Now().Add(maxBacklog)
			continue
		}
		spin(jitter(float64(meanBurst)))
		due = due.Add(jitter(workersPerCPU * float64(meanBurst) / share))
		if time.Since(due) > maxBacklog {
			due = time.Now().Add(-maxBacklog)
		}
	}
}

// spin uses so much CPU time on the calling thread.
func spin(length time.Duration) {
	end := threadTime() + length
	for threadTime() < end { //nolint:revive // spinning is the work
	}
}

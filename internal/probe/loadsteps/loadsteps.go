// Package loadsteps steps this machine's CPUs through load levels, for a calibration. It labels
// each trial with the load that the kernel counted, which includes all other work.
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

	"tracekit/internal/probe/pace"
)

// workers is how many threads load each CPU.
const workers = 3

// Plan says what to run.
type Plan struct {
	// Levels are percentages. Each round has them all, in an order of its own, so that a drift
	// over time is not taken for load.
	Levels         []float64
	Rounds, Trials int // the latter at each level of a round
	Seed           uint64

	// A trial calls Send so many times, pausing for Interval after each. With no Send, it waits as long.
	Packets  int
	Interval time.Duration
	Send     func() error
}

// Trial is a span of time, with its load in percent.
type Trial struct {
	Start, End time.Time
	CPU        float64
}

// Run carries a plan out, on every CPU that the process may use, and reports each trial as it ends.
func Run(ctx context.Context, p Plan, report func(Trial)) error {
	cpus, err := allowedCPUs()
	if err != nil {
		return err
	}
	// The kernel must be the one to make the sender wait, not Go's scheduler.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers*len(cpus) + 2))
	var level atomic.Uint64
	var burning sync.WaitGroup
	defer burning.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for i, cpu := range slices.Repeat(cpus, workers) {
		burning.Go(func() { burn(ctx, cpu, &level, rand.New(rand.NewPCG(p.Seed, uint64(i+1)))) })
	}

	for _, percent := range p.steps() {
		level.Store(math.Float64bits(percent / 100))
		for range p.Trials {
			trial, err := p.trial(ctx, cpus)
			if err != nil {
				return err
			}
			report(trial)
		}
	}
	return nil
}

func (p *Plan) steps() (steps []float64) {
	random := rand.New(rand.NewPCG(p.Seed, 0))
	for range p.Rounds {
		round := slices.Clone(p.Levels)
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		steps = append(steps, round...)
	}
	return steps
}

func (p *Plan) trial(ctx context.Context, cpus []int) (Trial, error) {
	before, err := readTicks(cpus)
	t := Trial{Start: time.Now()}
	if err == nil && p.Send == nil {
		select { // in one piece: waking would be load too
		case <-ctx.Done():
		case <-time.After(time.Duration(p.Packets) * p.Interval):
		}
		err = ctx.Err()
	}
	for i := 0; err == nil && p.Send != nil && i < p.Packets; i++ {
		err = p.Send()
		if err == nil {
			err = pace.Until(ctx, time.Now().Add(p.Interval))
		}
	}
	if err != nil {
		return t, err
	}
	t.End = time.Now()
	after, err := readTicks(cpus)
	t.CPU = after.since(before)
	return t, err
}

// burn is one of a CPU's workers, which together keep it busy for a share of the time. The load
// is a stream of short jobs, as a build or a busy server makes: more load is more jobs, and at
// the top they queue. A lone spinning thread would not do, because a waking sender displaces it
// at once, and is then delayed no more than on an idle CPU.
func burn(ctx context.Context, cpu int, share *atomic.Uint64, random *rand.Rand) {
	const meanJob, backlog = 4 * time.Millisecond, 50 * time.Millisecond
	runtime.LockOSThread() // for good, so that the pinned thread ends with the goroutine
	pin(cpu)
	// Lengths vary, so as not to beat with the sender's pace or the kernel's tick.
	around := func(mean float64) time.Duration { return time.Duration(mean * (0.5 + random.Float64())) }
	for due := time.Now(); pace.Until(ctx, due) == nil; {
		load := math.Float64frombits(share.Load())
		if load < 0.01 {
			due = time.Now().Add(backlog)
			continue
		}
		for done := threadTime() + around(float64(meanJob)); threadTime() < done; { //nolint:revive // spinning is the work
		}
		due = due.Add(around(workers * float64(meanJob) / load))
		if time.Since(due) > backlog {
			due = time.Now().Add(-backlog)
		}
	}
}

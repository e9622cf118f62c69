// Package loadsteps steps this machine's CPUs through kinds and levels of load, for a calibration.
// It labels each trial with the load that the kernel counted, which includes all other work.
package loadsteps

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"tracekit/internal/probe/pinned"
	"tracekit/internal/study"
)

const (
	// MinTrialLength is ten of the ticks in which the kernel counts load.
	MinTrialLength = 100 * time.Millisecond
	// MaxTrials is the most that a calibration takes.
	MaxTrials = 100_000
)

// DefaultLevels returns the loads to step through, in percent.
func DefaultLevels() []float64 { return []float64{0, 25, 50, 60, 80, 100} }

// Plan says what to run.
type Plan struct {
	// Levels are percentages. Each round has them all, in an order of its own, so that a drift
	// over time is not taken for load.
	Levels []float64
	// Kinds take turns, so that in as many rounds each level meets each kind.
	Kinds  []Kind
	Rounds int
	Trials int // at each level of a round
	Seed   uint64

	// Window is the number of packets that a trial must hold, and Interval the pause after each.
	Window   int
	Interval time.Duration

	// send sends so many packets. If it is nil, a trial only waits as long as that would take.
	send func(g *pinned.Group, count int) error
}

// packets is an eighth more than a window, so that a label holds a whole window even if the
// clocks differ or packets are lost.
func (p *Plan) packets() int { return p.Window + p.Window/8 }

// TrialLength returns the least time that one trial takes.
func (p *Plan) TrialLength() time.Duration { return time.Duration(p.packets()) * p.Interval }

// TotalTrials returns the number of trials in all rounds. It is a float, which cannot overflow.
func (p *Plan) TotalTrials() float64 {
	return float64(len(p.Levels)) * float64(p.Rounds) * float64(p.Trials)
}

// Seconds returns the least time that the whole plan takes.
func (p *Plan) Seconds() float64 {
	return p.TotalTrials() * float64(p.packets()) * p.Interval.Seconds()
}

// trial is a span of time with its measured load.
type trial struct {
	start, end time.Time
	cpu        float64 // percent
	kind       string
}

// run loads every CPU that the process may use, and counts each trial as it ends.
func (p *Plan) run(ctx context.Context, tracker study.Tracker) ([]trial, error) {
	cpus, err := pinned.AllowedCPUs()
	if err != nil {
		return nil, err
	}

	var trials []trial
	bursts := rand.New(rand.NewPCG(p.Seed, 1))
	for _, s := range p.steps() {
		s.seed = bursts.Uint64()
		ofStep, err := p.runStep(ctx, s, cpus, tracker)
		if err != nil {
			return nil, err
		}
		trials = append(trials, ofStep...)
	}
	return trials, nil
}

// steps returns those of all rounds, in the order in which they are run.
func (p *Plan) steps() []step {
	var steps []step
	random := rand.New(rand.NewPCG(p.Seed, 0))
	for round := range p.Rounds {
		for _, i := range random.Perm(len(p.Levels)) {
			steps = append(steps, step{kind: p.Kinds[(round+i)%len(p.Kinds)], percent: p.Levels[i]})
		}
	}
	return steps
}

func (p *Plan) runStep(ctx context.Context, s step, cpus []int, tracker study.Tracker) ([]trial, error) {
	load, err := s.start(cpus)
	if err != nil {
		return nil, err
	}
	defer load.Stop()
	ignoreCancel := context.AfterFunc(ctx, func() { load.Stopped.Store(true) })
	defer ignoreCancel()

	trials := make([]trial, p.Trials)
	for i := range trials {
		trials[i], err = p.runTrial(ctx, load, cpus)
		if err != nil {
			return nil, err
		}
		trials[i].kind = s.kind.Name
		tracker.Add(1)
	}
	return trials, nil
}

func (p *Plan) runTrial(ctx context.Context, load *pinned.Group, cpus []int) (trial, error) {
	before, err := readTicks(cpus)
	if err != nil {
		return trial{}, err
	}

	start := time.Now()
	if err := p.sendPackets(ctx, load); err != nil {
		return trial{}, err
	}
	end := time.Now()

	after, err := readTicks(cpus)
	return trial{start: start, end: end, cpu: after.since(before)}, err
}

func (p *Plan) sendPackets(ctx context.Context, load *pinned.Group) error {
	if p.send == nil {
		// One long wait, because waking up after each interval would add load.
		select {
		case <-ctx.Done():
		case <-time.After(p.TrialLength()):
		}
		return ctx.Err()
	}

	err := p.send(load, p.packets())
	return cmp.Or(ctx.Err(), err)
}

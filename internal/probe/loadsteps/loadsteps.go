// Package loadsteps steps this machine's CPUs through load levels, for a calibration. It labels
// each trial with the load that the kernel counted, which includes all other work.
package loadsteps

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"tracekit/internal/probe/sleep"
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
	Rounds int
	Trials int // at each level of a round
	Seed   uint64

	// Window is the number of packets that a trial must hold, and Interval the pause after each.
	Window   int
	Interval time.Duration

	send func() error // if nil, a trial only waits as long as sending would take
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
}

// run loads every CPU that the process may use, and counts each trial as it ends.
func (p *Plan) run(ctx context.Context, tracker study.Tracker) ([]trial, error) {
	cpus, err := allowedCPUs()
	if err != nil {
		return nil, err
	}
	load := startLoad(ctx, cpus, p.Seed)
	defer load.stop()

	var trials []trial
	for _, percent := range p.steps() {
		load.set(percent / 100)
		for range p.Trials {
			t, err := p.runTrial(ctx, cpus)
			if err != nil {
				return nil, err
			}
			trials = append(trials, t)
			tracker.Add(1)
		}
	}
	return trials, nil
}

// steps returns the levels of all rounds, in the order in which they are run.
func (p *Plan) steps() []float64 {
	var steps []float64
	random := rand.New(rand.NewPCG(p.Seed, 0))
	for range p.Rounds {
		round := slices.Clone(p.Levels)
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		steps = append(steps, round...)
	}
	return steps
}

func (p *Plan) runTrial(ctx context.Context, cpus []int) (trial, error) {
	before, err := readTicks(cpus)
	if err != nil {
		return trial{}, err
	}

	start := time.Now()
	if err := p.sendPackets(ctx); err != nil {
		return trial{}, err
	}
	end := time.Now()

	after, err := readTicks(cpus)
	return trial{start: start, end: end, cpu: after.since(before)}, err
}

func (p *Plan) sendPackets(ctx context.Context) error {
	if p.send == nil {
		// One long wait, because waking up after each interval would add load.
		select {
		case <-ctx.Done():
		case <-time.After(p.TrialLength()):
		}
		return ctx.Err()
	}

	for range p.packets() {
		if err := p.send(); err != nil {
			return err
		}
		if err := sleep.Until(ctx, time.Now().Add(p.Interval)); err != nil {
			return err
		}
	}
	return nil
}

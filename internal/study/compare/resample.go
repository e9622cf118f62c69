package compare

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/synth"
)

// MaxResamples is the most draws of one log.
const MaxResamples = 10_000

// Resampling says how a log was resampled.
type Resampling struct {
	Draws             int // fewer than were asked for after an interrupt
	Weeks, BlockWeeks int // as [synth.Blocks] has them
}

func (c *comparison) prepareDraws() error {
	if c.options.Resamples == 0 {
		return nil
	}
	var err error
	c.blocks, err = synth.NewBlocks(c.Experiment.Workload.Table())
	c.draws = make([][]*replay.Measures, len(c.candidates))
	for i, candidate := range c.candidates {
		if candidate.Name != Recorded {
			c.draws[i] = make([]*replay.Measures, c.options.Resamples)
		}
	}
	return err
}

// drawing is one draw of a log, with the candidates that are to run on it.
type drawing struct {
	of         *comparison
	draw       int
	candidates []int
}

// drawings divides the simulated candidates by whether they have proved slow so far.
func (c *comparison) drawings(draw int) (quick, slow drawing) {
	quick = drawing{of: c, draw: draw}
	slow = quick
	for i := range c.candidates {
		switch {
		case c.draws[i] == nil:
		case c.slow[i].Load():
			slow.candidates = append(slow.candidates, i)
		default:
			quick.candidates = append(quick.candidates, i)
		}
	}
	return quick, slow
}

// tasks returns one for each candidate. They share one resampled log, which the first of them
// makes, and which lives only as long as they do.
func (d drawing) tasks() []task {
	c := d.of
	e := c.Experiment
	seed := DrawSeed(e.Setup.Settings.Seed, d.draw)
	log := sync.OnceValues(func() (*job.Table, error) { return c.blocks.Draw(seed) })
	measure := func(ctx context.Context, candidate Candidate, progress func(int)) (*replay.Measures, error) {
		t, err := log()
		if err != nil {
			return nil, err
		}
		w, err := WorkloadLike(cmp.Or(candidate.Workload, e.Workload), t, e.Setup.Exact)
		if err != nil {
			return nil, err
		}
		s, err := c.schedule(ctx, candidate, w, progress)
		if err != nil {
			return nil, err
		}
		return new(s.Measure(e.Setup.Trim)), nil
	}

	var tasks []task
	for _, i := range d.candidates {
		run := func(ctx context.Context, progress func(int)) (err error) {
			c.draws[i][d.draw], err = measure(ctx, c.candidates[i], progress)
			if err != nil {
				return inExperiment(c.index, fmt.Errorf("in draw %d: %w", d.draw+1, err))
			}
			return nil
		}
		tasks = append(tasks, task{jobs: e.Workload.Len(), run: run})
	}
	return tasks
}

// DrawSeed returns the seed of a draw, from 0.
func DrawSeed(seed uint64, draw int) uint64 { return rand.NewPCG(seed, uint64(draw)).Uint64() }

// WorkloadLike puts the jobs of a draw on the machine of w, and stretches their gaps as w's are. To
// give every draw the same load would hide that some periods are busier than others.
func WorkloadLike(w *replay.Workload, draw *job.Table, exactEstimates bool) (*replay.Workload, error) {
	options := replay.Options{Procs: w.Procs(), ExactEstimates: exactEstimates}
	drawn, err := replay.NewWorkload(draw, options)
	first, last := w.Job(0), w.Job(w.Len()-1)
	stretch := float64(last.Submit-first.Submit) / float64(last.Source.Submit-first.Source.Submit)
	if err != nil || stretch == 1 {
		return drawn, err
	}
	options.Load = drawn.Load() / stretch
	return replay.NewWorkload(draw, options)
}

// concludeDraws keeps the first draws that all candidates with a run have finished. One gives no interval.
func (c *comparison) concludeDraws() {
	whole := c.options.Resamples
	for i, draws := range c.draws {
		if c.Runs[i].Name == "" {
			c.draws[i] = nil
		} else if missing := slices.Index(draws, nil); missing >= 0 {
			whole = min(whole, missing)
		}
	}
	if whole < 2 {
		return
	}

	c.Resampling = Resampling{Draws: whole, Weeks: c.blocks.Weeks(), BlockWeeks: c.blocks.BlockWeeks()}
	for i, draws := range c.draws {
		for _, m := range draws[:min(whole, len(draws))] {
			c.Runs[i].Draws = append(c.Runs[i].Draws, *m)
		}
	}
}

// Package sweepcmd is tracekit sweep.
package sweepcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/garbage"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/workloadflags"
	"tracekit/internal/files/lock"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view/sweepview"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "sweep",
		Usage:     "replay every combination of β, load, size, policy and site rules, with repeats",
		ArgsUsage: "[LOG] [-- SBATCH-OPTIONS]",
		UsageText: `With a LOG, its jobs are replayed as they are, or its weeks are drawn with --resample. Otherwise
workloads are generated. All cells share their random numbers.
With no flags it runs the experiment of Kleban and Clearwater.
At a site with timers, the repeats of a LOG run over their phases.
The limits are 10,000 cells, and 1,000,000 replays (cells × repeats).`,
		Description: `tracekit sweep --preset blue-mountain --beta 0.5,0.57,0.66 --plot waits.pdf
tracekit sweep --like log.swf --levels 2,3,4 --load 0.7,0.9 --policy easy,jd --out results
tracekit sweep log.swf --procs 1152,1400 --policy easy,fairshare
tracekit sweep log.swf --load 0.6,0.7,0.8 --policy easy,jd --resample 40 --plot load.pdf
tracekit sweep log.swf --site auto --set max_jobs_per_user=3,6,none --procs 100,120
tracekit sweep --repeats 1000 --out results --slurm -- --partition=short --time=30`,
		Flags: slices.Concat(
			[]cli.Flag{
				&cli.StringFlag{
					Name:  "repeats",
					Usage: "N: workloads or phases for each cell; by default 20, and 1 for a LOG without timers",
				},
				replayflags.ResampleFlag(),
				replayflags.LossFlag(),
			},
			workloadflags.Flags(true),
			replayflags.PolicyFlags(),
			siteFlags(),
			runningFlags(),
			plotFlags(),
			command.LogFlags(),
			command.OutputFlags(),
		),
		Action: command.Action(c, readOptions, run),
	}
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := o.figure.Check(o.inputs()...); err != nil {
		return err
	}
	if o.out != "" && !o.merge {
		if err := sweep.CheckFolder(o.out); err != nil {
			return err
		}
	}
	state, repeat, err := open(ctx, c, o)
	if err != nil {
		return err
	}
	garbage.ExpectRuns()
	drawing, err := o.drawing.Settle(&state.Plan)
	if o.figure.Wanted() && err != nil {
		return command.UsageError{Err: err}
	}

	if err := complete(ctx, c, o, state, repeat); err != nil {
		return err
	}
	if o.shard.N > 0 {
		c.NoticeAbout(o.out, sweepview.ShardDone(o.shard, state.Done()))
		return nil
	}

	result := sweepview.New(state.Result())
	if o.figure.Wanted() {
		if err := c.WriteFigure(ctx, result.Figure(drawing), o.figure); err != nil {
			return err
		}
	}
	c.NoticeNotes(o.output, result.Notes)
	return c.Print(o.output, result)
}

// open begins or resumes the sweep. A merge runs nothing, so it may get no RepeatFunc.
func open(ctx context.Context, c *command.Console, o options) (*sweep.State, sweep.RepeatFunc, error) {
	if o.merge {
		folder, err := sweep.Open(o.out)
		if err != nil {
			return nil, nil, err
		}
		if len(o.given) == 0 && o.log == "" { // there is nothing to check the folder against
			return sweep.StateIn(folder), nil, nil
		}
	}

	manifest, repeat, err := plan(ctx, c, o)
	if err != nil {
		return nil, nil, err
	}
	if o.out == "" {
		return sweep.NewState(manifest), repeat, nil
	}
	folder, err := sweep.Create(ctx, o.out, manifest)
	if err != nil {
		return nil, nil, err
	}
	return sweep.StateIn(folder), repeat, nil
}

// complete fails unless it ends with every piece of the shard, or of the whole sweep.
func complete(ctx context.Context, c *command.Console, o options, state *sweep.State, repeat sweep.RepeatFunc) error {
	missing, err := state.Load(o.shard)
	if err != nil || len(missing) == 0 {
		return err
	}
	if o.merge {
		return fmt.Errorf("%s; run the sweep without --merge to do only those",
			sweepview.Lacking(o.out, state, missing))
	}

	claimed, err := claim(ctx, o, state)
	if err != nil {
		return err
	}
	defer claimed.Release()

	if done := state.Done(); done > 0 {
		c.NoticeAbout(o.out, sweepview.Resuming(done, len(missing)))
	}
	if o.slurm {
		return runOnSlurm(ctx, c, o, state, missing)
	}
	return state.Run(ctx, missing, repeat, c.Progress(""))
}

func claim(ctx context.Context, o options, state *sweep.State) (lock.Lock, error) {
	if o.slurm {
		return state.ClaimForArray(ctx)
	}
	return state.Claim(ctx, o.shard)
}

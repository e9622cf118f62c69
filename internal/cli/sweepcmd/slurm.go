package sweepcmd

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tracekit/internal/cli/command"
	"tracekit/internal/slurm"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view/sweepview"
)

// runOnSlurm has a job array do the missing pieces, and loads them.
func runOnSlurm(ctx context.Context, c *command.Console, o options, state *sweep.State, missing []sweep.Piece) error {
	array, err := newArray(o, min(len(state.Pieces), o.tasks), missing)
	if err != nil {
		return err
	}

	var bar *command.Bar
	err = array.Run(ctx, func(jobID string) {
		c.Notice(sweepview.Submitted(jobID, len(array.Indexes), len(missing)))
		bar = c.StartBar("waiting for Slurm job "+jobID, 0)
	})
	if bar != nil {
		bar.Finish()
	}
	if err != nil {
		return err
	}

	missing, err = state.Load(sweep.Shard{})
	if err != nil || len(missing) == 0 {
		return err
	}
	return fmt.Errorf("%s; see the task logs there, then run the same command again to do only those",
		sweepview.Lacking(o.out, state, missing))
}

// newArray has a task for each shard that lacks a piece. A task runs this program with the
// same flags, and its own --shard.
func newArray(o options, shards int, missing []sweep.Piece) (slurm.Array, error) {
	program, err := os.Executable()
	if err != nil {
		return slurm.Array{}, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return slurm.Array{}, err
	}
	out, err := filepath.Abs(o.out)
	if err != nil {
		return slurm.Array{}, err
	}

	words := []string{program, "sweep", "--out=" + out, fmt.Sprint("--seed=", o.policies.Settings.Seed)}
	for _, name := range slices.Sorted(maps.Keys(o.given)) {
		words = append(words, arguments(name, o.given[name])...)
	}
	if o.log != "" {
		words = append(words, o.log)
	}
	return slurm.Array{
		Name:      "tracekit-sweep",
		Indexes:   sweep.ShardsOf(missing, shards),
		Dir:       dir,
		Command:   words,
		Prefix:    "--shard=",
		Suffix:    fmt.Sprint("/", shards),
		LogPrefix: filepath.Join(out, "task-"),
		Options:   o.sbatch,
	}, nil
}

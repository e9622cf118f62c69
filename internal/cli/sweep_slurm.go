package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/slurm"
)

// runOnSlurm has a job array do the missing pieces, each task as one shard.
func (c *console) runOnSlurm(ctx context.Context, r *sweepRequest, s *sweepState, missing []int) error {
	program, errProgram := os.Executable()
	dir, errDir := os.Getwd()
	out, errOut := filepath.Abs(r.out)
	if err := errors.Join(errProgram, errDir, errOut); err != nil {
		return err
	}
	command := []string{program, "sweep", "--out=" + out, fmt.Sprint("--seed=", r.settings.Seed)}
	for _, name := range slices.Sorted(maps.Keys(r.options)) {
		command = append(command, r.options[name].arguments(name)...)
	}
	if r.log != "" {
		command = append(command, r.log)
	}

	tasks := min(len(s.pieces), r.tasks)
	array := slurm.Array{
		Name: "tracekit-sweep", Dir: dir, Command: command, Prefix: "--shard=", Suffix: fmt.Sprint("/", tasks),
		LogPrefix: filepath.Join(out, "task-"), Options: r.sbatch,
	}
	for _, i := range missing {
		array.Indexes = append(array.Indexes, i%tasks)
	}
	slices.Sort(array.Indexes)
	array.Indexes = slices.Compact(array.Indexes)

	finish := func() {}
	defer func() { finish() }()
	return array.Run(ctx, func(id string) {
		c.notice(fmt.Sprintf("submitted Slurm job %s, with %s for %s; Ctrl-C cancels it", id,
			units.Plural(len(array.Indexes), "task"), units.Plural(len(missing), "piece")))
		finish = c.progress("waiting for Slurm job "+id, 0).finish
	})
}

package sweepcmd

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/slurm"
	"tracekit/internal/study/sweep"
)

// runningFlags say where and how a sweep runs, which changes none of its results.
func runningFlags() []cli.Flag {
	const category = "Running"
	single := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Category: category, Name: name, Usage: usage}
	}
	toggle := func(name, usage string) cli.Flag {
		return &cli.BoolFlag{Category: category, Name: name, Usage: usage}
	}
	return []cli.Flag{
		single("out", "DIR: keep finished cells here, and resume from them"),
		single("shard", "I/N: do only part I of N, counted from 0 or from 1"),
		toggle("merge", "run nothing: print what --out holds, or name what is missing"),
		toggle("slurm", "run as a Slurm job array; options after -- go to sbatch"),
		single("tasks", "N: the most tasks in the array (default 1000)"),
	}
}

// running is what runningFlags say.
type running struct {
	out          string
	shard        sweep.Shard
	merge, slurm bool
	tasks        int
	sbatch       []string
}

func readRunning(f *command.Flags, sbatch []string) running {
	r := running{
		out:    command.Parsed(f, "out", command.ParseFileName),
		shard:  command.Parsed(f, "shard", parseShard),
		merge:  f.Bool("merge"),
		slurm:  f.Bool("slurm"),
		tasks:  command.Parsed(f, "tasks", command.ParseCount),
		sbatch: sbatch,
	}
	f.Exclude("slurm", "it does the sharding and the merge itself", "shard", "merge")
	f.Exclude("merge", "a merge runs nothing", "shard")
	if r.out == "" && (r.merge || r.slurm || r.shard.N > 0) {
		f.Refuse(errors.New("--slurm, --shard and --merge need a folder that all parts share; name it with --out"))
	}
	if !r.slurm && (r.tasks > 0 || len(sbatch) > 0) {
		f.Refuse(errors.New("--tasks and options for sbatch have no effect without --slurm"))
	}
	r.tasks = cmp.Or(r.tasks, slurm.MaxTasks)
	return r
}

func parseShard(text string) (sweep.Shard, error) {
	invalid := errors.New("write part I of N as I/N, such as 2/8, with I from 0 to N − 1, or from 1 to N")
	before, after, _ := strings.Cut(text, "/")
	index, err := strconv.ParseUint(strings.TrimSpace(before), 10, 31)
	if err != nil {
		return sweep.Shard{}, invalid
	}
	n, err := command.ParseCount(after)
	if err != nil || int(index) > n {
		return sweep.Shard{}, invalid
	}
	return sweep.Shard{Index: int(index), N: n}, nil
}

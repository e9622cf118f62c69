package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/slurm"
	"tracekit/internal/study/sweep"
)

// runFlags say where and how a sweep runs, which changes none of its results.
func runFlags() []cli.Flag {
	const category = "Running"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "out", Usage: "DIR: keep finished cells here, and resume from them"},
		&cli.StringFlag{Category: category, Name: "shard", Usage: "I/N: do only part I of N, counted from 0 or from 1"},
		&cli.BoolFlag{
			Category: category,
			Name:     "merge",
			Usage:    "run nothing: print what --out holds, or name what is missing",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "slurm",
			Usage:    "run as a Slurm job array; options after -- go to sbatch",
		},
		&cli.StringFlag{Category: category, Name: "tasks", Usage: "N: the most tasks in the array (default 1000)"},
	}
}

func sweepCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "sweep",
		Usage:     "replay every combination of β, load, machine size and policy, with repeats",
		ArgsUsage: "[LOG] [-- SBATCH-OPTIONS]",
		UsageText: `With a LOG, its jobs are replayed as they are. Otherwise workloads are generated, and all cells
share their random numbers. With no flags it runs the experiment of Kleban and Clearwater.
The limits are 10,000 cells, and 1,000,000 replays (cells × repeats).`,
		Description: `tracekit sweep --preset blue-mountain --beta 0.5,0.57,0.66 --plot waits.pdf
tracekit sweep --like log.swf --levels 2,3,4 --load 0.7,0.9 --policy easy,jd --out results
tracekit sweep log.swf --procs 1152,1400 --policy easy,fairshare
tracekit sweep --repeats 1000 --out results --slurm -- --partition=short --time=30`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "repeats", Usage: "N: workloads for each cell; by default 20, and 1 for a LOG"},
			lossFlag(),
		}, workloadFlags(true), policyFlags(), runFlags(), plotFlags("the CDFs of wait and expansion factor"), logFlags(), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			request := readSweepRequest(f)
			figure := readFigureRequest(f, "plot")
			out := readOutput(f)
			if figure.wanted() {
				f.exclude("shard", "a shard has no result; draw it when you merge", "plot")
			}
			if err := f.err(); err != nil {
				return err
			}
			if err := figure.check(request.inputs()); err != nil {
				return err
			}
			result, err := c.sweep(ctx.Context, request, figure.wanted())
			if err != nil || result == nil {
				return err
			}
			if figure.wanted() {
				if err := c.drawSweep(ctx.Context, result, figure); err != nil {
					return err
				}
			}
			return out.print(c.stdout, result)
		},
	}
}

// runRequest is what runFlags say.
type runRequest struct {
	out          string
	shard        sweep.Shard
	merge, slurm bool
	tasks        int
	sbatch       []string
}

func readRunRequest(f *flagReader, sbatch []string) runRequest {
	r := runRequest{
		out: parsed(f, "out", parseFileName), shard: parsed(f, "shard", parseShard), merge: f.Bool("merge"),
		slurm: f.Bool("slurm"), tasks: parsed(f, "tasks", parseCount), sbatch: sbatch,
	}
	f.exclude("slurm", "it does the sharding and the merge itself", "shard", "merge")
	f.exclude("merge", "a merge runs nothing", "shard")
	switch {
	case r.out == "" && (r.merge || r.slurm || r.shard.N > 0):
		f.refuse(errors.New("--slurm, --shard and --merge need a folder that all parts share; name it with --out"))
	case !r.slurm && (r.tasks > 0 || len(sbatch) > 0):
		f.refuse(errors.New("--tasks and options for sbatch have no effect without --slurm"))
	case r.tasks == 0:
		r.tasks = slurm.MaxTasks
	}
	return r
}

func parseShard(text string) (sweep.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, errIndex := strconv.ParseUint(strings.TrimSpace(before), 10, 31)
	n, errN := parseCount(after)
	if errIndex != nil || errN != nil || int(index) > n {
		return sweep.Shard{}, errors.New(
			"write part I of N as I/N, such as 2/8, with I from 0 to N − 1, or from 1 to N",
		)
	}
	return sweep.Shard{Index: int(index), N: n}, nil
}

// Package generatecmd is tracekit generate.
package generatecmd

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/workloadflags"
	"tracekit/internal/render/units"
	"tracekit/internal/study/workload"
	"tracekit/internal/view"
	"tracekit/internal/view/workloadview"
	"tracekit/trace"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "generate",
		Usage:     "write a synthetic log, like a real one or a preset",
		ArgsUsage: "-o FILE",
		Description: `tracekit generate --preset blue-mountain -o mountain.swf
tracekit generate --like log.swf --beta 0.4 --jobs 1e6 -o burstier.parquet
tracekit generate --like log.swf --model exponential --load 0.9 -o poisson.swf.gz
tracekit generate --preset lublin --procs 256 --load 0.8 -o lublin.swf
tracekit generate --max-wait 1h..8h -o limits.parquet
tracekit generate --levels 4 -o - | tracekit replay -`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name:    "output",
				Aliases: []string{"o"},
				Usage:   "FILE: the log to write, or - for standard output",
			},
			command.OutputFormatFlag(),
			command.SeedFlag(""),
		}, workloadflags.Flags(false), limitFlags(), command.LogFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	workload workloadflags.Workload
	seed     uint64
	target   command.LogTarget
}

func readOptions(f *command.Flags) options {
	o := options{workload: workloadflags.Read(f), seed: f.Seed()}
	switch {
	case f.NArg() > 0:
		f.Refuse(errors.New(
			"generate takes no bare file name; name the file to write with -o, and a log to imitate with --like"))
	case !f.IsSet("output"):
		f.Refuse(errors.New("name the file to write, as in -o log.swf"))
	case o.workload.NumVariants() > 1:
		f.Refuse(errors.New(`one log has one β, load and size; "tracekit sweep" takes lists`))
	case o.workload.Like == "":
		workloadflags.RefuseLogFlags(f)
	}
	o.target = f.LogTarget(f.String("output"), o.workload.Like, trace.WriteOptions{})

	o.workload.MaxWait = readLimits(f, "max-wait")
	o.workload.MinDelay = readLimits(f, "min-delay")
	o.target.Options.Limits = o.workload.MaxWait != nil || o.workload.MinDelay != nil
	if o.target.Options.Limits && o.target.Options.Format == "swf" {
		f.Refuse(errors.New("SWF has no place for a job's maximum wait or minimum delay; write csv, parquet or arrow"))
	}
	return o
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := command.CheckOutput(o.target.Path); err != nil {
		return err
	}
	origin, err := o.workload.LoadOrigin(ctx, c)
	if err != nil {
		return err
	}
	recipe, err := origin.Recipe(o.workload.Variants()[0])
	if err != nil {
		return workloadflags.About(o.workload.Like, err)
	}
	workloadflags.Notice(c, recipe.Warnings())

	making := workloadview.Making{Version: command.Version, Seed: o.seed, Selection: o.workload.Input.Selection.Text}
	o.target.Options.Header = workloadview.Header(origin, recipe, making)
	o.target.Options.Like = origin.Log

	var warnings []workload.Warning
	bar := c.StartBar("writing "+view.ShortName(o.target.Path), int64(origin.Jobs()))
	notes, err := c.StreamLog(ctx, o.target, func(w *trace.Writer) (err error) {
		warnings, err = recipe.Generate(ctx, o.seed, bar, w.Write)
		return err
	})
	bar.Finish()
	if err != nil {
		return err
	}

	for _, notice := range workloadview.Notices(origin, recipe) {
		c.Notice(notice)
	}
	workloadflags.Notice(c, warnings)
	c.NoticeWritten(o.target, notes, units.Plural(origin.Jobs(), "job"))

	likeness, err := workloadflags.Likeness(ctx, c, origin, recipe, o.seed)
	for _, notice := range likeness {
		c.Notice(notice)
	}
	return err
}

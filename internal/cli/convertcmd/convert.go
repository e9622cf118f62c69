// Package convertcmd is tracekit convert.
package convertcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/trace"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "convert",
		Usage:     "write a log as SWF, CSV, Parquet or Arrow",
		ArgsUsage: "IN OUT",
		Description: `tracekit convert log.swf.gz log.parquet
tracekit convert sacct.txt public.swf.gz --anonymize --procs 4096 --timezone Europe/Berlin
tracekit convert pbs/accounting march.csv --from 2024-03-01 --to 2024-04-01
tracekit convert log.parquet - --output-format csv`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "anonymize", Usage: "replace IDs and names with numbers, and drop the header's texts"},
			&cli.StringFlag{Name: "procs", Usage: "N: the machine's size, to record in the header"},
			command.OutputFormatFlag(),
		}, command.LogFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	path   string
	input  command.Input
	procs  int
	target command.LogTarget
}

func readOptions(f *command.Flags) options {
	if f.NArg() != 2 {
		f.Refuse(fmt.Errorf("name the log to read and the file to write: %s", f.Usage()))
	}
	from, to := f.Args().Get(0), f.Args().Get(1)
	return options{
		path:   from,
		input:  f.Input(),
		procs:  command.Parsed(f, "procs", command.ParseCount),
		target: f.LogTarget(to, from, trace.WriteOptions{Anonymize: f.Bool("anonymize")}),
	}
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := command.CheckOutput(o.target.Path); err != nil {
		return err
	}
	log, err := c.LoadLog(ctx, o.path, o.input)
	if err != nil {
		return err
	}
	command.SetProcs(log.Table, o.procs)
	if selected := o.input.Selection.Text; selected != "" {
		log.Header = append(log.Header, job.Fact{Key: "Note", Value: "only the jobs of " + selected})
	}

	notes, err := write(ctx, c, log.Table, o.target)
	if err != nil {
		return err
	}
	if o.target.Options.Format == "swf" && log.Header.Procs() == job.Unknown {
		notes = append(notes,
			"the header has no MaxProcs, which many programs need; give the machine's size with --procs")
	}
	c.NoticeWritten(o.target, notes, units.Plural(log.Len(), "job"))
	return nil
}

func write(ctx context.Context, c *command.Console, t *job.Table, target command.LogTarget) ([]string, error) {
	bar := c.StartBar("writing "+view.ShortName(target.Path), 0)
	defer bar.Finish()
	if target.Path == "-" {
		return trace.Write(ctx, c.Stdout, t, target.Options)
	}
	return trace.Save(ctx, target.Path, t, target.Options)
}

package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/outfile"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/trace"
)

func convertCommand(c *console) *cli.Command {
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
			outputFormatFlag(),
		}, logFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			r := c.readConversion(f)
			if err := f.err(); err != nil {
				return err
			}
			return c.convert(ctx.Context, r)
		},
	}
}

type conversion struct {
	from  string
	input input
	to    logTarget
	procs int
}

func (c *console) readConversion(f *flagReader) conversion {
	if f.NArg() != 2 {
		f.refuse(
			fmt.Errorf("name the log to read and the file to write: %s %s", f.Command.HelpName, f.Command.ArgsUsage),
		)
	}
	r := conversion{from: f.Args().Get(0), input: readInput(f), procs: parsed(f, "procs", parseCount)}
	r.to = c.readLogTarget(f, f.Args().Get(1), r.from, trace.WriteOptions{Anonymize: f.Bool("anonymize")})
	return r
}

func (c *console) convert(ctx context.Context, r conversion) error {
	if err := outfile.Check(r.to.path); err != nil && r.to.path != "-" {
		return err
	}
	t, err := c.loadLog(ctx, r.from, r.input)
	if err != nil {
		return err
	}
	setProcs(t, r.procs)
	if selection := r.input.selection.String(); selection != "" {
		t.Header = append(t.Header, job.Fact{Key: "Note", Value: "only the jobs of " + selection})
	}

	bar := c.progress("writing "+shortName(r.to.path), 0)
	var notes []string
	if r.to.path == "-" {
		notes, err = trace.Write(ctx, c.stdout, t, r.to.options)
	} else {
		notes, err = trace.Save(ctx, r.to.path, t, r.to.options)
	}
	bar.finish()
	if err != nil {
		return err
	}
	if r.to.options.Format == "swf" && t.Header.Procs() == job.Unknown {
		notes = append(
			notes,
			"the header has no MaxProcs, which many programs need; give the machine's size with --procs",
		)
	}
	c.reportWritten(r.to, notes, units.Plural(t.Len(), "job"))
	return nil
}

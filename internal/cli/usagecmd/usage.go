// Package usagecmd is tracekit usage.
package usagecmd

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/render/units"
	"tracekit/internal/study/selection"
	"tracekit/internal/study/usage"
	"tracekit/internal/view/usageview"
	"tracekit/logstat"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	const category = "Expected wait"
	own := []cli.Flag{
		&cli.StringSliceFlag{Name: "by", Usage: "A,B: the fields that make a row; by default month"},
		&cli.StringFlag{Name: "procs", Usage: "N: the machine's size, for utilization; by default from the log"},
		&cli.BoolFlag{
			Category: category,
			Name:     "expected-wait",
			Usage:    "show the waits to expect, by partition, size and requested time",
		},
		&cli.StringFlag{Category: category, Name: "job-procs", Usage: "N: show the wait of a job of this size"},
		&cli.StringFlag{Category: category, Name: "job-time", Usage: "DURATION: the time that this job requests"},
	}
	return &cli.Command{
		Name:      "usage",
		Usage:     "sum up jobs, hours, utilization and waits, by month, user or account",
		ArgsUsage: "LOG",
		UsageText: `The fields of --by are year, quarter, month, week or day, and user, group, account, partition,
queue, qos, size, length (the requested time), gpus and outcome.
Hours are split at the edges of periods. Jobs and waits count in the period of their submit.`,
		Description: `tracekit usage sacct.txt --procs 4096 --timezone Europe/Berlin
tracekit usage sacct.txt --by account,user --from 2024-03-01 --to 2024-04-01
tracekit usage log.swf.gz --by week,queue --plot usage.pdf
tracekit usage sacct.txt --partition gpu --job-procs 16 --job-time 4h`,
		Flags:  slices.Concat(own, command.LogFlags(), command.PlotFlags("the use"), command.OutputFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	path  string
	by    []string
	procs int

	forecast bool
	job      usage.Job

	input  command.Input
	figure command.Figure
	output command.Output
}

func readOptions(f *command.Flags) options {
	o := options{
		path:  siteflags.LogPath(f.File()),
		by:    command.ParsedList(f, "by", command.OneOf(logstat.UsageFields())),
		procs: command.Parsed(f, "procs", command.ParseCount),
		job: usage.Job{
			Procs:     command.Parsed(f, "job-procs", command.ParseCount),
			Requested: command.Parsed(f, "job-time", command.Above0(units.ParseDuration)),
		},
		input:  f.Input(),
		figure: f.Plot(),
		output: f.Output(),
	}
	if len(o.by) == 0 {
		o.by = []string{"month"}
	}
	f.Check("by", strings.Join(o.by, ","), logstat.UsageOptions{By: o.by}.Validate())

	o.forecast = f.Bool("expected-wait") || f.IsSet("job-procs")
	for _, name := range []string{"expected-wait", "job-procs"} {
		f.Exclude(name, "the expected wait is a table of its own", "by", "plot")
	}
	if f.IsSet("job-time") && !f.IsSet("job-procs") {
		f.Refuse(errors.New("--job-time needs the job's size too, as in --job-procs 16"))
	}
	return o
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := o.figure.Check(o.path); err != nil {
		return err
	}
	log, err := c.LoadLog(ctx, o.path, o.input)
	if err != nil {
		return err
	}
	if o.forecast {
		return printForecast(ctx, c, log, o)
	}

	command.SetProcs(log.Table, o.procs)
	result, err := usage.Measure(ctx, log, o.by)
	if err != nil {
		return command.About(o.path, err)
	}
	answer := usageview.Answer{Path: o.path, Result: result}
	if o.figure.Wanted() {
		if err := c.BuildFigure(ctx, answer.Figure, o.figure); err != nil {
			return err
		}
	}
	c.NoticeNotes(o.output, answer.Warnings())
	return c.Print(o.output, answer)
}

func printForecast(ctx context.Context, c *command.Console, log selection.Log, o options) error {
	forecast, err := usage.Expect(ctx, log, o.job)
	if err != nil {
		return command.About(o.path, err)
	}
	answer := usageview.Forecast{Path: o.path, Forecast: forecast}
	c.NoticeNotes(o.output, answer.Warnings())
	return c.Print(o.output, answer)
}

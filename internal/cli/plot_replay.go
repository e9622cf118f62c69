package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/units"
	"tracekit/plots"
	"tracekit/replay"
)

var replayKinds = []struct {
	kind          plots.Kind
	usage, detail string
}{
	{plots.Waits, "the CDF of replayed waits, with a curve for each policy", jobsThatRan},
	{plots.Expansion, "the CDF of the expansion factor, 1 + wait / run", jobsThatRan},
	{plots.Slowdown, "the CDF of the bounded slowdown", jobsThatRan},
	{plots.Utilization, "the share of processors in use, over time", meansOverTime},
	{plots.Queue, "the number of jobs waiting, over time", meansOverTime},
	{plots.Gantt, "which jobs ran when, in a panel for each policy",
		periodHelp + "\nWithout it, a long log shows a short period from its middle."},
}

const (
	jobsThatRan   = "A curve covers the jobs that ran, and the legend gives the share that were denied."
	periodHelp    = "--xrange chooses the period, by dates or by durations from the first submit."
	meansOverTime = periodHelp + "\nA period with too many steps to see is drawn as means over equal intervals."
)

func replayPlotCommands(c *console) []*cli.Command {
	var list []*cli.Command
	for _, k := range replayKinds {
		examples := `tracekit plot KIND log.swf --policy fcfs,easy -o KIND.pdf
tracekit plot KIND log.swf --policy easy,recorded --xrange 30d..32d -o KIND.png`
		if k.detail == jobsThatRan {
			examples = strings.Replace(examples, "--xrange 30d..32d", "--warmup 5%", 1)
		}
		list = append(list, &cli.Command{
			Name:        string(k.kind),
			Usage:       k.usage,
			ArgsUsage:   "LOG -o FILE",
			UsageText:   k.detail,
			Description: strings.ReplaceAll(examples, "KIND", string(k.kind)),
			Flags: slices.Concat(
				figureFileFlags(),
				replayFlags(),
				logFlags(),
				[]cli.Flag{findFlag(&cli.Command{Flags: outputFlags()}, "seed")},
			),
			Action: func(ctx *cli.Context) error { return c.plotReplay(ctx, k.kind) },
		})
	}
	return list
}

func (c *console) plotReplay(ctx *cli.Context, kind plots.Kind) error {
	f := &flagReader{Context: ctx}
	path := f.files(false)[0]
	request := readReplayRequest(f)
	figure := replayFigure{figureRequest: readFigureFile(f), kind: kind}
	figure.checkScales(f)
	if err := f.err(); err != nil {
		return err
	}
	if err := figure.check([]string{path}); err != nil {
		return err
	}
	e, err := c.loadExperiment(ctx.Context, path, request)
	if err != nil {
		return err
	}
	schedules := make([]*replay.Schedule, len(e.names))
	err = c.runExperiment(ctx.Context, e, func(i int, s *replay.Schedule) error {
		schedules[i] = s
		return nil
	})
	if err != nil {
		return err
	}
	for _, note := range e.notes {
		c.notice(note)
	}
	return c.writeReplayFigure(ctx.Context, figure, e, schedules)
}

// replayFigure says which figure to draw of an experiment.
type replayFigure struct {
	figureRequest
	kind plots.Kind
}

// replayPlotFlags give a command that replays its --plot.
func replayPlotFlags() []cli.Flag {
	var kinds []string
	for _, k := range replayKinds {
		kinds = append(kinds, string(k.kind))
	}
	return append(
		plotFlags("the policies side by side"),
		choiceFlag{StringFlag: &cli.StringFlag{Category: figureCategory, Name: "plot-kind",
			Usage: "KIND: waits (the default), " + strings.Join(kinds[1:], ", ")}, choices: kinds},
	)
}

func readReplayFigure(f *flagReader) replayFigure {
	r := replayFigure{figureRequest: readFigureRequest(f, "plot"), kind: plots.Waits}
	if f.IsSet("plot-kind") {
		r.kind = plots.Kind(f.choice("plot-kind"))
		if !r.wanted() {
			f.refuse(errors.New("--plot-kind is for a figure; name its file with --plot"))
		}
	}
	r.checkScales(f)
	return r
}

func (r replayFigure) checkScales(f *flagReader) {
	switch {
	case r.x.log(false) && slices.Contains([]plots.Kind{plots.Utilization, plots.Queue, plots.Gantt}, r.kind):
		f.refuse(errors.New("a time axis cannot be logarithmic; drop --xscale"))
	case r.y.log(false) && r.kind == plots.Gantt:
		f.refuse(errors.New("the processors of a Gantt chart cannot be on a log axis; drop --yscale"))
	}
}

// writeReplayFigure draws the schedules of e's policies, if a figure is wanted.
func (c *console) writeReplayFigure(
	ctx context.Context,
	r replayFigure,
	e *experiment,
	schedules []*replay.Schedule,
) error {
	if !r.wanted() {
		return nil
	}
	runs := make([]plots.Run, len(schedules))
	for i, s := range schedules {
		runs[i] = plots.Run{Name: e.names[i], Schedule: s}
	}
	description := plots.NewReplay(r.kind, runs...)
	description.Trim = e.request.trim
	description.LogY = r.y.log(false)
	if err := r.x.shape(&description.X); err != nil {
		return err
	}
	figure, err := description.Figure()
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", r.path, err)
	}
	if r.kind == plots.Gantt && description.X.Min == nil && description.X.Max == nil && *figure.X.Min > 0 {
		c.notice(fmt.Sprintf("the chart shows %s from the middle of the log; choose another period with --xrange",
			units.Duration(*figure.X.Max-*figure.X.Min)))
	}
	return c.writeFigure(ctx, figure, r.figureRequest)
}

package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/study/burst"
	"tracekit/plots"
)

// burstKind is a figure of burstiness.
type burstKind struct {
	name, usage, detail string
	several             bool // whether it takes several logs
	figure              func(logs []burstLog, seed uint64) (plots.Figure, error)
}

// burstLog is what those figures need of a log.
type burstLog struct {
	path, name string
	burst.Arrivals
	jobs *selectedLog // only of a lone log
}

const cycleHelp = `Hours are those of the log's time zone, which --timezone sets. Without a calendar, they count
from the first submit. Several logs are each drawn relative to their mean rate.`

var (
	dailyKind = burstKind{
		name:    "daily",
		usage:   "the rate of submits in each hour of the day",
		detail:  cycleHelp,
		several: true,
		figure:  dailyFigure,
	}
	weeklyKind = burstKind{
		name:    "weekly",
		usage:   "the rate of submits in each hour of the week",
		detail:  cycleHelp,
		several: true,
		figure:  weeklyFigure,
	}
	flurriesKind = burstKind{
		name:    "flurries",
		usage:   "the jobs submitted over time, with each user's floods marked",
		detail:  "A flurry is one user's jobs within 24 hours, if they are twice as many as all users submit on a\nmedian day, and at least 100.",
		several: false,
		figure:  flurriesFigure,
	}
	correlationKind = burstKind{
		name:    "autocorrelation",
		usage:   "how alike gaps are, against how many jobs lie between them",
		detail:  "It correlates the ranks of the gaps, as a few long gaps would swamp the rest.",
		several: true,
		figure:  correlationFigure,
	}
	dispersionKind = burstKind{
		name:    "dispersion",
		usage:   "the variance over the mean of counts of jobs, against the time scale",
		detail:  "Poisson arrivals have 1 at every scale. One log is drawn beside its gaps shuffled, which\nkeeps their tail and removes their order.",
		several: true,
		figure:  dispersionFigure,
	}
)

func burstCommands(c *console) []*cli.Command {
	var list []*cli.Command
	for _, k := range []burstKind{dailyKind, weeklyKind, correlationKind, dispersionKind, flurriesKind} {
		logs := "LOG"
		example := "tracekit plot KIND log.swf --size double-column -o KIND.svg --data KIND.csv"
		if k.several {
			logs = "LOG…"
			example = "tracekit plot KIND a.swf b.swf --no-flurries -o KIND.svg --data points.csv"
		}
		list = append(list, &cli.Command{
			Name: k.name, Usage: k.usage, ArgsUsage: logs + " -o FILE", UsageText: k.detail,
			Description: strings.ReplaceAll("tracekit plot KIND log.swf -o KIND.pdf\n"+example, "KIND", k.name),
			Flags:       slices.Concat(figureFileFlags(), logFlags(), []cli.Flag{seedFlag("")}),
			Action:      func(ctx *cli.Context) error { return c.plotBurst(ctx, k) },
		})
	}
	return list
}

func (c *console) plotBurst(ctx *cli.Context, k burstKind) error {
	f := &flagReader{Context: ctx}
	files := f.files(k.several)
	in := readInput(f)
	request := readFigureFile(f)
	seed := readSeed(f)
	if request.x.log(false) && k.name != correlationKind.name && k.name != dispersionKind.name {
		f.refuse(errors.New("a time axis cannot be logarithmic; drop --xscale"))
	}
	if err := f.err(); err != nil {
		return err
	}
	if err := request.check(files); err != nil {
		return err
	}
	var logs []burstLog
	for i, name := range shortNames(files) {
		l, err := c.loadSelected(ctx.Context, files[i], in)
		if err != nil {
			return err
		}
		logs = append(logs, burstLog{path: files[i], name: name, Arrivals: burst.ArrivalsOf(l.Table), jobs: nil})
		if len(files) == 1 {
			logs[0].jobs = &l
		}
	}
	figure, err := k.figure(logs, seed)
	if err != nil {
		return err
	}
	return c.writeFigure(ctx.Context, figure, request)
}

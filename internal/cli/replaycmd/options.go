package replaycmd

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/files/outfile"
	"tracekit/internal/logs/schedule"
	"tracekit/internal/render/words"
	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/compare"
	"tracekit/plots"
)

func ownFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "list", Usage: "explain each policy in a line, and stop"},
		command.Choice(breakdown.Fields, &cli.StringFlag{
			Name:  "by",
			Usage: "FIELD: also measure by " + strings.Join(breakdown.Fields, ", "),
		}),
		&cli.StringFlag{Name: "baseline", Usage: "POLICY: compare with this one; by default easy, else the first"},
		&cli.StringFlag{Name: "baseline-procs", Usage: "N: compare with the baseline on a machine of this size"},
		replayflags.LossFlag(),
		&cli.StringFlag{Name: "schedule", Usage: "FILE: write each job's outcome; the extension gives the format"},
		&cli.BoolFlag{Name: "check", Usage: "verify each schedule: capacity, windows, promises and work"},
	}
}

func plotFlags() []cli.Flag {
	kinds := words.Strings([]plots.Kind{
		plots.Waits, plots.Expansion, plots.Slowdown, plots.Utilization, plots.Queue, plots.Gantt,
	})
	kind := command.Choice(kinds, &cli.StringFlag{
		Category: command.FigureCategory,
		Name:     "plot-kind",
		Usage:    "KIND: waits (the default), " + strings.Join(kinds[1:], ", "),
	})
	return append(command.PlotFlags("the policies side by side"), kind)
}

type options struct {
	output command.Output
	list   bool // if set, none of the rest is

	experiment replayflags.Experiment
	compare    compare.Options
	arrivals   compare.Arrivals // without kinds, for the log's own gaps
	figure     replayflags.Figure
	schedule   schedule.File // without a path, if none is wanted
	site       siteOptions
}

func readOptions(f *command.Flags) options {
	o := options{output: f.Output(), list: f.Bool("list")}
	if o.list {
		return o
	}
	o.experiment = replayflags.ReadExperiment(f)
	o.experiment.Baseline = command.Parsed(f, "baseline", parseBaseline)
	o.compare = compare.Options{
		By:            f.Choice("by"),
		Weights:       replayflags.ReadLoss(f),
		BaselineProcs: command.Parsed(f, "baseline-procs", command.ParseCount),
		Check:         f.Bool("check"),
	}
	o.site = readSiteOptions(f)
	o.figure = readFigure(f)
	o.arrivals = readArrivals(f, o.experiment.Names)
	o.schedule = readScheduleFile(f, o.experiment, o.figure.Data)
	o.compare.KeepSchedules = o.figure.Wanted() || o.schedule.Path != ""

	onlyRecorded := o.experiment.Baseline == "" && slices.Equal(o.experiment.Names, []string{compare.Recorded})
	if o.compare.BaselineProcs > 0 && onlyRecorded && !o.experiment.AtSite() {
		f.Refuse(errors.New("--baseline-procs needs a policy to simulate, such as easy"))
	}
	f.Exclude("baseline-procs", "vary one thing at a time", "arrivals")
	return o
}

func parseBaseline(text string) (string, error) {
	name, err := replayflags.ParsePolicyName(text)
	if name == compare.Recorded || name == compare.All {
		return "", errors.New("the baseline must be one simulated policy, such as easy")
	}
	return name, err
}

func readFigure(f *command.Flags) replayflags.Figure {
	target := f.Plot()
	kind := plots.Waits
	if f.IsSet("plot-kind") {
		kind = plots.Kind(f.Choice("plot-kind"))
		if !target.Wanted() {
			f.Refuse(errors.New("--plot-kind is for a figure; name its file with --plot"))
		}
	}
	return replayflags.NewFigure(f, target, kind)
}

// readScheduleFile refuses a file that the command reads, or writes the figure's points to.
func readScheduleFile(f *command.Flags, e replayflags.Experiment, pointsFile string) schedule.File {
	if !f.IsSet("schedule") {
		return schedule.File{}
	}
	path := f.String("schedule")
	file, err := schedule.NewFile(path)
	f.Check("schedule", path, err)
	f.Check("schedule", path, f.CheckNotLog(path, e.Path))
	for _, other := range []string{e.SharesFile, e.StreamsFile, e.Site.Name, e.BaselineSite, pointsFile} {
		if filepath.Clean(other) == filepath.Clean(path) || outfile.Same(other, path) {
			f.Check("schedule", path, errors.New("this command reads or writes that file already; name another"))
		}
	}
	return file
}

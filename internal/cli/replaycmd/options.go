package replaycmd

import (
	"errors"
	"fmt"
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
	"tracekit/internal/view/replayview"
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
		replayflags.ResampleFlag(),
		replayflags.MeasureFlag("of several logs, or a ranking"),
		&cli.StringFlag{Name: "schedule", Usage: "FILE: write each job's outcome; the extension gives the format"},
		&cli.BoolFlag{Name: "check", Usage: "verify each schedule: capacity, windows, promises and work"},
	}
}

func plotFlags() []cli.Flag {
	kinds := words.Strings([]plots.Kind{
		plots.Waits, plots.Expansion, plots.Slowdown, plots.Utilization, plots.Queue, plots.Gantt,
		replayview.Ranking, replayview.Change,
	})
	kind := command.Choice(kinds, &cli.StringFlag{
		Category: command.FigureCategory,
		Name:     "plot-kind",
		Usage:    "KIND: " + strings.Join(kinds, ", "),
	})
	return append(command.PlotFlags("the policies side by side"), kind)
}

type options struct {
	output command.Output
	list   bool // if set, none of the rest is

	paths      []string
	experiment replayflags.Experiment // on the first of the paths
	measure    compare.Measure
	compare    compare.Options
	arrivals   compare.Arrivals   // without kinds, for the log's own gaps
	figure     replayflags.Figure // without a kind, if that is ours to choose
	schedule   schedule.File      // without a path, if none is wanted
	site       siteOptions
}

func readOptions(f *command.Flags) options {
	o := options{output: f.Output(), list: f.Bool("list")}
	if o.list {
		return o
	}
	o.paths = f.Files()
	o.experiment = replayflags.ReadExperimentOn(f, o.paths[0])
	o.measure = replayflags.ReadMeasure(f)
	o.experiment.Baseline = command.Parsed(f, "baseline", parseBaseline)
	o.compare = compare.Options{
		By:            f.Choice("by"),
		Weights:       replayflags.ReadLoss(f),
		BaselineProcs: command.Parsed(f, "baseline-procs", command.ParseCount),
		Check:         f.Bool("check"),
		Resamples:     replayflags.ReadResample(f),
	}
	o.site = readSiteOptions(f)
	o.figure = readFigure(f)
	o.arrivals = readArrivals(f, o.experiment.Names)
	o.schedule = readScheduleFile(f, o.experiment, o.figure.Data)

	onlyRecorded := o.experiment.Baseline == "" && slices.Equal(o.experiment.Names, []string{compare.Recorded})
	if o.compare.BaselineProcs > 0 && onlyRecorded && !o.experiment.AtSite() {
		f.Refuse(errors.New("--baseline-procs needs a policy to simulate, such as easy"))
	}
	if o.compare.Resamples > 0 && onlyRecorded && !o.experiment.AtSite() {
		f.Refuse(errors.New("--resample needs a policy to simulate, such as easy"))
	}
	f.Exclude("baseline-procs", "vary one thing at a time", "arrivals")
	f.Exclude("resample", "each makes other workloads of the log", "arrivals")
	if len(o.paths) > 1 {
		o.checkSeveralLogs(f)
	} else if f.IsSet("measure") && (!o.figure.Wanted() || o.figure.Kind != "" && !showsMeasure(o.figure.Kind)) {
		f.Refuse(errors.New("--measure is for several logs, or for a figure of the kind ranking or change"))
	}
	return o
}

// checkSeveralLogs refuses what belongs to one log.
func (o options) checkSeveralLogs(f *command.Flags) {
	for _, name := range []string{"site", "schedule", "arrivals"} {
		if f.IsSet(name) {
			f.Refuse(fmt.Errorf("--%s is for one log, not %d; run the command for each", name, len(o.paths)))
		}
	}
	if f.IsSet("by") && o.output.Format != "json" && o.output.Format != "csv" {
		f.Refuse(errors.New("the table of several logs has no room for --by; add --format csv or --json"))
	}
	if replayflags.OverTime(o.figure.Kind) {
		f.Refuse(fmt.Errorf("--plot-kind %s is for one log, as logs have no time in common", o.figure.Kind))
	}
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
	kind := plots.Kind(f.Choice("plot-kind"))
	if kind != "" && !target.Wanted() {
		f.Refuse(errors.New("--plot-kind is for a figure; name its file with --plot"))
	}
	if kind == "" && target.Wanted() && f.IsSet("measure") && !f.IsSet("resample") {
		kind = replayview.Ranking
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

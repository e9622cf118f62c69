package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/logstat"
)

func infoCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "sum up a log, its burstiness and the problems in its data",
		ArgsUsage: "LOG…",
		Description: `tracekit info log.swf.gz
tracekit info log.swf --queue express --from 2001-01-01 --to 2002-01-01
tracekit info sacct.txt --timezone Europe/Berlin --procs 4096
tracekit info logs/*.swf --format csv`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "procs", Usage: "N: the machine's size; by default the log's header tells"},
		}, logFlags(), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			files := f.files(true)
			procs := parsed(f, "procs", parseCount)
			in := readInput(f)
			out := readOutput(f)
			if err := f.err(); err != nil {
				return err
			}
			var result infoResult
			for i, name := range shortNames(files) {
				l, err := c.loadSelected(ctx.Context, files[i], in)
				if err != nil {
					return err
				}
				setProcs(l.Table, procs)
				result = append(result, newLogInfo(files[i], name, l, in))
			}
			return out.print(c.stdout, result)
		},
	}
}

type infoResult []logInfo

type logInfo struct {
	path, name, format, selection string
	locate                        func(line int) (file string, lineInFile int)
	logstat.Overview
	burstiness burstiness
}

func newLogInfo(path, name string, l selectedLog, in input) logInfo {
	return logInfo{
		path:       path,
		name:       name,
		format:     l.Format,
		selection:  in.selection.String(),
		locate:     l.Empty().Locate,
		Overview:   logstat.Summarize(l.Table),
		burstiness: measureBurstiness(l),
	}
}

func (l logInfo) users() float64 { return cmp.Or(float64(l.Users), math.NaN()) }

func (r infoResult) doc() *table.Doc {
	d := new(table.Doc)
	for _, l := range r {
		l.addSummary(d)
		l.burstiness.addTo(d, l.name)
		l.addProblems(d)
	}
	return d
}

func (l logInfo) addSummary(d *table.Doc) {
	d.Paragraph(l.headline())
	d.Table(l.facts())
	d.Table(l.distributions())
}

const noProblems = "No data problems were found."

func (l logInfo) addProblems(d *table.Doc) {
	if len(l.Problems) == 0 {
		d.Paragraph(noProblems)
	} else {
		d.Table(l.problems())
	}
}

func (l logInfo) headline() string {
	text := l.name + ": " + units.Plural(l.Jobs, "job")
	if l.Users > 0 {
		text += " of " + units.Plural(l.Users, "user")
	}
	text += " over " + units.Duration(l.Span)
	if !math.IsNaN(l.OfferedLoad) {
		text += ", at an offered load of " + units.Percent(l.OfferedLoad)
	}
	return text + "."
}

func (l logInfo) facts() *table.Table {
	t := &table.Table{Caption: l.headline(), Columns: table.Columns(2, "", "")}
	add := func(label, text string) {
		if text != "" {
			t.Row(table.Text(label), table.Text(text))
		}
	}
	add("format", l.format)
	add("selection", l.selection)
	add("computer", l.Computer)
	add("installation", l.Installation)
	procs := "not stated (--procs gives the load)"
	if !math.IsNaN(l.Procs) {
		procs = units.Exact(l.Procs)
	}
	if !math.IsNaN(l.PeakProcs) {
		procs += "; the recorded jobs use up to " + units.Exact(l.PeakProcs) + " at once"
	}
	add("processors", procs)
	if !l.First.IsZero() {
		add(
			"submitted",
			fmt.Sprintf("%s to %s (%s)", l.First.Format(minuteLayout), l.Last.Format(minuteLayout), l.First.Location()),
		)
	}
	if l.Gaps.N > 0 {
		add(
			"zero gaps",
			fmt.Sprintf("%s (%s)", units.Count(l.ZeroGaps), units.Percent(float64(l.ZeroGaps)/float64(l.Gaps.N))),
		)
	}
	return t
}

func (l logInfo) distributions() *table.Table {
	t := &table.Table{
		Caption: "The jobs of " + l.name + ".",
		Columns: table.Columns(1, "", "known", "mean", "min", "median", "95th pct", "max"),
	}
	add := func(label string, s logstat.Summary, write func(float64) string) {
		row := []table.Cell{table.Text(label), table.Number(units.Count(s.N))}
		for _, v := range []float64{s.Mean, s.Min, s.Median, s.P95, s.Max} {
			row = append(row, table.Number(write(v)))
		}
		t.Row(row...)
	}
	add("gap", l.Gaps, units.Duration)
	add("processors", l.Sizes, units.Short)
	add("run time", l.Runs, units.Duration)
	add("wait time", l.Waits, units.Duration)
	return t
}

func (l logInfo) problems() *table.Table {
	t := &table.Table{
		Caption: "Data problems in " + l.name + ".",
		Columns: table.Columns(1, "data problem", "count", "first line"),
	}
	for _, p := range l.Problems {
		line := table.Int(p.FirstLine)
		if p.FirstLine == job.Unknown {
			line = table.Number(units.Missing)
		} else if file, number := l.locate(p.FirstLine); file != "" {
			line = table.Text(fmt.Sprintf("%s:%d", file, number))
		}
		t.Row(table.Text(p.Kind.Describe()), table.Number(units.Count(p.Count)), line)
	}
	return t
}

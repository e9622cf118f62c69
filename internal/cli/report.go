package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/outfile"
	"tracekit/internal/render/shell"
	"tracekit/internal/view/report"
	"tracekit/job"
	"tracekit/plots"
)

func reportCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "put the findings on a log into one HTML file",
		ArgsUsage: "LOG -o FILE.html",
		UsageText: `The file works offline. It has the findings, the log's summary and data problems, the fits,
burstiness and a comparison of policies, and each figure has the command that redraws it.
By default the policies are fcfs, easy and easy-sjbf, beside the recorded schedule.`,
		Description: `tracekit report log.swf.gz -o report.html
tracekit report log.swf --from 2024-01-01 --no-flurries -o 2024.html
tracekit report log.swf --procs 8192 --policy easy,fairshare -o report.html`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{
				Name:    "output",
				Aliases: []string{"o"},
				Usage:   "FILE: the report, as .html, or - for standard output",
			},
			&cli.StringFlag{Name: "title", Usage: "TEXT: the report's title; by default the log's name"},
			&cli.StringFlag{
				Name:  "repeats",
				Usage: "N: replays with each kind of arrivals, or 0; by default 10, fewer if large",
			},
			seedFlag(""),
		}, replayFlags(), logFlags()),
		Action: c.writeReport,
	}
}

func (c *console) writeReport(ctx *cli.Context) error {
	f := &flagReader{Context: ctx}
	r := &reporter{console: c, flags: f, path: f.files(false)[0], request: readReplayRequest(f), repeats: byLogSize}
	file := parsed(f, "output", parseReportFile)
	if !f.IsSet("output") {
		f.refuse(errors.New("name the report's file, as in -o report.html"))
	}
	if f.IsSet("repeats") {
		r.repeats = parsed(f, "repeats", wholeNumber(0, mostArrivalRepeats))
	}
	if err := f.err(); err != nil {
		return err
	}
	if err := (figureRequest{path: file}).check([]string{r.path}); err != nil {
		return err
	}
	if err := r.build(ctx.Context); err != nil {
		return err
	}
	r.sign()
	if file == "-" {
		return r.page.Write(c.stdout)
	}
	return outfile.Write(ctx.Context, file, r.page.Write)
}

func parseReportFile(path string) (string, error) {
	if extension := strings.ToLower(filepath.Ext(path)); path != "-" && extension != ".html" && extension != ".htm" {
		return "", errors.New("a report is a web page, so its name must end in .html")
	}
	return path, nil
}

// reporter builds the report on one log, from the results that the other commands print.
type reporter struct {
	*console
	flags   *flagReader
	path    string
	request replayRequest
	repeats int

	log       selectedLog
	infoFlags []cli.Flag // that give info the report's summary
	page      report.Page
}

// byLogSize leaves the number of repeats to the report.
const byLogSize = -1

func (r *reporter) build(ctx context.Context) (err error) {
	if err := r.loadPolicyFiles(&r.request.policyRequest); err != nil {
		return err
	}
	r.log, err = r.loadSelected(ctx, r.path, r.request.input)
	if err != nil {
		return err
	}
	r.page.Title = r.flags.String("title")
	if r.page.Title == "" {
		r.page.Title = "Job log report: " + shortName(r.path)
	}
	// Of a log that states its machine, --procs changes only the replays.
	r.infoFlags = logFlags()
	if r.log.Header.Procs() == job.Unknown {
		setProcs(r.log.Table, r.request.workload.Procs)
		r.infoFlags = append(r.infoFlags, findFlag(r.flags.Command, "procs"))
	}
	info := newLogInfo(r.path, shortName(r.path), r.log, r.request.input)
	r.addSummary(info)
	r.addFits(ctx)
	r.addBurstiness(info.burstiness)
	if err := r.addReplays(ctx); err != nil {
		return err
	}
	return ctx.Err()
}

// sign says how the report was made.
func (r *reporter) sign() {
	r.page.Footer = fmt.Sprintf(
		"Made by tracekit %s with the command below. The commands on this page run in the folder where that one did.",
		version,
	)
	if r.path == "-" {
		r.page.Footer += " The log came from standard input, and they read it from there too."
	}
	own := slices.DeleteFunc(
		slices.Clone(r.flags.Command.Flags),
		func(flag cli.Flag) bool { return flag.Names()[0] == "output" },
	)
	// Not the report's own name, which would make the same report differ from file to file.
	r.page.Command = r.command("report", own, "-o", "report.html")
}

func (r *reporter) section(id, title string) *report.Section {
	s := &report.Section{ID: id, Title: title}
	r.page.Sections = append(r.page.Sections, s)
	return s
}

func (r *reporter) find(s *report.Section, sentences ...string) {
	r.page.Findings = append(
		r.page.Findings,
		report.Finding{Text: strings.TrimSpace(strings.Join(sentences, " ")), Section: s},
	)
}

// omit says why a whole section is empty, there and among the findings.
func (r *reporter) omit(s *report.Section, text string) {
	s.Say(text)
	r.find(s, text)
	r.noticeAbout(r.path, text)
}

// cause is an error about the log, without the log's name.
func (r *reporter) cause(err error) string {
	return strings.TrimPrefix(err.Error(), displayName(r.path)+": ")
}

// command returns the line that runs a command on the log, with those of the given
// flags that the user set, and then further words.
func (r *reporter) command(name string, flags []cli.Flag, further ...string) string {
	path := r.path
	if isFlag(path) {
		path = "./" + path
	}
	words := slices.Concat([]string{"tracekit"}, strings.Fields(name), []string{path})
	for _, flag := range flags {
		name := flag.Names()[0]
		values := []string{r.flags.String(name)}
		if _, list := flag.(*cli.StringSliceFlag); list {
			values = r.flags.StringSlice(name)
		}
		for _, value := range values {
			switch {
			case !r.flags.IsSet(name):
			case !takesValue(flag):
				if r.flags.Bool(name) {
					words = append(words, dashed(name))
				}
			case strings.HasPrefix(value, "-"):
				words = append(words, dashed(name)+"="+value)
			default:
				words = append(words, dashed(name), value)
			}
		}
	}
	return shell.Command(append(words, further...)...)
}

// draw adds a figure to a section, or says why there is none.
func (r *reporter) draw(s *report.Section, name, caption, command string, figure func() (plots.Figure, error)) {
	f, err := figure()
	if err == nil {
		err = s.Draw(f, caption, command)
	}
	if err != nil {
		s.Say(fmt.Sprintf("The figure %q is left out: %s.", name, r.cause(err)))
	}
}

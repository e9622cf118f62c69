// Package explaincmd is tracekit explain.
package explaincmd

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/files/outfile"
	"tracekit/internal/study/explain"
	"tracekit/internal/study/sites"
	"tracekit/internal/view/explainview"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	own := []cli.Flag{
		command.Choice(explain.Fields, &cli.StringFlag{
			Name:  "by",
			Usage: "FIELD: also give the causes by user, account, partition, size, month, …",
		}),
		&cli.StringFlag{Name: "procs", Usage: "N: the recorded machine's size, or that of the --partition"},
		&cli.BoolFlag{Name: "no-check", Usage: "do not test the inference on the second half of the log"},
		jobFlag(),
		siteflags.SiteFlag(),
		&cli.StringFlag{
			Category: siteflags.Category,
			Name:     "output",
			Aliases:  []string{"o"},
			Usage:    "FILE: write the site as TOML, to read, correct and replay",
		},
	}
	figure := command.PlotFlags("the causes over time")
	return &cli.Command{
		Name:      "explain",
		Usage:     "show why jobs waited, and find the site's outages and limits",
		ArgsUsage: "LOG",
		Description: `tracekit explain log.swf.gz
tracekit explain sacct.txt --procs 4096 --by account --plot causes.pdf
tracekit explain sacct.txt --user ada --from 2024-03-01
tracekit explain sacct.txt --job 4711
tracekit explain log.swf -o site.toml
tracekit explain export/sacct.txt --site export`,
		Flags:  slices.Concat(own, command.LogFlags(), figure, command.OutputFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	path     string
	site     string
	siteFile string // to write
	by       string
	job      string
	noCheck  bool

	input  command.Input
	figure command.Figure
	output command.Output
}

func readOptions(f *command.Flags) options {
	command.Parsed(f, "procs", command.ParseCount) // the input carries its value
	return options{
		path:     siteflags.LogPath(f.File()),
		site:     cmp.Or(command.Parsed(f, "site", siteflags.ParseName), sites.Auto),
		siteFile: command.Parsed(f, "output", parseSiteFile),
		by:       f.Choice("by"),
		job:      readJob(f),
		noCheck:  f.Bool("no-check"),
		input:    f.Input(),
		figure:   f.Plot(),
		output:   f.Output(),
	}
}

func parseSiteFile(path string) (string, error) {
	if !strings.EqualFold(filepath.Ext(path), ".toml") {
		return "", errors.New("it takes the site, so name a .toml file; --plot takes a figure")
	}
	return path, nil
}

func run(ctx context.Context, c *command.Console, o options) error {
	if err := cmp.Or(command.CheckOutput(o.siteFile, o.path, o.site), o.figure.Check(o.path, o.site)); err != nil {
		return err
	}
	source, err := siteflags.Load(c, o.site)
	if err != nil {
		return err
	}
	log, err := c.LoadLog(ctx, o.path, o.input)
	if err != nil {
		return err
	}

	request := explain.Request{
		Log:      log,
		Site:     source,
		By:       o.by,
		NoCheck:  o.noCheck,
		Seed:     o.output.Seed,
		Progress: c.Progress(o.path),
	}
	if o.job != "" {
		return printJob(ctx, c, request, o)
	}
	result, err := explain.Run(ctx, request)
	if err != nil {
		return command.About(o.path, err)
	}

	answer := explainview.Answer{Path: o.path, Result: result}
	if err := writeFiles(ctx, c, answer, o); err != nil {
		return err
	}
	c.NoticeNotes(o.output, answer.Warnings())
	return c.Print(o.output, answer)
}

func writeFiles(ctx context.Context, c *command.Console, answer explainview.Answer, o options) error {
	if o.figure.Wanted() {
		if err := c.BuildFigure(ctx, answer.Figure, o.figure); err != nil {
			return err
		}
	}
	if o.siteFile == "" {
		return nil
	}

	if err := outfile.Write(ctx, o.siteFile, answer.WriteSite); err != nil {
		return err
	}
	c.Notice("wrote the site to " + o.siteFile + "; replay takes it with --site")
	return nil
}

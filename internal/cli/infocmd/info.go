// Package infocmd is tracekit info.
package infocmd

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/study/loginfo"
	"tracekit/internal/view"
	"tracekit/internal/view/infoview"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "summarize a log, its burstiness and the problems in its data",
		ArgsUsage: "LOG…",
		Description: `tracekit info log.swf.gz
tracekit info log.swf --queue express --from 2001-01-01 --to 2002-01-01
tracekit info sacct.txt --timezone Europe/Berlin --procs 4096
tracekit info logs/*.swf --format csv`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "procs", Usage: "N: the machine's size; by default from the log's header"},
		}, command.LogFlags(), command.OutputFlags()),
		Action: command.Action(c, readOptions, run),
	}
}

type options struct {
	paths  []string
	procs  int
	input  command.Input
	output command.Output
}

func readOptions(f *command.Flags) options {
	return options{
		paths:  f.Files(),
		procs:  command.Parsed(f, "procs", command.ParseCount),
		input:  f.Input(),
		output: f.Output(),
	}
}

func run(ctx context.Context, c *command.Console, o options) error {
	var result infoview.Result
	for i, name := range view.ShortNames(o.paths) {
		log, err := c.LoadLog(ctx, o.paths[i], o.input)
		if err != nil {
			return err
		}
		command.SetProcs(log.Table, o.procs)
		result = append(result, infoview.Log{Info: loginfo.Of(log), Path: o.paths[i], Name: name})
	}
	return c.Print(o.output, result)
}

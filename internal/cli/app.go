// Package cli wires tracekit's commands together. Each command has a package below this
// one, and package command has what they share.
package cli

import (
	"context"
	"errors"
	"io"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/convertcmd"
	"tracekit/internal/cli/explaincmd"
	"tracekit/internal/cli/fitcmd"
	"tracekit/internal/cli/generatecmd"
	"tracekit/internal/cli/hierarchycmd"
	"tracekit/internal/cli/infocmd"
	"tracekit/internal/cli/netcapcmd"
	"tracekit/internal/cli/plotcmd"
	"tracekit/internal/cli/replaycmd"
	"tracekit/internal/cli/reportcmd"
	"tracekit/internal/cli/sweepcmd"
	"tracekit/internal/cli/usagecmd"
)

// Exit statuses.
const (
	done       = 0
	failed     = 1
	wrongUsage = 2
	// Interrupted is the status after Ctrl-C, as shells have it.
	Interrupted = 130
)

// commands returns the commands, in the order of the help.
func commands(c *command.Console) []*cli.Command {
	return []*cli.Command{
		infocmd.New(c),
		usagecmd.New(c),
		fitcmd.New(c),
		explaincmd.New(c),
		replaycmd.New(c),
		plotcmd.New(c),
		reportcmd.New(c),
		convertcmd.New(c),
		generatecmd.New(c),
		sweepcmd.New(c),
		hierarchycmd.New(c),
		netcapcmd.New(c),
		completionCommand(c),
	}
}

// Run runs the command line args, which lacks the program's name, and returns the
// exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &command.Console{Stdin: stdin, Stdout: stdout, Stderr: stderr}
	err := run(ctx, c, args)
	switch {
	case err == nil:
		return done
	case ctx.Err() != nil:
		c.Notice("interrupted")
		return Interrupted
	}
	c.NoticeError(err)
	if errors.As(err, new(command.UsageError)) {
		return wrongUsage
	}
	return failed
}

func run(ctx context.Context, c *command.Console, args []string) error {
	app := &cli.App{
		Name:     "tracekit",
		HelpName: "tracekit",
		Usage:    "answers from the job logs and packet captures of HPC clusters",
		Description: `tracekit info log.swf
tracekit fit log.swf.gz --plot fit.pdf
tracekit replay log.swf --policy all
sacct -a -X -P -o Submit | tracekit fit -`,
		Version:                   command.Version,
		Commands:                  commands(c),
		Reader:                    c.Stdin,
		Writer:                    c.Stdout,
		ErrWriter:                 c.Stderr,
		CustomAppHelpTemplate:     groupHelp,
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {}, // Run reports, and main exits
	}
	prepare(app.Commands)
	root := &cli.Command{Name: app.Name, Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	if last := len(args) - 1; last >= 0 && args[last] == completeFlag {
		return complete(c.Stdout, root, args[:last])
	}

	args, err := reorder(c, root, args)
	if err != nil {
		return command.UsageError{Err: err}
	}
	return app.RunContext(ctx, append([]string{app.Name}, args...))
}

// prepare gives commands what all of them have in common.
func prepare(commands []*cli.Command) {
	for _, cmd := range commands {
		cmd.HideHelpCommand = true // or a file named "help" would print the help
		cmd.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return command.UsageError{Err: err} }
		cmd.CustomHelpTemplate = commandHelp
		if len(cmd.Subcommands) > 0 {
			cmd.CustomHelpTemplate = groupHelp
			prepare(cmd.Subcommands)
		}
	}
}

// Package cli is tracekit's command line, with a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/convertcmd"
	"tracekit/internal/cli/fitcmd"
	"tracekit/internal/cli/generatecmd"
	"tracekit/internal/cli/hierarchycmd"
	"tracekit/internal/cli/infocmd"
	"tracekit/internal/cli/netcapcmd"
	"tracekit/internal/cli/replaycmd"
	"tracekit/internal/cli/sweepcmd"
	"tracekit/internal/render/table"
)

// version is the tool's version.
const version = "0.1.0"

// Exit statuses.
const (
	done       = 0
	failed     = 1
	wrongUsage = 2
	// Interrupted is the status after Ctrl-C, as shells have it.
	Interrupted = 130
)

// commands returns the commands, in the order of the help.
func commands(c *console) []*cli.Command {
	shared := &command.Console{Stdin: c.stdin, Stdout: c.stdout, Stderr: c.stderr}
	return []*cli.Command{
		infocmd.New(shared),

		fitcmd.New(shared),

		replaycmd.New(shared),

		plotCommand(c),

		reportCommand(c),

		convertcmd.New(shared),

		generatecmd.New(shared),

		sweepcmd.New(shared),

		hierarchycmd.New(shared),

		netcapcmd.New(shared),

		completionCommand(c),
	}
}

// console is the outside world of one run.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// notice tells the user something that is not part of the result.
func (c *console) notice(text string) {
	fmt.Fprintln(c.stderr, "tracekit: "+table.Printable(text))
}

// usageError is a fault in the command line, rather than in the input.
type usageError struct{ error }

// Run runs the command line args, which lacks the program's name, and returns the
// exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &console{stdin: stdin, stdout: stdout, stderr: stderr}
	err := c.run(ctx, args)
	switch {
	case err == nil:
		return done
	case ctx.Err() != nil:
		c.notice("interrupted")
		return Interrupted
	}
	c.notice(err.Error())
	if errors.As(err, new(usageError)) || errors.As(err, new(command.UsageError)) {
		return wrongUsage
	}
	return failed
}

func (c *console) run(ctx context.Context, args []string) error {
	app := &cli.App{
		Name:                      "tracekit",
		HelpName:                  "tracekit",
		Usage:                     "answers from the job logs and packet captures of HPC clusters",
		Description:               "tracekit info log.swf\ntracekit fit log.swf.gz --plot fit.pdf\ntracekit replay log.swf --policy all\nsacct -a -X -P -o Submit | tracekit fit -",
		Version:                   version,
		Commands:                  commands(c),
		Reader:                    c.stdin,
		Writer:                    c.stdout,
		ErrWriter:                 c.stderr,
		CustomAppHelpTemplate:     groupHelp,
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {}, // Run reports, and main exits
	}
	prepare(app.Commands)
	root := &cli.Command{Name: app.Name, Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	if n := len(args) - 1; n >= 0 && args[n] == completeFlag {
		return c.complete(root, args[:n])
	}
	args, err := c.arrange(root, args)
	if err != nil {
		return usageError{err}
	}
	return app.RunContext(ctx, append([]string{app.Name}, args...))
}

// prepare gives commands what all of them have in common.
func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.HideHelpCommand = true // or a file named "help" would print the help
		command.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return usageError{err} }
		command.CustomHelpTemplate = commandHelp
		if len(command.Subcommands) > 0 {
			command.CustomHelpTemplate = groupHelp
			prepare(command.Subcommands)
		}
	}
}

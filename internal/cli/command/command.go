// Package command has what all commands share: the console, the reading of flags, and the
// flags for input, output and figures.
//
// A command is two functions, which Action joins. One reads the flags into a plain struct
// of options. The other loads the input, calls one function of a library or a study, and
// hands the result to a view.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
	"tracekit/internal/view"
)

// Version is the tool's version.
const Version = "0.2.0"

// Console is the outside world of one run.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	noticing sync.Mutex
	bars     atomic.Int32 // that have been started on a terminal, and are not finished
}

// Notice tells the user something that is not part of the result. Any goroutine may call it.
func (c *Console) Notice(text string) {
	c.noticing.Lock()
	defer c.noticing.Unlock()
	start := ""
	if c.bars.Load() > 0 {
		start = "\r\x1b[K" // clears the bar, which draws itself again on the next line
	}
	fmt.Fprintln(c.Stderr, start+"tracekit: "+table.Printable(text))
}

// excerpter is an error with lines to show below its message, such as a text and a mark in it.
type excerpter interface {
	error
	Excerpt() []string
}

// NoticeError is Notice for the error that has ended a command.
func (c *Console) NoticeError(err error) {
	c.Notice(err.Error())
	if quoting, ok := errors.AsType[excerpter](err); ok {
		for _, line := range quoting.Excerpt() {
			fmt.Fprintln(c.Stderr, "  "+table.Printable(line))
		}
	}
}

// NoticeAbout is Notice for something about a file.
func (c *Console) NoticeAbout(path, text string) {
	c.Notice(view.DisplayName(path) + ": " + text)
}

// Action joins the two halves of a command. It calls run only if read refused no flag.
func Action[Options any](
	c *Console,
	read func(*Flags) Options,
	run func(context.Context, *Console, Options) error,
) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		flags := &Flags{Context: ctx, console: c}
		options := read(flags)
		if flags.fault != nil {
			return UsageError{Err: flags.fault}
		}
		return run(ctx.Context, c, options)
	}
}

// UsageError is a fault in the command line, rather than in the input.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// About makes an error name its file, once. A nil error stays nil.
func About(path string, err error) error {
	if err == nil {
		return nil
	}
	if system, ok := errors.AsType[*fs.PathError](err); ok && system.Path == path {
		err = system.Err
	}
	return fmt.Errorf("%s: %w", view.DisplayName(path), err)
}

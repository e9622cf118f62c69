package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/outfile"
	"tracekit/trace"
)

// LogTarget is where a command writes a log: a file, or "-" for standard output.
type LogTarget struct {
	Path    string
	Options trace.WriteOptions
}

// OutputFormatFlag is the flag of a command that writes a log.
func OutputFormatFlag() cli.Flag {
	return Choice(trace.WriteFormats(), &cli.StringFlag{
		Name:  "output-format",
		Usage: "FORMAT: " + strings.Join(trace.WriteFormats(), ", ") + "; by default from the extension",
	})
}

// LogTarget settles the format of the log at path, and refuses a path that would harm
// the log that is read.
func (f *Flags) LogTarget(path, log string, options trace.WriteOptions) LogTarget {
	options.Format = f.Choice("output-format")
	if path == "-" && options.Format == "" {
		options.Format = "swf"
	}
	options, err := options.For(path)
	isText := options.Format == "swf" || options.Format == "csv"
	switch {
	case err != nil:
	case path != "-":
		err = f.CheckNotLog(path, log)
	case !isText && isTerminal(f.console.Stdout):
		err = errors.New(options.Format + " is not text; send standard output to a file or a pipe")
	}
	if err != nil {
		f.Refuse(fmt.Errorf("%s: %w", path, err))
	}
	return LogTarget{Path: path, Options: options}
}

// CheckNotLog fails if writing to path would change the log, which may be a folder or
// standard input.
func (f *Flags) CheckNotLog(path, log string) error {
	same := outfile.Same(path, log)
	if stdin, ok := f.console.Stdin.(*os.File); ok && log == "-" {
		in, _ := stdin.Stat()
		out, _ := os.Stat(path)
		same = os.SameFile(in, out) && in.Mode().IsRegular()
	}
	if same {
		return errors.New("that is the log itself; choose another name")
	}

	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	folder, _ := filepath.Abs(target)
	for folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		if outfile.Same(folder, log) {
			return errors.New("that is inside the folder of the log, and would become part of it; choose another place")
		}
	}
	return nil
}

// CheckOutput refuses, before any long work, a file that would replace one of the inputs
// or cannot be written. It accepts no file and standard output.
func CheckOutput(path string, inputs ...string) error {
	if path == "" || path == "-" {
		return nil
	}
	for _, input := range inputs {
		if outfile.Same(input, path) {
			return UsageError{Err: fmt.Errorf("%s is an input, and would be overwritten", path)}
		}
	}
	return outfile.Check(path)
}

// StreamLog writes the jobs that fill gives, and returns the writer's notes.
func (c *Console) StreamLog(ctx context.Context, target LogTarget, fill func(*trace.Writer) error) ([]string, error) {
	if target.Path != "-" {
		return trace.Create(ctx, target.Path, target.Options, fill)
	}
	w, err := trace.NewWriter(c.Stdout, target.Options)
	if err != nil {
		return nil, err
	}
	if err := fill(w); err != nil {
		return nil, err
	}
	err = w.Close()
	return w.Notes(), err
}

// NoticeWritten says what a log could not keep, and what was written to a file.
func (c *Console) NoticeWritten(target LogTarget, notes []string, what string) {
	name := target.Path
	if name == "-" {
		name = "standard output"
	}
	for _, note := range notes {
		c.Notice(name + ": " + note)
	}
	if target.Path != "-" {
		c.Notice(fmt.Sprintf("wrote %s to %s", what, name))
	}
}

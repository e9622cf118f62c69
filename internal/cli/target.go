package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"tracekit/internal/files/outfile"
	"tracekit/trace"
)

// logTarget is where a command writes a log: a file, or "-" for standard output.
type logTarget struct {
	path    string
	options trace.WriteOptions
}

func outputFormatFlag() cli.Flag {
	return choiceFlag{StringFlag: &cli.StringFlag{
		Name:  "output-format",
		Usage: "FORMAT: " + strings.Join(trace.WriteFormats(), ", ") + "; by default the extension tells",
	}, choices: trace.WriteFormats()}
}

// readLogTarget settles the format, and refuses a path that would harm the log that is read.
func (c *console) readLogTarget(f *flagReader, path, log string, options trace.WriteOptions) logTarget {
	options.Format = f.choice("output-format")
	if path == "-" && options.Format == "" {
		options.Format = "swf"
	}
	options, err := options.For(path)
	screen, isFile := c.stdout.(*os.File)
	switch {
	case err != nil:
	case path != "-":
		err = checkSpares(path, log, c.stdin)
	case isFile && term.IsTerminal(int(screen.Fd())) && options.Format != "swf" && options.Format != "csv":
		err = errors.New(options.Format + " is not text; send standard output to a file or a pipe")
	}
	if err != nil {
		f.refuse(fmt.Errorf("%s: %w", path, err))
	}
	return logTarget{path: path, options: options}
}

// streamLog writes the jobs that fill gives, and returns the writer's notes.
func (c *console) streamLog(ctx context.Context, target logTarget, fill func(*trace.Writer) error) ([]string, error) {
	if target.path != "-" {
		return trace.Create(ctx, target.path, target.options, fill)
	}
	w, err := trace.NewWriter(c.stdout, target.options)
	if err != nil {
		return nil, err
	}
	if err := fill(w); err != nil {
		return nil, err
	}
	err = w.Close()
	return w.Notes(), err
}

// reportWritten says what a log could not keep, and what was written to a file.
func (c *console) reportWritten(target logTarget, notes []string, what string) {
	name := target.path
	if name == "-" {
		name = "standard output"
	}
	for _, note := range notes {
		c.notice(name + ": " + note)
	}
	if target.path != "-" {
		c.notice(fmt.Sprintf("wrote %s to %s", what, name))
	}
}

// checkSpares fails if writing to path would change the log, which may be a folder
// or standard input.
func checkSpares(path, log string, stdin io.Reader) error {
	same := outfile.Same(path, log)
	if file, ok := stdin.(*os.File); ok && log == "-" {
		in, _ := file.Stat()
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
	for folder, _ := filepath.Abs(target); folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		if outfile.Same(folder, log) {
			return errors.New("that is inside the folder of the log, and would become part of it; choose another place")
		}
	}
	return nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"tracekit/internal/outfile"
	"tracekit/internal/units"
	"tracekit/job"
	"tracekit/trace"
)

func init() { further = append(further, convertCommand) }

func convertCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "convert",
		Usage:     "write a log as SWF, CSV, Parquet or Arrow",
		ArgsUsage: "IN OUT",
		Description: `tracekit convert log.swf.gz log.parquet
tracekit convert sacct.txt public.swf.gz --anonymize --procs 4096 --timezone Europe/Berlin
tracekit convert pbs/accounting march.csv --from 2024-03-01 --to 2024-04-01
tracekit convert log.parquet - --output-format csv`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "anonymize", Usage: "replace IDs and names with numbers, and drop the header's texts"},
			&cli.StringFlag{Name: "procs", Usage: "N: the machine's size, to record in the header"},
			choiceFlag{&cli.StringFlag{Name: "output-format",
				Usage: "FORMAT: " + strings.Join(trace.WriteFormats(), ", ") + "; by default OUT's extension tells"}, trace.WriteFormats()},
		}, logFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			r := c.readConversion(f)
			if err := f.err(); err != nil {
				return err
			}
			return c.convert(ctx.Context, r)
		},
	}
}

type conversion struct {
	from, to string
	input    input
	options  trace.WriteOptions
	procs    int
}

func (c *console) readConversion(f *flagReader) conversion {
	r := conversion{from: f.Args().Get(0), to: f.Args().Get(1), input: readInput(f), procs: parsed(f, "procs", parseCount)}
	var err error
	r.options, err = trace.WriteOptions{Format: f.choice("output-format"), Anonymize: f.Bool("anonymize")}.For(r.to)
	screen, isFile := c.stdout.(*os.File)
	switch {
	case f.NArg() != 2:
		f.refuse(fmt.Errorf("name the log to read and the file to write: %s %s", f.Command.HelpName, f.Command.ArgsUsage))
	case r.to == "-" && err != nil:
		f.refuse(errors.New("standard output (-) needs --output-format"))
	case r.to == "-" && isFile && term.IsTerminal(int(screen.Fd())) && r.options.Format != "swf" && r.options.Format != "csv":
		f.refuse(fmt.Errorf("%s is not text; send standard output to a file or a pipe", r.options.Format))
	case err != nil:
		f.refuse(fmt.Errorf("%s: %w", r.to, err))
	case r.to != "-":
		if err := checkSpares(r.to, r.from, c.stdin); err != nil {
			f.refuse(fmt.Errorf("%s: %w", r.to, err))
		}
	}
	return r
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
		if folder = filepath.Dir(folder); outfile.Same(folder, log) {
			return errors.New("that is inside the folder of the log, and would become part of it; choose another place")
		}
	}
	return nil
}

func (c *console) convert(ctx context.Context, r conversion) error {
	t, err := c.loadLog(ctx, r.from, r.input)
	if err != nil {
		return err
	}
	if r.procs > 0 {
		t.Header = t.Header.With("MaxProcs", strconv.Itoa(r.procs))
	}
	if selection := r.input.selection.String(); selection != "" {
		t.Header = append(t.Header, job.Fact{Key: "Note", Value: "only the jobs of " + selection})
	}

	bar := c.progress("writing "+shortName(r.to), 0)
	var notes []string
	name := r.to
	if r.to == "-" {
		name = "standard output"
		notes, err = trace.Write(ctx, c.stdout, t, r.options)
	} else {
		notes, err = trace.Save(ctx, r.to, t, r.options)
	}
	if bar.finish(); err != nil {
		return err
	}
	if r.options.Format == "swf" && t.Header.Procs() == job.Unknown {
		notes = append(notes, "the header has no MaxProcs, which many programs need; give the machine's size with --procs")
	}
	for _, note := range notes {
		c.notice(name + ": " + note)
	}
	if r.to != "-" {
		c.notice(fmt.Sprintf("wrote %s to %s", units.Plural(t.Len(), "job"), name))
	}
	return nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/source"
	"tracekit/internal/logs/values"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/trace"
)

// logFlags are the flags of every command that reads a log.
func logFlags() []cli.Flag {
	const category = "Input"
	return append([]cli.Flag{
		choiceFlag{StringFlag: &cli.StringFlag{Category: category, Name: "input-format",
			Usage: "FORMAT: swf, sacct, pbs, lsf, csv, …; by default the content tells"}, choices: trace.Formats()},
		&cli.StringFlag{
			Category: category,
			Name:     "timezone",
			Usage:    "ZONE: the zone of times that have none, such as Europe/Berlin",
		},
		&cli.StringSliceFlag{
			Category: category,
			Name:     "column",
			Usage:    "FIELD=NAME: the column that holds a field, as in run=used:min",
		},
		choiceFlag{
			StringFlag: &cli.StringFlag{
				Category: category,
				Name:     "date-order",
				Usage:    "ORDER: dmy or mdy, for dates such as 03/04/2024",
			},
			choices: []string{"dmy", "mdy"},
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "eligible",
			Usage:    "a held job arrives when it could first run (Slurm, PBS)",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "skip-bad",
			Usage:    "skip and count malformed lines, instead of stopping",
		},
	}, selectionFlags()...)
}

// input says how to read logs.
type input struct {
	options   trace.Options
	selection selection
}

func readInput(f *flagReader) input {
	return input{options: trace.Options{
		Format: f.choice("input-format"), SkipBad: f.Bool("skip-bad"), Zone: parsed(f, "timezone", units.ParseZone),
		DateOrder: f.choice("date-order"), Columns: readColumns(f), Eligible: f.Bool("eligible"),
	}, selection: readSelection(f)}
}

// readColumns reads --column, which may be repeated or hold a list. A comma that no
// FIELD= follows is part of a name.
func readColumns(f *flagReader) map[string]string {
	columns := map[string]string{}
	for _, value := range f.StringSlice("column") {
		field := ""
		for entry := range strings.SplitSeq(value, ",") {
			key, name, ok := strings.Cut(entry, "=")
			switch {
			case ok:
				var err error
				field, err = oneOf(trace.Fields())(strings.ReplaceAll(key, "-", "_"))
				if _, twice := columns[field]; twice && err == nil {
					err = errors.New(field + " is given two columns")
				}
				f.check("column", value, err)
				columns[field] = strings.TrimSpace(name)
			case field != "":
				columns[field] += "," + entry
			default:
				f.check("column", value, errors.New("write the field and the column's name, as in submit=queued_at"))
			}
		}
	}
	return columns
}

// loadLog reads a log, reports what was skipped or altered, and selects its jobs.
func (c *console) loadLog(ctx context.Context, path string, in input) (*job.Table, error) {
	l, err := c.loadSelected(ctx, path, in)
	return l.Table, err
}

// selectedLog is the selected jobs of a log.
type selectedLog struct {
	*job.Table
	whole      *job.Table // in which flurries are found
	noFlurries bool
}

// loadSelected is loadLog for a command that also needs the jobs that are not selected.
func (c *console) loadSelected(ctx context.Context, path string, in input) (selectedLog, error) {
	t, err := c.readLog(ctx, path, in.options)
	if err != nil {
		return selectedLog{}, err
	}
	for _, note := range t.Notes {
		c.noticeAbout(path, note)
	}
	c.reportIn(path, t, t.Problems)
	if in.selection.from == "" {
		if text := describeStart(t); text != "" {
			c.noticeAbout(path, text)
		}
	}
	selected, err := in.selection.apply(t, func(text string) { c.noticeAbout(path, text) })
	return selectedLog{Table: selected, whole: t, noFlurries: in.selection.noFlurries}, about(path, err)
}

func (c *console) readLog(ctx context.Context, path string, options trace.Options) (t *job.Table, err error) {
	if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
		defer c.progress("reading "+shortName(path), 0).finish()
		t, err = trace.Open(ctx, path, options)
		return t, withRemedy(err)
	}
	err = c.read(path, func(r io.Reader) (err error) {
		t, err = trace.Read(ctx, r, options)
		return err
	})
	return t, err
}

// loadValues reads a file of plain numbers.
func (c *console) loadValues(
	ctx context.Context,
	path string,
	in input,
) (numbers []float64, problems job.Problems, err error) {
	numbers, err = loadFile(ctx, c, path, func(r io.Reader) (numbers []float64, err error) {
		numbers, problems, err = values.Read(r, in.options.SkipBad)
		return numbers, err
	})
	c.report(path, problems)
	return numbers, problems, err
}

// loadFile reads a file that is not a log, and may be compressed.
func loadFile[T any](ctx context.Context, c *console, path string, parse func(io.Reader) (T, error)) (v T, err error) {
	err = c.read(path, func(r io.Reader) error {
		content, err := source.Open(ctx, r)
		if err != nil {
			return err
		}
		defer content.Close()
		v, err = parse(content)
		return err
	})
	return v, err
}

// read hands a file, or standard input, to parse, and shows how far it has come.
func (c *console) read(path string, parse func(io.Reader) error) error {
	r, size := c.stdin, int64(0)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return about(path, err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		r = file
	}
	bar := c.progress("reading "+shortName(path), size)
	defer bar.finish()
	if file, ok := r.(*os.File); ok {
		return about(path, withRemedy(parse(watchedFile{file: file, bar: bar})))
	}
	return about(path, withRemedy(parse(io.TeeReader(r, bar))))
}

// watchedFile counts what is read of a file, in order or not.
type watchedFile struct {
	file *os.File
	bar  *progress
}

func (f watchedFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	f.bar.add(n)
	return n, err
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	f.bar.add(n)
	return n, err
}

func (f watchedFile) Seek(offset int64, whence int) (int64, error) {
	return f.file.Seek(offset, whence)
}

func withRemedy(err error) error {
	if errors.As(err, new(*job.LineError)) {
		return fmt.Errorf("%w; fix the line, or pass --skip-bad to skip and count such lines", err)
	}
	return err
}

// setProcs records the machine's size, if --procs gave one.
func setProcs(t *job.Table, procs int) {
	if procs > 0 {
		t.Header = t.Header.With("MaxProcs", strconv.Itoa(procs))
	}
}

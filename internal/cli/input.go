package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/source"
	"tracekit/internal/units"
	"tracekit/internal/values"
	"tracekit/job"
	"tracekit/trace"
)

// logFlags are the flags of every command that reads a log.
func logFlags() []cli.Flag {
	const category = "Input"
	return append([]cli.Flag{
		choiceFlag{&cli.StringFlag{Category: category, Name: "input-format",
			Usage: "FORMAT: " + strings.Join(trace.Formats(), ", ") + "; by default the content tells"}, trace.Formats()},
		&cli.BoolFlag{Category: category, Name: "skip-bad", Usage: "skip and count malformed lines, instead of stopping"},
	}, selectionFlags()...)
}

// input says how to read logs.
type input struct {
	options   trace.Options
	selection selection
}

func readInput(f *flagReader) input {
	return input{trace.Options{Format: f.choice("input-format"), SkipBad: f.Bool("skip-bad")}, readSelection(f)}
}

// loadLog reads a log, reports what was skipped or altered, and selects its jobs.
func (c *console) loadLog(ctx context.Context, path string, in input) (*job.Table, error) {
	var t *job.Table
	err := c.read(path, func(r io.Reader) (err error) {
		t, err = trace.Read(ctx, r, in.options)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.report(path, t.Problems)
	t, err = in.selection.apply(t, func(text string) { c.noticeAbout(path, text) })
	return t, about(path, err)
}

// loadValues reads a file of plain numbers.
func (c *console) loadValues(ctx context.Context, path string, in input) (numbers []float64, problems job.Problems, err error) {
	err = c.read(path, func(r io.Reader) error {
		content, err := source.Open(ctx, r)
		if err != nil {
			return err
		}
		defer content.Close()
		numbers, problems, err = values.Read(content, in.options.SkipBad)
		return err
	})
	c.report(path, problems)
	return numbers, problems, err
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
	err := parse(io.TeeReader(r, bar))
	if errors.As(err, new(*job.LineError)) {
		err = fmt.Errorf("%w; mend the line, or pass --skip-bad to skip and count such lines", err)
	}
	return about(path, err)
}

func (c *console) report(path string, problems job.Problems) {
	for _, p := range problems {
		text := p.Kind.Describe()
		if p.FirstLine != job.Unknown {
			text = fmt.Sprintf("line %d: %s", p.FirstLine, text)
		}
		if p.Count > 1 {
			text += fmt.Sprintf(" (%s in all)", units.Count(p.Count))
		}
		c.noticeAbout(path, text)
	}
}

func (c *console) noticeAbout(path, text string) { c.notice(displayName(path) + ": " + text) }

// about makes an error name its file, once.
func about(path string, err error) error {
	if err == nil {
		return nil
	}
	if system := new(fs.PathError); errors.As(err, &system) && system.Path == path {
		err = system.Err
	}
	return fmt.Errorf("%s: %w", displayName(path), err)
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// shortName is a file's name without its folder and extensions.
func shortName(path string) string {
	name := filepath.Base(displayName(path))
	if slices.Contains([]string{".gz", ".bz2", ".xz", ".zst", ".lz4"}, strings.ToLower(filepath.Ext(name))) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if short := strings.TrimSuffix(name, filepath.Ext(name)); short != "" {
		return short
	}
	return name
}

// shortNames names several files, in full where short names would be the same.
func shortNames(paths []string) []string {
	names, uses := make([]string, len(paths)), map[string]int{}
	for _, path := range paths {
		uses[shortName(path)]++
	}
	for i, path := range paths {
		if names[i] = shortName(path); uses[names[i]] > 1 {
			names[i] = displayName(path)
		}
	}
	return names
}

type problemJSON struct {
	Kind        job.ProblemKind `json:"kind"`
	Count       int             `json:"count"`
	FirstLine   *int            `json:"first_line"`
	Description string          `json:"description"`
}

func problemsJSON(problems job.Problems) []problemJSON {
	list := []problemJSON{}
	for _, p := range problems {
		entry := problemJSON{Kind: p.Kind, Count: p.Count, Description: p.Kind.Describe()}
		if p.FirstLine != job.Unknown {
			entry.FirstLine = &p.FirstLine
		}
		list = append(list, entry)
	}
	return list
}

package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"tracekit/internal/files/source"
	"tracekit/internal/study/selection"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/trace"
)

// LoadLog reads a log, reports what was skipped or altered, and selects its jobs.
func (c *Console) LoadLog(ctx context.Context, path string, in Input) (selection.Log, error) {
	t, err := c.readLog(ctx, path, in.Options)
	if err != nil {
		return selection.Log{}, err
	}
	for _, note := range t.Notes {
		c.NoticeAbout(path, note)
	}
	c.NoticeProblems(path, t.Problems, t.Locate)

	log, err := in.Selection.Apply(t)
	for _, warning := range log.Warnings {
		c.NoticeAbout(path, view.SelectionWarning(warning))
	}
	if empty, ok := errors.AsType[*selection.NoMatchError](err); ok {
		err = errors.New(view.NoMatch(empty))
	}
	return log, About(path, err)
}

// NoticeProblems reports what was skipped or altered in a file. The locator may be nil.
func (c *Console) NoticeProblems(path string, problems job.Problems, locate view.Locator) {
	for _, p := range problems {
		c.Notice(view.ProblemNotice(path, p, locate))
	}
}

func (c *Console) readLog(ctx context.Context, path string, options trace.Options) (*job.Table, error) {
	options.OnLarge = func(read, expected int) { c.NoticeAbout(path, view.LargeLog(read, expected)) }
	if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
		bar := c.StartBar("reading "+view.ShortName(path), 0)
		defer bar.Finish()
		t, err := trace.Open(ctx, path, options)
		return t, withRemedy(err)
	}
	return ReadFile(c, path, func(r io.Reader) (*job.Table, error) {
		return trace.Read(ctx, r, options)
	})
}

// LoadFile is ReadFile for a file that may be compressed.
func LoadFile[T any](ctx context.Context, c *Console, path string, parse func(io.Reader) (T, error)) (T, error) {
	return ReadFile(c, path, func(r io.Reader) (T, error) {
		content, err := source.Open(ctx, r)
		if err != nil {
			var zero T
			return zero, err
		}
		defer content.Close()
		return parse(content)
	})
}

// ReadFile hands a file, or standard input for "-", to parse, and shows how far that has
// come. Its errors name the file.
func ReadFile[T any](c *Console, path string, parse func(io.Reader) (T, error)) (T, error) {
	r := c.Stdin
	var size int64
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			var zero T
			return zero, About(path, err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		r = file
	}

	bar := c.StartBar("reading "+view.ShortName(path), size)
	defer bar.Finish()
	if file, ok := r.(*os.File); ok {
		r = countedFile{file: file, bar: bar}
	} else {
		r = io.TeeReader(r, bar)
	}
	value, err := parse(r)
	return value, About(path, withRemedy(err))
}

// countedFile counts the bytes that are read of a file, in order or not.
type countedFile struct {
	file *os.File
	bar  *Bar
}

func (f countedFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	f.bar.Add(n)
	return n, err
}

func (f countedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	f.bar.Add(n)
	return n, err
}

func (f countedFile) Seek(offset int64, whence int) (int64, error) {
	return f.file.Seek(offset, whence)
}

func withRemedy(err error) error {
	if _, ok := errors.AsType[*job.LineError](err); ok {
		return fmt.Errorf("%w; fix the line, or pass --skip-bad to skip and count such lines", err)
	}
	return err
}

// SetProcs records the machine's size in a log, if --procs gave one.
func SetProcs(t *job.Table, procs int) {
	if procs > 0 {
		t.Header = t.Header.With("MaxProcs", strconv.Itoa(procs))
	}
}

package trace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tracekit/internal/files/source"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// errNotALog marks a file in a folder that is of no known format.
var errNotALog = errors.New("not a job log")

// maxEmptyCompressed is the most bytes of a compressed file with no content. A larger file
// that yields nothing is damaged.
const maxEmptyCompressed = 100

// readFolder reads the files in and below a folder as one log.
func readFolder(ctx context.Context, folder string, options Options) (*job.Table, error) {
	if err := options.check(); err != nil {
		return nil, err
	}

	log := newReader(options)
	var skipped []string
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return &intake.FileError{Name: name, Err: err}
		}
		hidden := name != "." && strings.ContainsAny(filepath.Base(name)[:1], "._")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() {
			return nil
		}

		log.StartFile(name)
		err = log.readPath(ctx, filepath.Join(folder, name))
		switch {
		case err == nil, errors.Is(err, source.ErrEmpty):
			return nil
		case errors.Is(err, errNotALog):
			skipped = append(skipped, name)
			return nil
		case errors.As(err, new(*intake.FileError)): // it may name an earlier file
			return err
		}
		return &intake.FileError{Name: name, Err: err}
	}
	if err := fs.WalkDir(os.DirFS(folder), ".", visit); err != nil {
		return nil, err
	}

	log.noteSkipped(skipped)
	if log.Table.Format == "" {
		return nil, fmt.Errorf("%w: the folder holds no job log", job.ErrNoJobs)
	}
	return log.finish()
}

// readPath reads one file of a folder.
func (r *reader) readPath(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errNotALog
	}

	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = r.readFile(ctx, file)
	if errors.Is(err, source.ErrNothingInside) && info.Size() <= maxEmptyCompressed {
		return errNotALog
	}
	return err
}

func (r *reader) noteSkipped(names []string) {
	const shown = 3
	examples := strings.Join(names[:min(len(names), shown)], ", ")
	switch {
	case len(names) > shown:
		r.Note(fmt.Sprintf("skipped %d files that are not job logs, such as %s", len(names), examples))
	case len(names) > 0:
		r.Note("skipped what is not a job log: " + examples)
	}
}

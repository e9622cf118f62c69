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

func readFolder(ctx context.Context, folder string, options Options) (*job.Table, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	log := newReader(options)
	var strangers []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.ContainsAny(filepath.Base(name)[:1], "._")
		switch {
		case err == nil && hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && (hidden || entry.IsDir()):
			return nil
		case err == nil:
			log.StartFile(name)
			err = log.member(ctx, filepath.Join(folder, name))
		}
		switch {
		case errors.Is(err, errStranger):
			strangers = append(strangers, name)
		case err != nil && !errors.Is(err, source.ErrEmpty):
			if !errors.As(err, new(*intake.FileError)) {
				err = &intake.FileError{Name: name, Err: err}
			}
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if n := len(strangers); n > 3 {
		log.Note(
			fmt.Sprintf("passed over %d files that are no job logs, such as %s", n, strings.Join(strangers[:3], ", ")),
		)
	} else if n > 0 {
		log.Note("passed over what is no job log: " + strings.Join(strangers, ", "))
	}
	if log.Table.Format == "" {
		return nil, fmt.Errorf("%w: the folder holds no job log", job.ErrNoJobs)
	}
	return log.finish()
}

// member reads a file of a folder.
func (r *reader) member(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errStranger
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	const wrapping = 100 // bytes that compressing nothing can take
	err = r.file(ctx, file)
	if errors.Is(err, source.ErrNothingInside) && info.Size() <= wrapping {
		return errStranger
	}
	return err
}

// errStranger marks a file in a folder that is of no known format.
var errStranger = errors.New("not a job log")

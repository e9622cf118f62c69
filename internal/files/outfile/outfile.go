// Package outfile writes files whole or not at all.
package outfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path the content that fill writes. It goes to a file beside path,
// which takes its place only when all went well and ctx is not done. So a failure
// or a kill leaves path as it was. A device or a pipe is written directly.
//
// The error names path.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	return explain(path, write(ctx, path, fill))
}

// Check fails if [Write] could not begin. It takes the same first steps and undoes them, so a
// command can call it before its work.
func Check(path string) error {
	return explain(path, check(path))
}

// CheckFolder fails unless files can be written in a folder, which need not exist yet.
func CheckFolder(folder string) error {
	nearest := folder // that exists
	for isMissing(nearest) && filepath.Dir(nearest) != nearest {
		nearest = filepath.Dir(nearest)
	}
	return explain(folder, check(filepath.Join(nearest, temporaryName())))
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func check(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // opening it would wait for a reader, and closing it would end that reader's input
	}
	d, err := begin(path)
	if err == nil {
		d.discard()
	}
	return err
}

func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	// The name of the temporary file would only confuse.
	if system := new(fs.PathError); errors.As(err, &system) {
		err = system.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func write(ctx context.Context, path string, fill func(io.Writer) error) error {
	d, err := begin(path)
	if err != nil {
		return err
	}
	defer d.discard()

	if err := buffered(d.file, fill); err != nil {
		return err
	}
	if d.replaces == "" {
		return d.file.Close()
	}
	if err := errors.Join(d.file.Sync(), d.file.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(d.file.Name(), d.replaces)
}

// draft is an output that is being written.
type draft struct {
	file     *os.File
	replaces string // the path that file is to get; empty if file is the device or the pipe itself
}

func begin(path string) (draft, error) {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err := temporaries.create(filepath.Dir(path))
		return draft{file: file, replaces: path}, err
	}
	if err != nil {
		return draft{}, err
	}

	// A file that may not be written may not be replaced either.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil || !old.Mode().IsRegular() {
		return draft{file: file}, err
	}
	file.Close()

	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return draft{}, err
	}
	file, err = temporaries.create(filepath.Dir(path))
	if err != nil {
		return draft{}, err
	}
	d := draft{file: file, replaces: path}
	if err := file.Chmod(old.Mode().Perm()); err != nil {
		d.discard()
		return draft{}, err
	}
	return d, nil
}

func (d draft) discard() {
	d.file.Close()
	if d.replaces != "" {
		temporaries.remove(d.file)
	}
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 64<<10)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// Same reports whether two paths name one existing file.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

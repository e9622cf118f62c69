// Package outfile writes files whole or not at all.
package outfile

import (
	"bufio"
	"context"
	"crypto/rand"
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

// Check fails as [Write] would if path is a folder, or its folder is missing. It writes
// nothing, so a command can call it before its work.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return explain(path, errors.New("is a directory"))
	}
	// The dot makes a file in the folder's place an error too.
	_, err := os.Stat(filepath.Dir(path) + string(filepath.Separator) + ".")
	return explain(path, err)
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
	old, err := os.Stat(path)
	exists := err == nil
	if exists {
		// A file that may not be written may not be replaced either.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return errors.Join(buffered(file, fill), file.Close())
		}
		file.Close()
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}

	temporary := filepath.Join(filepath.Dir(path), ".tracekit-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.RemoveAll(file.Name())
	defer file.Close()
	if exists {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := buffered(file, fill); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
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

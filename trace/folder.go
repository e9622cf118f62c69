package trace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tracekit/internal/files/source"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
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

	names, err := listFiles(folder)
	if err != nil {
		return nil, err
	}
	log := newReader(options)
	if err := log.checkFolderSize(ctx, folder, names); err != nil {
		return nil, err
	}

	var skipped []string
	for _, name := range names {
		columns := folderColumns(folder, name)
		log.StartFile(name)
		log.rows.SetFolder(columns)
		err := log.readPath(ctx, filepath.Join(folder, name))
		switch {
		case err == nil:
			log.noteUnread(columns)
		case errors.Is(err, source.ErrEmpty):
		case errors.Is(err, errNotALog):
			skipped = append(skipped, name)
		case errors.As(err, new(*intake.FileError)): // it may name an earlier file
			return nil, err
		default:
			return nil, &intake.FileError{Name: name, Err: err}
		}
	}

	log.noteSkipped(skipped)
	if log.Table.Format == "" {
		return nil, fmt.Errorf("%w: the folder holds no job log", job.ErrNoJobs)
	}
	return log.finish()
}

// listFiles returns the paths, from folder on, of the files in and below it that are not hidden.
func listFiles(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return &intake.FileError{Name: name, Err: err}
		}
		base := filepath.Base(name)
		isColumn := entry.IsDir() && strings.Contains(base, "=")
		hidden := name != "." && (base[0] == '.' || base[0] == '_' && !isColumn)
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// hiveNull is the value in the name of the folder whose rows have none.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// folderColumns returns the columns that the folders above a file stand for, the outermost first.
// Hive, Spark, pyarrow and DuckDB take a column out of the rows, and name folders key=value.
// The log's folder may itself be one of them.
func folderColumns(folder, name string) []jobtable.FolderColumn {
	above := strings.Split(filepath.ToSlash(filepath.Clean(folder)), "/")
	first := len(above)
	for first > 0 && strings.Contains(above[first-1], "=") {
		first--
	}

	var columns []jobtable.FolderColumn
	for _, part := range append(above[first:], strings.Split(path.Dir(name), "/")...) {
		key, value, ok := strings.Cut(part, "=")
		if !ok || key == "" {
			continue
		}
		column := jobtable.FolderColumn{Name: unescape(key)}
		if value != hiveNull {
			column.Value = columnar.String(unescape(value))
		}
		columns = append(columns, column)
	}
	return columns
}

// unescape turns %2F into a slash, and so on. A name with any other % was not escaped.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// noteUnread tells the user of folders' columns that the log's format has no place for.
func (r *reader) noteUnread(columns []jobtable.FolderColumn) {
	if f, _ := formatNamed(r.Table.Format); len(columns) > 0 && !f.hasColumns {
		const note = "a log in the format %s has no named columns, so the folders named %s=… give it none"
		r.Note(fmt.Sprintf(note, f.name, columns[0].Name))
	}
}

// readPath reads one file of a folder.
func (r *reader) readPath(ctx context.Context, name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errNotALog
	}

	file, err := os.Open(name)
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

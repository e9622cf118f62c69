package trace

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/jobtable"
)

// A log with too many jobs is refused before it is read, if that can be known cheaply. Parquet and
// Arrow state their rows. The jobs of a plain text are counted, but only if samples of it suggest
// too many, so that other logs are not read twice.
//
// Nothing here fails on a bad file: reading it meets the fault again, and says more about it.

// eachFile calls visit for each file of a log that can be read at any position, until visit fails.
type eachFile func(visit func(*io.SectionReader) error) error

func (r *reader) checkFileSize(ctx context.Context, in io.Reader) error {
	file := randomAccess(in)
	if file == nil {
		return nil
	}
	return r.checkSize(ctx, func(visit func(*io.SectionReader) error) error { return visit(file) })
}

func (r *reader) checkFolderSize(ctx context.Context, folder string, names []string) error {
	return r.checkSize(ctx, func(visit func(*io.SectionReader) error) error {
		for _, name := range names {
			if err := visitRegular(filepath.Join(folder, name), visit); err != nil {
				return err
			}
		}
		return nil
	})
}

// visitRegular calls visit if the named file is a regular one that can be opened.
func visitRegular(name string, visit func(*io.SectionReader) error) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(name); err == nil {
			defer file.Close()
			return visit(io.NewSectionReader(file, 0, info.Size()))
		}
	}
	return nil
}

// checkSize fails if the files are sure to hold too many jobs.
func (r *reader) checkSize(ctx context.Context, files eachFile) error {
	var stated storedRows
	err := files(func(file *io.SectionReader) error {
		r.size.bytes += file.Size()
		stated.add(file)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if err := r.checkRows(stated); err != nil {
		return err
	}

	const shortestJob = int64(len("0\n"))
	if stated.rows > 0 || r.size.bytes < shortestJob*int64(r.size.most) {
		return nil
	}
	return r.checkLines(ctx, files)
}

// storedRows adds up the rows that Parquet and Arrow files state.
type storedRows struct {
	rows int64
	jobs int64 // the rows that are a job each; those of sacct may be steps
}

func (s *storedRows) add(file *io.SectionReader) {
	magic := make([]byte, magicSize)
	n, _ := file.ReadAt(magic, 0)
	f, ok := binaryFormat(magic[:n])
	if !ok {
		return
	}
	table, err := columnar.Open(io.NewSectionReader(file, 0, file.Size()), f.name)
	if err != nil {
		return
	}

	rows := min(max(table.Rows, 0), 1<<40) // so that no sum overflows
	s.rows += rows
	if !jobtable.IsSlurm(table.Names, jobtable.Dialect{}) {
		s.jobs += rows
	}
}

// checkStated fails if a stored table has too many rows to follow so many jobs.
func (r *reader) checkStated(jobs int, file *io.SectionReader) error {
	stated := storedRows{rows: int64(jobs), jobs: int64(jobs)}
	stated.add(file)
	return r.checkRows(stated)
}

func (r *reader) checkRows(stated storedRows) error {
	if stated.jobs > int64(r.size.most) {
		return r.tooMany("rows")
	}
	if stated.jobs >= largeLog {
		r.size.tell(r.Table.Len(), int(stated.jobs))
	} else if stated.rows >= largeLog {
		r.size.bytes = 0 // only reading tells how many of the rows are jobs
	}
	return nil
}

func (r *reader) tooMany(what string) error {
	const tooMany = "the log has more than %g million %s, the most that can be held; split it by date"
	return fmt.Errorf(tooMany, float64(r.size.most)/1e6, what)
}

// checkLines fails if the lines of the plain texts among the files hold too many jobs.
func (r *reader) checkLines(ctx context.Context, files eachFile) error {
	estimate := 0.0
	err := files(func(file *io.SectionReader) error {
		if isJob := r.jobLines(file); isJob != nil {
			estimate += estimateJobs(file, isJob)
		}
		return ctx.Err()
	})
	if err != nil || estimate < 0.95*float64(r.size.most) {
		return err
	}

	jobs := 0
	return files(func(file *io.SectionReader) error {
		isJob := r.jobLines(file)
		if isJob == nil {
			return nil
		}
		scanner := lines.NewScanner(io.NewSectionReader(file, 0, file.Size()))
		for scanner.Scan() {
			if scanner.Number()%4096 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if isJob(scanner.Bytes()) {
				scanner.Record()
				jobs++
			}
			if jobs > r.size.most {
				return r.tooMany("jobs")
			}
		}
		return nil
	})
}

// estimateJobs scales up the jobs in a few samples of a text, which are spread evenly over it.
func estimateJobs(file *io.SectionReader, isJob func([]byte) bool) float64 {
	const sampleSize = 64 << 10
	samples := min(1+file.Size()/(64*sampleSize), 32)
	size := min(sampleSize, file.Size())

	jobs := 0
	for i := range samples {
		start := (file.Size() - size) * (2*i + 1) / (2 * samples)
		scanner := lines.NewScanner(io.NewSectionReader(file, start, size))
		if start > 0 {
			scanner.Scan() // the end of a line
		}
		for scanner.Scan() {
			if isJob(scanner.Bytes()) {
				jobs++
			}
		}
	}
	return float64(jobs) * float64(file.Size()) / float64(samples*size)
}

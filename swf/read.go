package swf

import (
	"context"
	"errors"
	"fmt"
	"io"

	"tracekit/job"
)

// ErrOtherFormat is wrapped by the error for a text that has nothing of SWF.
var ErrOtherFormat = errors.New("this is not an SWF log")

// Read reads a whole log. A job with no submit time is left out. An interrupted
// job counts once: by its summary line if it has one, else as the sum of its
// pieces. All of that is counted in the table's Problems.
//
// A log without jobs is an error that wraps [job.ErrNoJobs].
func Read(ctx context.Context, r io.Reader, options Options) (*job.Table, error) {
	reader := NewReader(r, options)
	t := reader.table
	interrupted := pieces{open: map[job.Name]int{}}
	for n := 0; reader.Scan(); n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		j := reader.Job()
		var err error
		if isPiece(j.Status) {
			t.Problems.Add(job.Pieces, int(j.Line))
			err = interrupted.add(j)
		} else {
			err = t.Add(j)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", j.Line, err)
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	t, err := interrupted.mergeInto(t)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 {
		return nil, noJobs(t.Problems)
	}
	return t, nil
}

func noJobs(problems job.Problems) error {
	if len(problems) == 0 {
		return fmt.Errorf("%w: the file holds only comments and blank lines", job.ErrNoJobs)
	}
	last := problems[len(problems)-1]
	if last.Kind == job.Title {
		return fmt.Errorf("%w: %w, whose lines have 18 numbers", job.ErrNoJobs, ErrOtherFormat)
	}
	return fmt.Errorf("%w are left (from line %d: %s)", job.ErrNoJobs, last.FirstLine, last.Kind.Describe())
}

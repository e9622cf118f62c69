package trace

import (
	"context"
	"fmt"
	"io"
	"os"
)

// magicSize is how much of a file's start shows a binary format.
const magicSize = 8

// maxTemporaryFile is the most bytes of a binary table that is compressed or comes through a
// pipe. 50 million jobs in 20 columns of 8 bytes fit.
const maxTemporaryFile = 8 << 30

func binaryFormat(head []byte) (format, bool) {
	return findFormat(func(f format) bool { return f.isBinary() && f.matchesStart(head) })
}

func (r *reader) readBinary(ctx context.Context, in *io.SectionReader, f format) error {
	if r.forced != "" && r.forced != f.name {
		return fmt.Errorf("the file's format is %s, not %s", f.name, r.forced)
	}
	if err := r.setFormat(f); err != nil {
		return err
	}
	watched := io.NewSectionReader(watchedTable{in: in, log: r}, 0, in.Size())
	return f.readBinary(r.rows, ctx, watched, f.name)
}

// readBinaryStream copies a stream of at most limit bytes to a temporary file, and reads that.
// A binary table has its index at its end, so it cannot be read in order.
func (r *reader) readBinaryStream(ctx context.Context, in io.Reader, f format, limit int64) error {
	file, err := os.CreateTemp("", "tracekit-*."+f.name)
	if err != nil {
		return err
	}
	defer os.RemoveAll(file.Name())
	defer file.Close()
	// Where the system can remove an open file, even a killed process then leaves nothing behind.
	_ = os.Remove(file.Name())

	size, err := io.Copy(file, io.LimitReader(in, limit+1))
	if err != nil {
		return err
	}
	if size > limit {
		return fmt.Errorf("a table that is compressed or comes through a pipe may have at most %d GiB; "+
			"unpack it to a file, and name that", limit>>30)
	}
	table := io.NewSectionReader(file, 0, size)
	if err := r.checkStated(r.Table.Len(), table); err != nil {
		return err
	}
	return r.readBinary(ctx, table, f)
}

// randomAccess returns the rest of r, or nil if it can only be read in order.
func randomAccess(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}

	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	end, endErr := file.Seek(0, io.SeekEnd)
	_, backErr := file.Seek(start, io.SeekStart)
	if endErr != nil || backErr != nil || end <= start {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

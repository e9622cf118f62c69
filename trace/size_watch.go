package trace

import (
	"bytes"
	"io"
	"sync/atomic"
)

// Numbers of jobs at which [Options.OnLarge] is called.
const (
	largeLog    = 10_000_000 // expected in all
	largeStream = 5_000_000  // read so far, if the total cannot be known
	fairSample  = 1_000_000  // read so far, from which the total is estimated
)

// sizeWatch follows how large a log is.
type sizeWatch struct {
	most      int                      // jobs that it may have
	onLarge   func(read, expected int) // nil once it has been called
	bytes     int64                    // of its files as they are stored; 0 if they do not tell its size
	bytesRead *atomic.Int64            // of those; a decompressor may read ahead on its own
}

func (w *sizeWatch) tell(read, expected int) {
	if w.onLarge != nil {
		w.onLarge(read, expected)
		w.onLarge = nil
	}
}

// progress takes the jobs that have been read. The rest of the bytes is taken to be as dense.
func (w *sizeWatch) progress(jobs int) {
	if w.bytes == 0 {
		if jobs >= largeStream {
			w.tell(jobs, 0)
		}
		return
	}
	expected := float64(jobs) * float64(w.bytes) / float64(max(w.bytesRead.Load(), 1))
	if jobs >= fairSample && expected >= largeLog {
		w.tell(jobs, int(expected))
	}
}

// countedReader counts the bytes that are read through it.
type countedReader struct {
	in    io.Reader
	count *atomic.Int64
}

func (c countedReader) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// watchedReader reports the progress of a log whenever more of a file's content is read.
type watchedReader struct {
	in    io.Reader
	log   *reader
	lines int
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.in.Read(p)
	if w.log.size.onLarge == nil {
		return n, err
	}

	jobs := w.log.Table.Len()
	if w.log.Table.Format == "swf" { // its jobs reach the log only at the end of the file
		const share = 16 // a sample of the lines is enough, and keeps reading as fast
		w.lines += share * bytes.Count(p[:n/share], []byte("\n"))
		jobs += w.lines
	}
	w.log.size.progress(jobs)
	return n, err
}

// watchedTable is [watchedReader] for a stored table. The bytes that are read of one say little, as
// it has columns that are not read. So it serves only a log whose size is unknown.
type watchedTable struct {
	in  io.ReaderAt
	log *reader
}

func (w watchedTable) ReadAt(p []byte, offset int64) (int, error) {
	if w.log.size.bytes == 0 {
		w.log.size.progress(w.log.Table.Len())
	}
	return w.in.ReadAt(p, offset)
}

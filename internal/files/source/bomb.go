package source

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"io"
)

// A decompression bomb is told from a log that compresses well by what it holds:
// the same long stretch, again and again. No log does that, since its jobs differ in
// their IDs and times.
const (
	suspectRatio = 100      // of content to compressed bytes, from which it is watched
	suspectSize  = 16 << 20 // of content, likewise
	blockSize    = 64 << 10 // from each block, one stretch of half that is compared
	mostRepeats  = 256
)

// OpenLog is [Open] for a job log. It refuses a decompression bomb.
func OpenLog(ctx context.Context, r io.Reader) (io.ReadCloser, error) {
	content, err := open(ctx, r)
	if err != nil {
		return nil, err
	}
	return &watcher{reader: content}, nil
}

type watcher struct {
	*reader
	bytes int64

	block           []byte
	seed            maphash.Seed
	seen            map[uint64]bool
	blocks, repeats int
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.reader.Read(p)
	w.bytes += int64(n)
	if w.bytes < suspectSize || w.bytes < suspectRatio*w.raw.bytes.Load() {
		return n, err
	}
	if w.seen == nil {
		w.seed = maphash.MakeSeed()
		w.seen = map[uint64]bool{}
	}
	for rest := p[:n]; len(rest) > 0; {
		take := min(len(rest), blockSize-len(w.block))
		w.block = append(w.block, rest[:take]...)
		rest = rest[take:]
		if len(w.block) == blockSize {
			// Starting at a line, stretches of a repeating text are soon the same.
			start := bytes.IndexByte(w.block[:blockSize/2], '\n') + 1
			hash := maphash.Bytes(w.seed, w.block[start:start+blockSize/2])
			w.blocks++
			if w.seen[hash] {
				w.repeats++
			}
			w.seen[hash], w.block = true, w.block[:0]
		}
	}
	if w.repeats > mostRepeats && w.repeats > w.blocks/10*9 {
		w.failure = fmt.Errorf(
			"the file unpacks to over %d MiB of the same content again and again, as a decompression bomb does; check that this is the right file",
			w.bytes>>20,
		)
		return 0, w.failure
	}
	return n, err
}

// Package source turns a stream of bytes, compressed or not, into its content.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/shenwei356/xopen"
)

// ErrEmpty reports a stream with no content.
var ErrEmpty = errors.New("the file is empty")

// ErrNothingInside reports a compressed stream that yields no content.
var ErrNothingInside = errors.New("the compressed file is empty or damaged; fetch or compress it again")

// Open returns the content of r, which may be compressed with gzip, bzip2, xz,
// zstd or lz4. Reading stops when ctx is done. Closing the result leaves r open.
//
// The content has no limit on its size. Each parser states its own limits.
func Open(ctx context.Context, r io.Reader) (io.ReadCloser, error) {
	raw := &rawReader{r: r}
	content, err := xopen.Buf(raw)
	switch {
	case err == nil:
		return &reader{ctx: ctx, content: content, raw: raw}, nil
	case raw.failure != nil || !errors.Is(err, xopen.ErrNoContent):
		return nil, raw.explain(err)
	case raw.bytes.Load() <= int64(len("\ufeff")):
		return nil, ErrEmpty
	}
	// The library also says "no content" when the first compressed block is damaged.
	return nil, ErrNothingInside
}

// rawReader remembers what happened below the decompressor, to tell a damaged
// stream from one that could not be read.
type rawReader struct {
	r       io.Reader
	bytes   atomic.Int64 // a decompressor may read ahead on its own
	failure error
}

func (r *rawReader) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	r.bytes.Add(int64(n))
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

// explain returns the error to show for an error of the decompressor.
func (r *rawReader) explain(err error) error {
	if r.failure != nil {
		return r.failure
	}
	return fmt.Errorf("the compressed data is damaged or cut off (%w); fetch or compress the file again", err)
}

// reader reads the content. After an error, every Read returns that error, so that a
// caller who only peeks does not lose it.
type reader struct {
	ctx     context.Context
	content *xopen.Reader
	raw     *rawReader
	failure error
}

func (r *reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.failure != nil {
		return 0, r.failure
	}

	n, err := r.content.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // io.Reader returns EOF bare
		r.failure = r.raw.explain(err)
		return n, r.failure
	}
	return n, err
}

func (r *reader) Close() error { return r.content.Close() }

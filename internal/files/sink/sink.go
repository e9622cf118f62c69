// Package sink compresses what is written, as a file's name asks.
package sink

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

// Extensions returns what a name such as log.CSV.gz says of its format and its
// compression: "csv" and "gz". Other names for Parquet and Arrow become those.
func Extensions(path string) (format, compression string) {
	cutExtension := func() string {
		extension := filepath.Ext(path)
		path = strings.TrimSuffix(path, extension)
		return strings.ToLower(strings.TrimPrefix(extension, "."))
	}
	format = cutExtension()
	if slices.Contains([]string{"gz", "bz2", "xz", "zst", "lz4"}, format) {
		compression = format
		format = cutExtension()
	}
	switch format {
	case "pq":
		format = "parquet"
	case "feather", "ipc":
		format = "arrow"
	}
	return format, compression
}

// Compress returns a writer to w. Closing it leaves w open.
func Compress(w io.Writer, compression string) (io.WriteCloser, error) {
	switch compression {
	case "":
		return nopCloser{Writer: w}, nil
	case "gz":
		return gzip.NewWriter(w), nil
	case "bz2":
		return bzip2.NewWriter(w, nil)
	case "xz":
		return xz.NewWriter(w)
	case "zst":
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
	case "lz4":
		return lz4.NewWriter(nopCloser{Writer: w}), nil
	}
	return nil, fmt.Errorf("unknown compression %q; the choices are gz, bz2, xz, zst and lz4", compression)
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

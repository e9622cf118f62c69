// Package trace reads a job log in any format that tracekit knows, compressed
// or not.
package trace

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"tracekit/internal/source"
	"tracekit/job"
	"tracekit/swf"
)

// Options say how to read a log. The zero value suits most logs.
type Options struct {
	// Format is one of [Formats]. If empty, it is recognised from the content.
	Format string
	// SkipBad skips and counts malformed lines, instead of failing at the first
	// with a [*job.LineError].
	SkipBad bool
}

// Formats returns the names of the formats that can be read.
func Formats() []string { return []string{"swf"} }

// Open reads the log in the named file. Its errors name the file.
func Open(ctx context.Context, path string, options Options) (*job.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := Read(ctx, file, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a log from r, which may be compressed with gzip, bzip2, xz, zstd or lz4.
func Read(ctx context.Context, r io.Reader, options Options) (*job.Table, error) {
	if options.Format != "" && !slices.Contains(Formats(), options.Format) {
		return nil, fmt.Errorf("unknown log format %q; the formats are %s", options.Format, strings.Join(Formats(), ", "))
	}
	content, err := source.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return swf.Read(ctx, content, swf.Options{SkipBad: options.SkipBad})
}

package swf

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"
	"unicode"

	"tracekit/job"
)

// Write writes t's header and jobs to w.
func Write(ctx context.Context, w io.Writer, t *job.Table) error {
	writer := NewWriter(w, t.Header, t.Names())
	for i, j := range t.All() {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := writer.Write(j); err != nil {
			return err
		}
	}
	return writer.Flush()
}

// Writer writes a log job by job. The format has no place for a job's MaxWait
// and MinDelay. A name that is not a number is written as one word of text,
// which [Reader] takes but stricter programs do not.
type Writer struct {
	out   *bufio.Writer
	names *job.Names
}

// NewWriter returns a Writer that starts with the given header. It looks up the
// jobs' names in names, which may be nil if they are all numbers. Call
// [Writer.Flush] at the end.
func NewWriter(w io.Writer, header job.Header, names *job.Names) *Writer {
	if names == nil {
		names = new(job.Names)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	for _, fact := range header {
		text := fact.Value
		if fact.Key != "" {
			text = fact.Key + ": " + text
		}
		// A bufio.Writer keeps its first error for the next Write or Flush.
		_, _ = out.WriteString("; " + replaceFunc(text, unicode.IsControl, ' ') + "\n")
	}
	return &Writer{out: out, names: names}
}

// Write writes one job.
func (w *Writer) Write(j *job.Job) error {
	b := w.appendName(w.out.AvailableBuffer(), j.ID)
	b = appendTime(b, j.Submit)
	b = appendTime(b, j.Wait)
	b = appendTime(b, j.Run)
	b = appendInt(b, int64(j.Procs))
	b = appendTime(b, j.CPUTime)
	b = appendMemory(b, j.Memory)
	b = appendInt(b, int64(j.RequestedProcs))
	b = appendTime(b, j.RequestedTime)
	b = appendMemory(b, j.RequestedMemory)
	b = appendInt(b, int64(j.Status))
	b = w.appendName(b, j.User)
	b = w.appendName(b, j.Group)
	b = w.appendName(b, j.Executable)
	b = w.appendName(b, j.Queue)
	b = w.appendName(b, j.Partition)
	b = w.appendName(b, j.Preceding)
	b = appendTime(b, j.ThinkTime)
	b[len(b)-1] = '\n'
	_, err := w.out.Write(b)
	return err
}

// Flush writes what is still buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

// Each of these appends a field and a blank.

func appendInt(b []byte, n int64) []byte { return append(strconv.AppendInt(b, n, 10), ' ') }

func appendTime(b []byte, t job.Time) []byte {
	switch {
	case t < 0:
		return appendInt(b, job.Unknown)
	case t%job.Second == 0:
		return appendInt(b, int64(t/job.Second))
	}
	return append(bytes.TrimRight(strconv.AppendFloat(b, t.Seconds(), 'f', 3, 64), "0"), ' ')
}

func appendMemory(b []byte, kilobytes float64) []byte {
	if whole := int64(kilobytes); float64(whole) == kilobytes {
		return appendInt(b, whole)
	}
	return append(strconv.AppendFloat(b, kilobytes, 'f', -1, 64), ' ')
}

func (w *Writer) appendName(b []byte, name job.Name) []byte {
	if name >= job.Unknown {
		return appendInt(b, int64(name))
	}
	text := w.names.Text(name)
	if text == "" {
		return appendInt(b, job.Unknown)
	}
	breaksLine := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("\";#\ufeff", r)
	}
	return append(append(b, replaceFunc(text, breaksLine, '_')...), ' ')
}

func replaceFunc(text string, unwanted func(rune) bool, with rune) string {
	return strings.Map(func(r rune) rune {
		if unwanted(r) {
			return with
		}
		return r
	}, text)
}

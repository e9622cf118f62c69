package swf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

const (
	maxTitleLines  = 20      // of plain text above the first job
	maxHeaderBytes = 8 << 20 // of comments above the first job
)

// Options say how to read a log.
type Options struct {
	// SkipBad skips and counts malformed lines, instead of failing at the first
	// with a [*job.LineError].
	SkipBad bool
}

// Reader reads a log line by line, in constant memory. It yields each job line
// as it stands, so also those with no submit time, and the pieces of interrupted
// jobs, which [Read] deals with.
type Reader struct {
	lines   *lines.Scanner
	options Options
	table   *job.Table // holds the header, names and problems; the Reader adds no jobs to it

	job         job.Job
	started     bool           // whether a job has been read
	short       *job.LineError // a short line, until we know whether it is the last
	titles      int
	headerBytes int
	err         error
}

// NewReader returns a Reader of the text in r: UTF-8, or UTF-16 with a
// byte-order mark.
func NewReader(r io.Reader, options Options) *Reader {
	return &Reader{lines: lines.NewScanner(r), options: options, table: &job.Table{Format: "swf"}}
}

// Scan advances to the next job. It returns false at the end, or on an error.
func (r *Reader) Scan() bool {
	for r.err == nil && r.lines.Scan() {
		line := r.lines.Bytes()
		plain := r.short == nil && parsePlain(line, &r.job)
		if plain || r.parseOther(line) {
			r.job.Line = int32(r.lines.Number())
			r.started = true
			r.lines.Record()
			return true
		}
	}
	if r.err == nil {
		r.err = r.lines.Err()
	}
	// A short last line is where the file was cut off, unless no job came before it.
	if r.err == nil && r.short != nil {
		if r.started {
			r.table.Problems.Add(job.CutOff, r.short.Line)
		} else {
			r.malformed(r.short)
		}
		r.short = nil
	}
	return false
}

// Job returns the job that Scan found. The next Scan overwrites it.
func (r *Reader) Job() *job.Job { return &r.job }

// Err returns the error that ended the scan, if any.
func (r *Reader) Err() error { return r.err }

// Header returns the comments above the first job. It is complete after the first Scan.
func (r *Reader) Header() job.Header { return r.table.Header }

// Names returns the texts of the names in the jobs so far.
func (r *Reader) Names() *job.Names { return r.table.Names() }

// Problems returns what has been skipped or altered so far.
func (r *Reader) Problems() job.Problems { return r.table.Problems }

// parseOther handles a line that is not plain, and reports whether it held a job.
func (r *Reader) parseOther(raw []byte) bool {
	// Joined files have a byte-order mark inside, and DOS ends a file with Ctrl-Z.
	line := string(bytes.TrimSpace(bytes.Trim(raw, "\ufeff\x1a")))
	if !r.started && lines.IsBinary(raw) {
		r.err = lines.ErrBinary
		return false
	}
	if strings.Trim(line, ",;\" \t") == "" {
		return false
	}
	if text := strings.TrimPrefix(line, `"`); text[0] == ';' || text[0] == '#' {
		r.comment(text[1:], text != line)
		return false
	}
	if r.short != nil {
		r.malformed(r.short)
		r.short = nil
		if r.err != nil {
			return false
		}
	}

	p := lineParser{names: r.Names(), fields: splitFields(line)}
	p.parse(&r.job)
	number := r.lines.Number()
	switch {
	case p.err == nil:
		r.count(job.Negative, p.negative)
		r.count(job.Rounded, p.rounded)
		r.count(job.Extra, len(p.fields) > fieldCount && strings.Trim(p.fields[fieldCount], ",;") != "")
		return true
	case !r.started && isTitle(p.fields):
		r.count(job.Title, true)
		r.titles++
		if r.titles > maxTitleLines && !r.options.SkipBad {
			r.err = fmt.Errorf("%w: its first %d lines hold no job of 18 numbers", ErrOtherFormat, number)
		}
	case !r.started && len(p.fields) == 1 && !r.options.SkipBad:
		r.err = fmt.Errorf("line %d holds one number, where an SWF job has 18; "+
			"tracekit fit and plot take plain numbers with --values", number)
	case errors.Is(p.err, errShort):
		r.short = &job.LineError{Line: number, Err: p.err}
	default:
		r.malformed(&job.LineError{Line: number, Err: p.err})
	}
	return false
}

// isTitle tells a title or a row of column names from a damaged job, in which
// most fields are still numbers.
func isTitle(fields []string) bool {
	numbers := 0
	for _, field := range fields {
		if isNumber(field) {
			numbers++
		}
	}
	return 2*numbers <= len(fields) && numbers < 5
}

func (r *Reader) count(kind job.ProblemKind, found bool) {
	if found {
		r.table.Problems.Add(kind, r.lines.Number())
	}
}

func (r *Reader) malformed(err *job.LineError) {
	if r.options.SkipBad {
		r.table.Problems.Add(job.Malformed, err.Line)
	} else {
		r.err = err
	}
}

// factPattern matches "Key: value", but not a URL.
var factPattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9]*)\s*:(?:$|\s+(.*)|([^/].*))`)

// comment takes a header line. A spreadsheet may have quoted it, and added empty cells.
func (r *Reader) comment(text string, quoted bool) {
	if r.started {
		return
	}
	if quoted {
		text = strings.TrimRight(text, cellEdges+`"`)
	}
	text = strings.TrimRight(text, cellEdges)
	r.headerBytes += len(text)
	if r.headerBytes > maxHeaderBytes {
		r.err = fmt.Errorf("line %d: the header is longer than the limit of %d MiB; shorten it",
			r.lines.Number(), maxHeaderBytes>>20)
		return
	}
	text = strings.ToValidUTF8(strings.TrimSpace(text), "\ufffd")
	fact := job.Fact{Value: text}
	if m := factPattern.FindStringSubmatch(text); m != nil {
		fact = job.Fact{Key: m[1], Value: unquote(m[2] + m[3])}
	}
	if fact != (job.Fact{}) {
		r.table.Header = append(r.table.Header, fact)
	}
}

const cellEdges = ",; \t"

// unquote drops the quotes around a whole value. Those around a part of it stay.
func unquote(value string) string {
	if bare := strings.Trim(value, cellEdges+`"`); !strings.Contains(bare, `"`) {
		return bare
	}
	return strings.Trim(value, cellEdges)
}

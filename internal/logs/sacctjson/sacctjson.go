// Package sacctjson reads the output of Slurm's sacct --json, from 21.08 on, one
// job at a time.
package sacctjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

// maxValue is the most bytes of one job, in which a line of its steps counts as one.
const maxValue = 32 << 20

type reader struct {
	rows    *jobtable.Reader
	log     *intake.Log
	layout  *jobtable.Layout // nil until a job shows that this is sacct's output
	text    *lineCounter
	decoder *json.Decoder
	slurm   bool // whether the metadata shows that Slurm wrote this
	found   bool // whether there was a list of jobs
	jobs    int
	idle    int // the values at the top two levels since the last job
}

// Recognize reports whether line, with only blank lines above it, starts a JSON object or a
// list of objects. The line is trimmed, and not empty.
func Recognize(line string, above []string) bool {
	packed := strings.Join(strings.Fields(line), "")
	starts := line[0] == '{' || packed == "[" || strings.HasPrefix(packed, "[{")
	return starts && strings.TrimSpace(strings.Join(above, "")) == ""
}

// Read adds the jobs in r: one export or several, or just the list of jobs.
func Read(rows *jobtable.Reader, in io.Reader) error {
	r := reader{
		rows: rows,
		log:  rows.Log(),
		text: &lineCounter{r: newStepFilter(lines.Decode(in)), line: 1},
	}
	r.decoder = json.NewDecoder(r.text)
	var err error
	for err == nil {
		err = r.document()
	}
	line := r.line()
	var syntax *json.SyntaxError
	switch {
	case r.text.failure != nil:
		return r.text.failure
	case errors.Is(err, io.ErrUnexpectedEOF) && r.jobs > 0:
		r.log.Count(job.CutOff, line)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, &syntax):
		return r.log.FatalAt(line, fmt.Errorf("the JSON that starts here is damaged (%w); export it again", err))
	case !errors.Is(err, io.EOF):
		return err
	case !r.found:
		return r.otherJSON(`this JSON has no list of "jobs"`)
	}
	return nil
}

// otherJSON returns the error for JSON that is not sacct's, given what shows it.
func (r *reader) otherJSON(evidence string) error {
	if r.slurm || r.jobs > 0 {
		return errors.New(evidence + ", so this is not the output of sacct --json; export the log with that command")
	}
	return errors.New("a table in JSON cannot be read; save it as CSV or Parquet, with a row for each job")
}

// line returns the line of the whole log at which the next value starts.
func (r *reader) line() int { return r.log.Line(r.text.lineAt(r.decoder.InputOffset())) }

// unexpectedEOF makes the end of the text an unexpected one.
func unexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// document reads one value of the top level. At the end it returns io.EOF.
func (r *reader) document() error {
	if err := r.countIdle(); err != nil {
		return err
	}
	token, err := r.decoder.Token()
	switch {
	case err != nil:
		return err
	case token == json.Delim('['):
		return unexpectedEOF(r.list())
	case token != json.Delim('{'):
		return r.log.FatalAt(r.line(), r.otherJSON("this value is neither an object nor a list"))
	}
	for r.decoder.More() {
		if err := r.member(); err != nil {
			return unexpectedEOF(err)
		}
	}
	_, err = r.decoder.Token()
	return unexpectedEOF(err)
}

// countIdle counts a value that is not a job, and fails on endless input.
func (r *reader) countIdle() error {
	r.idle++
	if r.idle <= lines.MaxIdle {
		return nil
	}
	err := fmt.Errorf("over %d JSON values in a row hold no job; check that this is the right file", lines.MaxIdle)
	return r.log.FatalAt(r.line(), err)
}

// member reads one key of the top-level object, and its value.
func (r *reader) member() error {
	if err := r.countIdle(); err != nil {
		return err
	}
	key, err := r.decoder.Token()
	if err != nil {
		return err
	}
	if key == "jobs" {
		token, err := r.decoder.Token()
		if err != nil {
			return err
		}
		if token != json.Delim('[') {
			return r.log.FatalAt(r.line(), r.otherJSON(`"jobs" is not a list`))
		}
		return r.list()
	}
	var value json.RawMessage
	if err := r.decoder.Decode(&value); err != nil {
		return err
	}
	r.line() // lets the line counter drop the value's bytes

	r.slurm = r.slurm || key == "meta" && bytes.Contains(bytes.ToLower(value), []byte(`"slurm"`))
	var failures []struct{ Description, Error string }
	if key == "errors" && json.Unmarshal(value, &failures) == nil && len(failures) > 0 {
		cause := cmp.Or(failures[0].Description, failures[0].Error)
		r.log.Note("sacct reported an error, so jobs may be missing: " + lines.Quote(cause))
	}
	return nil
}

// list reads the jobs that follow an opening bracket.
func (r *reader) list() error {
	r.found = true
	for r.decoder.More() {
		var j record
		start := r.decoder.InputOffset()
		err := r.decoder.Decode(&j)
		mismatch := new(json.UnmarshalTypeError)
		if err != nil && !errors.As(err, &mismatch) {
			return err
		}
		line := r.log.Line(r.text.lineAt(start))
		switch {
		case !j.Time.Submission.present && r.jobs == 0 && (err == nil || !r.slurm):
			return r.log.FatalAt(line, r.otherJSON("this job has no time.submission"))
		case err != nil:
			err = fmt.Errorf("the job's %q is of an unfamiliar type (%s)", mismatch.Field, mismatch.Value)
		default:
			err = r.add(&j, line)
		}
		if err := r.log.Handle(line, err); err != nil {
			return err
		}
		r.jobs++
		r.idle = 0
	}
	_, err := r.decoder.Token()
	return err
}

func (r *reader) add(j *record, line int) (err error) {
	if r.layout == nil {
		r.layout, err = r.rows.Layout(columnNames(), jobtable.Dialect{Sacct: true})
		if err != nil {
			return err
		}
	}
	return r.rows.Add(r.layout, line, j.row())
}

// lineCounter tells the lines of offsets in what is read through it.
type lineCounter struct {
	r       io.Reader
	failure error

	ahead  bytes.Buffer // what has been read from offset on
	offset int64
	line   int
}

func (c *lineCounter) Read(p []byte) (n int, err error) {
	if c.failure != nil {
		return 0, c.failure
	}
	if c.ahead.Len() > maxValue {
		err = fmt.Errorf("line %d: a JSON value is longer than the limit of %d MiB; export the log with sacct -P",
			c.line, maxValue>>20)
	} else {
		// The decoder looks through all blanks again after each read, so reads must be full.
		p = p[:min(len(p), maxValue+1-c.ahead.Len())]
		for n < len(p) && err == nil {
			var more int
			more, err = c.r.Read(p[n:])
			n += more
		}
		c.ahead.Write(p[:n])
	}
	if err != nil && err != io.EOF { //nolint:errorlint // io.Reader returns EOF bare
		c.failure = err
	}
	return n, err
}

// lineAt returns the line of the first value from offset on. Offsets must not go back.
func (c *lineCounter) lineAt(offset int64) int {
	if offset > c.offset {
		c.line += bytes.Count(c.ahead.Next(int(offset-c.offset)), []byte("\n"))
		c.offset = offset
	}
	rest := c.ahead.Bytes()
	beforeValue := len(rest) - len(bytes.TrimLeft(rest, ", \t\r\n"))
	return c.line + bytes.Count(rest[:beforeValue], []byte("\n"))
}

package intake

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// Text hands a parser the lines of a file that are not blank, and lets it look one
// line ahead, as a record may go on there.
type Text struct {
	// Line is the number, in the whole log, of the line at which the record began.
	Line int

	log          *Log
	scanner      *lines.Scanner
	next         string
	gap          []byte // the line ends and blank lines before next
	more         bool   // whether there is a next
	lacksLineEnd bool
}

// Scan calls parse with the first line of each record in r. An error of parse
// makes the record malformed, unless it is [Fatal], or the file was cut off there.
func (l *Log) Scan(r io.Reader, parse func(line string, text *Text) error) error {
	t := &Text{log: l, scanner: lines.NewScanner(r)}
	t.advance()
	anyParsed := false
	for t.more {
		t.Line = l.Line(t.scanner.Number())
		line := t.next
		jobs := l.Table.Len()
		t.advance()
		err := parse(line, t)
		if failure := t.scanner.Err(); failure != nil {
			return failure
		}
		if l.Table.Len() > jobs {
			t.scanner.Record()
		}
		switch {
		case err == nil:
			anyParsed = true
		case anyParsed && t.isCutOff(err, jobs):
			l.Count(job.CutOff, t.Line)
		default:
			if err := l.Handle(t.Line, err); err != nil {
				return err
			}
		}
	}
	return t.scanner.Err()
}

// isCutOff reports whether the error of a record shows that the file was cut off in it. The
// record must be the last. Either it is too short, or it lacks a line end and follows some jobs.
func (t *Text) isCutOff(err error, jobsBefore int) bool {
	if t.more {
		return false
	}
	return errors.Is(err, ErrShort) || t.lacksLineEnd && jobsBefore > 0 && !errors.As(err, new(fatal))
}

// advance moves next to the following line that is not blank.
func (t *Text) advance() {
	t.gap = append(t.gap[:0], t.scanner.End()...)
	t.lacksLineEnd = len(t.gap) == 0
	for t.more = t.scanner.Scan(); t.more; t.more = t.scanner.Scan() {
		// Joined files have a byte-order mark inside, and DOS ends a file with Ctrl-Z.
		t.next = strings.TrimSuffix(strings.TrimPrefix(string(t.scanner.Bytes()), "\ufeff"), "\x1a")
		if plain := Uncoloured(t.next); len(plain) < len(t.next) {
			t.next = plain
			t.log.Note("a terminal's colour codes are ignored")
		}
		if strings.TrimSpace(t.next) != "" {
			return
		}
		if len(t.gap) < lines.MaxLength {
			t.gap = append(append(t.gap, t.next...), t.scanner.End()...)
		}
	}
}

// Peek returns the next line, if there is one.
func (t *Text) Peek() (string, bool) { return t.next, t.more }

// Take makes the next line part of the record. It returns it with the line end before it.
func (t *Text) Take() string {
	t.log.Line(t.scanner.Number())
	line := string(t.gap) + t.next
	t.advance()
	return line
}

// LacksLineEnd reports whether the file stops right after the record, without a line end.
func (t *Text) LacksLineEnd() bool { return t.lacksLineEnd }

// Record notes that the line held data, if no job yet. See [lines.MaxIdle].
func (t *Text) Record() { t.scanner.Record() }

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`) })

// Uncoloured returns line without the codes that colour it in a terminal.
func Uncoloured(line string) string {
	if strings.IndexByte(line, '\x1b') < 0 {
		return line
	}
	return colourCode().ReplaceAllLiteralString(line, "")
}

// Package values reads a file of plain numbers.
package values

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

const (
	maxTitleLines = 20
	swfFields     = 18
)

// grouped matches what may be one number with blanks between its thousands.
var grouped = regexp.MustCompile(`^[1-9][0-9]{0,2}([ \x{a0}\x{202f}][0-9]{3})+(\.[0-9]+)?$`)

// spreadsheetError matches a lost value, such as #N/A or #DIV/0!, which is no comment.
var spreadsheetError = regexp.MustCompile(`#(N/A|[A-Z/0]+[!?])`)

// Read returns the numbers in r, and what it skipped. They stand one on a line,
// or in a list between blanks, semicolons, or commas with a blank. Comments start
// with # or ;. With skipBad, a line that holds anything else is skipped.
func Read(r io.Reader, skipBad bool) ([]float64, job.Problems, error) {
	var (
		numbers  []float64
		problems job.Problems
		layout   layout
	)
	scanner := lines.NewScanner(r)
	for titles := 0; scanner.Scan(); {
		if len(numbers) == 0 && lines.IsBinary(scanner.Bytes()) {
			return nil, nil, lines.ErrBinary
		}
		line := string(scanner.Bytes())
		if before, _, comment := strings.Cut(line, "#"); comment && !spreadsheetError.MatchString(line) {
			line = before
		}
		line = strings.TrimFunc(line, isPadding)
		if line == "" || line[0] == ';' {
			continue
		}
		more, err := appendLine(numbers, line)
		switch {
		case err == nil:
			layout.add(scanner.Number(), line, len(more)-len(numbers))
			scanner.Record()
			numbers = more
		case len(numbers) == 0 && len(strings.Fields(line)) >= swfFields && strings.Contains(line, " -1 "):
			return nil, nil, errors.New("this looks like an SWF log, not plain numbers; leave out --values")
		case len(numbers) == 0 && titles < maxTitleLines && isTitle(line):
			titles++
			problems.Add(job.Title, scanner.Number())
		case skipBad:
			problems.Add(job.Malformed, scanner.Number())
		default:
			return nil, nil, &job.LineError{Line: scanner.Number(), Err: err}
		}
		if len(numbers) > job.MaxJobs {
			return nil, nil, fmt.Errorf("the file has more than %d million numbers, the most that can be held",
				job.MaxJobs/1_000_000)
		}
	}
	if err := errors.Join(scanner.Err(), layout.check()); err != nil {
		return nil, nil, err
	}
	if len(numbers) == 0 {
		return nil, nil, errors.New("the file holds no numbers")
	}
	return numbers, problems, nil
}

// isTitle tells words from a value that is missing.
func isTitle(line string) bool {
	return unicode.IsLetter([]rune(line)[0]) &&
		!slices.Contains([]string{"na", "n/a", "nan", "inf", "null", "none"}, strings.ToLower(line))
}

func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == '"' || r == '\ufeff' || r == '\x1a'
}

// appendLine appends the numbers of a line, or fails and appends none.
func appendLine(numbers []float64, line string) ([]float64, error) {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return isPadding(r) || r == ';' }) {
		word = strings.TrimRight(word, ",")
		if word == "" {
			continue
		}
		for _, text := range splitList(word) {
			v, err := lines.ParseNumber(text)
			if err != nil {
				return nil, fmt.Errorf("%s %w", lines.Quote(text), err)
			}
			if v < 0 {
				return nil, fmt.Errorf("%s is negative, and the models describe values from 0 up", lines.Quote(text))
			}
			numbers = append(numbers, v)
		}
	}
	return numbers, nil
}

// splitList cuts "1,2,30" at its commas, but leaves "1,5" and "1,234,567",
// which could each be one number.
func splitList(word string) []string {
	parts := strings.Split(word, ",")
	notThousands := func(part string) bool {
		whole, _, _ := strings.Cut(part, ".")
		return len(whole) != 3
	}
	if len(parts) > 2 && slices.ContainsFunc(parts[1:], notThousands) {
		return parts
	}
	return []string{word}
}

// layout watches for files in which a blank may not separate two values.
type layout struct {
	rows, columns int  // columns is 0 once rows differ in length
	hasSingle     bool // whether a line holds one number
	groupedLine   int  // the first line that looks like "1 234 567"
}

func (l *layout) add(number int, line string, count int) {
	if count == 0 {
		return
	}
	l.rows++
	if l.rows == 1 {
		l.columns = count
	} else if count != l.columns {
		l.columns = 0
	}
	l.hasSingle = l.hasSingle || count == 1
	if count > 1 && l.groupedLine == 0 && grouped.MatchString(line) {
		l.groupedLine = number
	}
}

func (l *layout) check() error {
	switch {
	case l.rows > 2 && l.columns > 1:
		return fmt.Errorf("the file is a table of %d columns; keep only the one to fit, with one number on a line",
			l.columns)
	case l.hasSingle && l.groupedLine > 0:
		return fmt.Errorf("line %d could be one number with blanks between its thousands, or several; "+
			"write one number on a line, as 1234.5", l.groupedLine)
	}
	return nil
}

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

// spreadsheetError matches a lost value, such as #N/A or #DIV/0!, which is no comment.
var spreadsheetError = regexp.MustCompile(`#(N/A|NA\b|[A-Z/0]+[!?])`)

// Read returns the numbers in r, and what it skipped. They stand one on a line, or in a list
// between blanks, semicolons, or commas with a blank. Comments start with # or ;. Missing values,
// such as NaN or an empty line between numbers, are skipped and counted. With skipBad, so is a
// line that holds anything else.
func Read(r io.Reader, skipBad bool) ([]float64, job.Problems, error) {
	in := reader{scanner: lines.NewScanner(r), skipBad: skipBad}
	for in.scanner.Scan() {
		if err := in.readLine(); err != nil {
			return nil, nil, err
		}
	}
	if err := errors.Join(in.scanner.Err(), in.layout.check()); err != nil {
		return nil, nil, err
	}
	if len(in.numbers) == 0 {
		return nil, nil, errors.New("the file holds no numbers")
	}
	if err := in.marks.settle(in.numbers, &in.problems); err != nil {
		return nil, nil, err
	}
	return in.numbers, in.problems, nil
}

type reader struct {
	scanner *lines.Scanner
	skipBad bool

	numbers  []float64
	problems job.Problems
	layout   layout
	marks    marks
	titles   int
	empty    []int    // the empty lines since the last line with cells
	cells    []string // of the current line
}

func (r *reader) readLine() error {
	if len(r.numbers) == 0 && lines.IsBinary(r.scanner.Bytes()) {
		return lines.ErrBinary
	}
	number := r.scanner.Number()
	whole := string(r.scanner.Bytes())
	line := whole
	if before, _, comment := strings.Cut(line, "#"); comment && !spreadsheetError.MatchString(line) {
		line = before
	}
	line = strings.TrimFunc(line, isPadding)
	switch {
	case strings.Contains(whole, `""`) && line == "": // how pandas writes a missing value
		r.problems.Add(job.NoValue, number)
		return nil
	case line == "" && r.layout.rows > 0 && !strings.Contains(whole, "#"):
		r.empty = append(r.empty, number)
		return nil
	case line == "" || line[0] == ';':
		return nil
	}

	err := r.addLine(number, line)
	switch {
	case err == nil:
		r.scanner.Record()
	case len(r.numbers) == 0 && len(strings.Fields(line)) >= swfFields && strings.Contains(line, " -1 "):
		return errors.New("this looks like an SWF log, not plain numbers; leave out --values")
	case r.layout.rows == 0 && r.titles < maxTitleLines && isTitle(line):
		r.titles++
		r.problems.Add(job.Title, number)
	case r.skipBad:
		r.problems.Add(job.Malformed, number)
	default:
		return &job.LineError{Line: number, Err: err}
	}
	if len(r.numbers) > job.MaxJobs {
		return fmt.Errorf("the file has more than %d million numbers, the most that can be held", job.MaxJobs/1_000_000)
	}
	return nil
}

// addLine adds the cells of a line, or fails and adds none.
func (r *reader) addLine(number int, line string) error {
	r.cells = appendCells(r.cells[:0], line)
	numbers := r.numbers
	marks := r.marks
	missing := 0
	for _, text := range r.cells {
		if lines.IsMissing(text) {
			missing++
			continue
		}
		v, err := marks.parse(text, place{line: number, index: len(numbers), alone: len(r.cells) == 1})
		if err != nil {
			return fmt.Errorf("%s %w", lines.Quote(text), err)
		}
		if v < 0 {
			return fmt.Errorf("%s is negative, and the models describe values from 0 up", lines.Quote(text))
		}
		numbers = append(numbers, v)
	}

	r.numbers = numbers
	r.marks = marks
	r.layout.add(number, line, len(r.cells))
	for range missing {
		r.problems.Add(job.NoValue, number)
	}
	for _, line := range r.empty {
		r.problems.Add(job.NoValue, line)
	}
	r.empty = r.empty[:0]
	return nil
}

// isTitle tells words from a value that is not finite.
func isTitle(line string) bool {
	return unicode.IsLetter([]rune(line)[0]) && !slices.Contains([]string{"inf", "infinity"}, strings.ToLower(line))
}

func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == '"' || r == '\ufeff' || r == '\x1a'
}

// emptyCell matches the place of a value between two commas or semicolons.
var emptyCell = regexp.MustCompile(`[,;][\s"]*[,;]`)

// appendCells appends the cells of a line. Separators at its end make none.
func appendCells(cells []string, line string) []string {
	if strings.ContainsAny(line, ",;") {
		line = strings.TrimRightFunc(line, func(r rune) bool { return isPadding(r) || r == ',' || r == ';' })
		for emptyCell.MatchString(line) { // twice at most, as matches do not overlap
			line = emptyCell.ReplaceAllStringFunc(line, func(m string) string { return m[:1] + "NA" + m[len(m)-1:] })
		}
	}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return isPadding(r) || r == ';' }) {
		word = strings.TrimRight(word, ",")
		if word != "" {
			cells = append(cells, splitList(word)...)
		}
	}
	return cells
}

// splitList cuts "1,2,30" and "1,NA" at their commas, but leaves "1,5" and "1,234,567",
// which could each be one number.
func splitList(word string) []string {
	parts := strings.Split(word, ",")
	notThousands := func(part string) bool {
		whole, _, _ := strings.Cut(part, ".")
		return len(whole) != 3
	}
	if len(parts) > 2 && slices.ContainsFunc(parts[1:], notThousands) || slices.ContainsFunc(parts, lines.IsMissing) {
		return parts
	}
	return []string{word}
}

package values

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// marks works out what the points and commas in a file's numbers mean. A number such as 9.947
// is kept as a decimal until the end of the file, and corrected if the mark proves to be for thousands.
type marks struct {
	notation lines.Notation
	unclear  []unclearNumber
	firstErr error // about the first of those

	hasWhole  bool  // whether a number has no mark
	hasSingle bool  // whether a line is one number without a comma
	hasList   bool  // whether a line has several cells
	commaErr  error // about the first number with a comma
}

// place says where a number stands.
type place struct {
	line, index int
	alone       bool // on its line
}

type unclearNumber struct {
	line, index int32
	mark        byte
}

func (m *marks) parse(text string, at place) (float64, error) {
	v, err := m.notation.Parse(text, lines.Hints{PointMayGroup: true})
	if errors.Is(err, lines.ErrUnclearMark) {
		if m.unclear == nil {
			m.firstErr = errorAt(at.line, text, err)
		}
		mark := text[strings.IndexAny(text, ".,")]
		m.unclear = append(m.unclear, unclearNumber{line: int32(at.line), index: int32(at.index), mark: mark})
		v, err = lines.ParseNumber(strings.Replace(text, ",", ".", 1))
	}

	hasComma := strings.Contains(text, ",")
	if hasComma && m.commaErr == nil {
		m.commaErr = errorAt(at.line, text, errComma)
	}
	m.hasWhole = m.hasWhole || !strings.ContainsAny(text, ".,")
	m.hasSingle = m.hasSingle || at.alone && !hasComma
	m.hasList = m.hasList || !at.alone
	return v, err
}

var errComma = errors.New("has a comma, which could mark decimals or thousands, or separate two values; " +
	"write numbers as 1234.5")

// errorAt is no [job.LineError], as skipping such lines would leave out just the large numbers.
func errorAt(line int, text string, cause error) error {
	return fmt.Errorf("line %d: %s %w", line, lines.Quote(text), cause)
}

// settle corrects the numbers whose mark was unclear, or fails if it still is.
func (m *marks) settle(numbers []float64, problems *job.Problems) error {
	decimal := m.notation.Decimal
	switch {
	case m.commaErr != nil && (m.hasList || !m.hasSingle): // the file may have two columns
		return m.commaErr
	case decimal == 0 && m.unclear != nil && (m.hasWhole || m.commaErr != nil):
		return m.firstErr
	}

	for _, u := range m.unclear {
		switch {
		case decimal == 0: // every number has three decimals, as programs often write them
			problems.Add(job.UnclearMark, int(u.line))
		case decimal != u.mark:
			numbers[u.index] = math.Round(1000 * numbers[u.index])
		}
	}
	return nil
}

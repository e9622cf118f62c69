// Package csvfile reads the small CSV files in which operators describe their nodes, as an
// editor or a spreadsheet saves them.
package csvfile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"tracekit/internal/files/lines"
)

// Columns names the columns to read, in lower case.
type Columns struct {
	Required, Optional []string
	// Ignored, if set, is told the title of each other column.
	Ignored func(title string)
}

const separators = ",;\t|"

// maxPreamble is how many lines of text may stand above the header.
const maxPreamble = 20

// Read calls visit for each row below the header. That is the first line with all required
// columns, and it tells the separator. Empty rows, lines that start with # and repeats of the
// header are skipped. A row is one line. Errors name their line.
func Read(r io.Reader, columns Columns, visit func(Row) error) error {
	scanner := lines.NewScanner(r)
	var h *header
	var incomplete error // about the first line that has only some of the required columns
	preamble := 0
	for preamble <= maxPreamble && scanner.Scan() {
		if lines.IsBinary(scanner.Bytes()) {
			return lines.ErrBinary
		}
		line := strings.TrimPrefix(string(scanner.Bytes()), "\ufeff")
		if isEmptyRow(line) {
			continue
		}

		var err error
		if h == nil {
			h, err = parseHeader(line, columns)
		} else if !strings.HasPrefix(line, "#") {
			scanner.Record()
			err = h.readRow(line, scanner.Number(), visit)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", scanner.Number(), err)
		}
		if h == nil {
			preamble++
			incomplete = cmp.Or(incomplete, missingColumns(line, scanner.Number(), columns.Required))
		}
	}
	if err := scanner.Err(); err != nil || h != nil {
		return err
	}

	cause := cmp.Or(incomplete, errors.New("there is no header with all the columns that are needed"))
	return fmt.Errorf("%w; start the file with the line %s", cause, strings.Join(columns.Required, ","))
}

// isEmptyRow is true of a line with only blanks, separators, quotes or the end-of-file mark of DOS.
func isEmptyRow(line string) bool { return strings.Trim(line, separators+" \"\x1a") == "" }

// missingColumns returns an error if a line has some of the required columns, but not all.
func missingColumns(line string, number int, required []string) error {
	isSeparator := func(r rune) bool { return strings.ContainsRune(separators, r) }
	missing := absent(required, keysOf(strings.FieldsFunc(line, isSeparator)))
	if len(missing) == 0 || len(missing) == len(required) {
		return nil
	}
	return fmt.Errorf("line %d: the header lacks %s", number, strings.Join(missing, " and "))
}

// absent returns the names that have none of the keys.
func absent(names, keys []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(keys, key(name)) })
}

// key is the form in which titles are compared. "CPU Percent", "cpu %" and "cpu_percent" have the same.
func key(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(title, "%", "percent"))
}

func keysOf(titles []string) []string {
	keys := make([]string, len(titles))
	for i, title := range titles {
		keys[i] = key(title)
	}
	return keys
}

func split(line string, separator rune) ([]string, error) {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(separator)), nil
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	reader.TrimLeadingSpace = separator != '\t'
	fields, err := reader.Read()
	if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, parseErr.Err // without its line number, which is always 1
	}
	return fields, err
}

type header struct {
	separator rune
	notation  lines.Notation // of the numbers so far
	keys      []string       // of all its titles
	index     map[string]int // the position of each wanted column, by its name
}

// parseHeader returns nil if no separator gives the line all required columns.
func parseHeader(line string, columns Columns) (*header, error) {
	for _, separator := range separators {
		titles, _ := split(line, separator) // a line that does not split is no header
		if len(absent(columns.Required, keysOf(titles))) == 0 {
			return newHeader(titles, separator, columns)
		}
	}
	return nil, nil
}

func newHeader(titles []string, separator rune, columns Columns) (*header, error) {
	h := &header{separator: separator, keys: keysOf(titles), index: map[string]int{}}
	names := slices.Concat(columns.Required, columns.Optional)
	wanted := keysOf(names)
	for i, k := range h.keys {
		if columns.Ignored != nil && k != "" && !slices.Contains(wanted, k) {
			columns.Ignored(titles[i])
		}
	}

	for _, name := range names {
		i := slices.Index(h.keys, key(name))
		if i < 0 {
			continue
		}
		if slices.Contains(h.keys[i+1:], key(name)) {
			return nil, fmt.Errorf("two columns are named %s; remove one", name)
		}
		h.index[name] = i
	}
	return h, nil
}

func (h *header) readRow(line string, number int, visit func(Row) error) error {
	fields, err := split(line, h.separator)
	if err != nil {
		return err
	}
	repeatsHeader := slices.EqualFunc(fields, h.keys, func(field, k string) bool { return key(field) == k })
	if repeatsHeader {
		return nil
	}
	extra := fields[min(len(fields), len(h.keys)):]
	if strings.TrimSpace(strings.Join(extra, "")) != "" {
		return fmt.Errorf("there are %d fields, and the header has %d; put a field with a %q in quotes",
			len(fields), len(h.keys), h.separator)
	}
	return visit(Row{Line: number, header: h, fields: fields})
}

// Package csvfile reads the small CSV files in which operators describe their nodes, as an
// editor or a spreadsheet saves them.
package csvfile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/netip"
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

// mostTitles is how many lines of text may stand above the header.
const mostTitles = 20

// Read calls visit for each row below the header. That is the first line with all required
// columns, and it tells the separator. Empty rows, lines that start with # and repeats of the
// header are passed over. A row is one line. Errors name their line.
func Read(r io.Reader, columns Columns, visit func(Row) error) error {
	scanner := lines.NewScanner(r)
	var h *header
	var nearly error // about a line that has only some of the required columns
	for titles := 0; titles <= mostTitles && scanner.Scan(); {
		line := strings.TrimPrefix(string(scanner.Bytes()), "\ufeff")
		var err error
		switch {
		case lines.IsBinary(scanner.Bytes()):
			return lines.ErrBinary
		case strings.Trim(line, " \t,;|\"\x1a") == "":
			continue
		case h == nil:
			h, err = findHeader(line, columns)
			if h == nil {
				titles = titles + 1
				nearly = cmp.Or(nearly, lacking(line, scanner.Number(), columns.Required))
			}
		case !strings.HasPrefix(line, "#"):
			scanner.Record()
			err = h.read(line, visit)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", scanner.Number(), err)
		}
	}
	if err := scanner.Err(); err != nil || h != nil {
		return err
	}
	return fmt.Errorf(
		"%w; start the file with the line %s",
		cmp.Or(
			nearly,
			errors.New("there is no header with all the columns that are needed"),
		),
		strings.Join(columns.Required, ","),
	)
}

// lacking names the required columns that a line lacks, if it has others.
func lacking(line string, number int, required []string) error {
	titles := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(separators, r) })
	missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
		return slices.ContainsFunc(titles, func(title string) bool { return key(title) == key(name) })
	})
	if len(missing) == 0 || len(missing) == len(required) {
		return nil
	}
	return fmt.Errorf("line %d: the header lacks %s", number, strings.Join(missing, " and "))
}

type header struct {
	separator rune
	titles    []string
	index     map[string]int
}

func split(line string, separator rune) ([]string, error) {
	if !strings.Contains(line, `"`) {
		return strings.Split(line, string(separator)), nil
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	reader.TrimLeadingSpace = separator != '\t'
	fields, err := reader.Read()
	if fault := new(csv.ParseError); errors.As(err, &fault) {
		return nil, fault.Err
	}
	return fields, err
}

// key lets "CPU Percent" and "cpu %" be cpu_percent.
func key(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(title, "%", "percent"))
}

func findHeader(line string, columns Columns) (*header, error) {
	for _, separator := range separators {
		fields, _ := split(line, separator) // a line that does not split is a title
		h := &header{separator: separator, index: map[string]int{}}
		for _, field := range fields {
			h.titles = append(h.titles, key(field))
		}
		if slices.ContainsFunc(
			columns.Required,
			func(name string) bool { return !slices.Contains(h.titles, key(name)) },
		) {
			continue
		}
		names := slices.Concat(columns.Required, columns.Optional)
		for i, title := range h.titles {
			if columns.Ignored != nil && title != "" &&
				!slices.ContainsFunc(names, func(name string) bool { return key(name) == title }) {
				columns.Ignored(fields[i])
			}
		}
		for _, name := range names {
			if i := slices.Index(h.titles, key(name)); i >= 0 {
				h.index[name] = i
				if slices.Contains(h.titles[i+1:], key(name)) {
					return nil, fmt.Errorf("two columns are named %s; remove one", name)
				}
			}
		}
		return h, nil
	}
	return nil, nil
}

func (h *header) read(line string, visit func(Row) error) error {
	fields, err := split(line, h.separator)
	switch {
	case err != nil:
		return err
	case slices.EqualFunc(fields, h.titles, func(field, title string) bool { return key(field) == title }):
		return nil
	case len(fields) > len(h.titles) && strings.TrimSpace(strings.Join(fields[len(h.titles):], "")) != "":
		return fmt.Errorf(
			"there are %d fields, and the header has %d; put a field with a %q in quotes",
			len(fields),
			len(h.titles),
			h.separator,
		)
	}
	return visit(Row{header: h, fields: fields})
}

// Row is a line below the header.
type Row struct {
	header *header
	fields []string
}

// Text returns a field without blanks around it. It is empty if the file or the row lacks the column.
func (r Row) Text(column string) string {
	if i, ok := r.header.index[column]; ok && i < len(r.fields) {
		return strings.Clone(strings.TrimSpace(r.fields[i]))
	}
	return ""
}

// Decimal is [Row.Text] with a point for a decimal comma. A comma that could as well mark
// thousands, as in 1,234, is left for the parser to refuse.
func (r Row) Decimal(column string) string {
	text := r.Text(column)
	whole, fraction, found := strings.Cut(text, ",")
	if !found || strings.ContainsAny(whole+fraction, ",.") ||
		len(strings.TrimRight(fraction, " %")) == 3 && len(whole) <= 3 && whole != "0" {
		return text
	}
	return whole + "." + fraction
}

// Address returns a field that holds an IP address.
func (r Row) Address(column string) (netip.Addr, error) {
	address, err := netip.ParseAddr(strings.Trim(r.Text(column), "[]"))
	if err != nil {
		return address, r.Invalid(column, "is not an IP address")
	}
	return address.WithZone("").Unmap(), nil
}

// Invalid returns an error that quotes a field, and goes on with text.
func (r Row) Invalid(column, text string) error {
	if r.Text(column) == "" {
		return fmt.Errorf("%s is empty", column)
	}
	return fmt.Errorf("%s %s %s", column, lines.Quote(r.Text(column)), text)
}

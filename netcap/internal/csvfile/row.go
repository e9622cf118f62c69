package csvfile

import (
	"fmt"
	"net/netip"
	"strings"

	"tracekit/internal/files/lines"
)

// Row is a line below the header.
type Row struct {
	Line int // from 1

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
	couldBeThousands := len(strings.TrimRight(fraction, " %")) == 3 && len(whole) <= 3 && whole != "0"
	if !found || strings.ContainsAny(whole+fraction, ",.") || couldBeThousands {
		return text
	}
	return whole + "." + fraction
}

// Number returns a field that holds a number, or 0 if it is empty. A count has no decimals.
//
// A field may show the file's decimal mark, which then holds for all rows. So a number such
// as 2.450 may be refused at first, and be read once the other rows have been.
func (r Row) Number(column string, count bool) (float64, error) {
	text := r.Text(column)
	if text == "" {
		return 0, nil
	}
	v, err := r.header.notation.Parse(text, lines.Hints{Count: count, PointMayGroup: r.header.separator == ';'})
	if err != nil {
		return 0, r.Invalid(column, err.Error())
	}
	return v, nil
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

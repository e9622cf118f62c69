package netcap

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/netcap/internal/sheet"
)

const maxLabels = 1_000_000

// Label is a span of time in which a node's load is known.
type Label struct {
	Node netip.Addr
	// Start and End both belong to the span. Where two spans touch, the instant is the later one's.
	Start, End int64
	// CPU is the load, in percent.
	CPU float64
	// Class names the node's hardware, and may be empty.
	Class string
}

// ReadLabels reads a CSV file with the columns node, start, end, cpu_percent and perhaps class,
// in any order. Times are seconds since 1970, or RFC 3339.
func ReadLabels(r io.Reader) ([]Label, error) {
	var labels []Label
	columns := sheet.Columns{Required: []string{"node", "start", "end", "cpu_percent"}, Optional: []string{"class"}}
	err := sheet.Read(r, columns, func(row sheet.Row) error {
		if len(labels) == maxLabels {
			return fmt.Errorf("there are over %s labels, the most that can be read", units.Count(maxLabels))
		}
		l, err := parseLabel(row)
		labels = append(labels, l)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(labels) == 0:
		return nil, errors.New("there are no labels below the header")
	}
	if _, err := byNode(labels); err != nil {
		return nil, err
	}
	return labels, nil
}

func parseLabel(row sheet.Row) (l Label, err error) {
	l.Class = row.Text("class")
	l.Node, err = row.Address("node")
	if err != nil {
		return l, err
	}
	l.Start, err = parseInstant(row, "start")
	if err != nil {
		return l, err
	}
	l.End, err = parseInstant(row, "end")
	if err != nil {
		return l, err
	}
	l.CPU, _, err = units.ParsePercent(row.Decimal("cpu_percent"))
	if err != nil {
		return l, row.Fault("cpu_percent", err.Error())
	}
	return l, l.check()
}

func (l *Label) check() error {
	switch {
	case l.End <= l.Start:
		return errors.New("the span does not end after it starts")
	case !(l.CPU >= 0 && l.CPU <= 100):
		return fmt.Errorf("cpu_percent is %g; it must be from 0 to 100, over all of the node's CPUs", l.CPU)
	}
	return nil
}

// parseInstant keeps every digit. A float64 of seconds would move a packet across a span's edge.
func parseInstant(row sheet.Row, column string) (int64, error) {
	const latest = 9e9 // seconds
	text := row.Decimal(column)
	if whole, fraction, _ := strings.Cut(text, "."); whole != "" && strings.Trim(whole+fraction, "0123456789") == "" {
		seconds, err := strconv.ParseInt(whole, 10, 64)
		if err != nil || seconds > latest {
			return 0, row.Fault(column, "is too large for seconds since 1970; if it is milliseconds or less, divide it")
		}
		nanoseconds, err := strconv.ParseInt((fraction + "000000000")[:9], 10, 64)
		return seconds*1e9 + nanoseconds, err
	}
	if seconds, err := lines.ParseNumber(text); err == nil {
		// numpy writes 19 digits before an exponent. Spreadsheets round to 3 or 6, which is years or hours.
		if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); len(mantissa) <= 10 || seconds < 0 ||
			seconds > latest {
			return 0, row.Fault(column, "is not seconds since 1970 with all their digits")
		}
		return int64(seconds*1e6+0.5) * 1e3, nil
	}
	t, err := units.ParseDate(asRFC3339(row.Text(column)), unstated)
	switch {
	case err != nil:
		return 0, row.Fault(column, "is not a time; write seconds since 1970, or 2024-03-13T09:30:00.5Z")
	case t.Location() == unstated:
		return 0, row.Fault(column, "has no time zone; add Z for UTC, or an offset such as +01:00")
	case t.Unix() < 0 || t.Unix() > latest:
		return 0, row.Fault(column, "is outside the years of a capture")
	}
	return t.UnixNano(), nil
}

// asRFC3339 respells the fractions and offsets that date(1), PostgreSQL and others write.
func asRFC3339(text string) string {
	text = strings.ToUpper(text)
	for _, change := range [][2]string{{",", "."}, {" UTC", "Z"}, {" +", "+"}, {" -", "-"}} {
		text = strings.Replace(text, change[0], change[1], 1)
	}
	if sign := strings.LastIndexAny(text, "+-"); sign > strings.LastIndex(text, ":") && strings.Contains(text, ":") {
		if offset := text[sign+1:]; len(offset) == 2 || len(offset) == 4 {
			return text[:sign+3] + ":" + (offset + "00")[2:4]
		}
	}
	return text
}

// unstated is the zone of a time that names none. No real offset is a second.
var unstated = time.FixedZone("", 1)

// byNode gives each node's labels, in order.
func byNode(labels []Label) (map[netip.Addr][]*Label, error) {
	nodes := map[netip.Addr][]*Label{}
	var order []netip.Addr
	for i := range labels {
		l := &labels[i]
		if err := l.check(); err != nil {
			return nil, fmt.Errorf("label %d: %w", i+1, err)
		}
		if nodes[l.Node] == nil {
			order = append(order, l.Node)
		}
		nodes[l.Node] = append(nodes[l.Node], l)
	}
	for _, address := range order {
		list := nodes[address]
		slices.SortStableFunc(list, func(a, b *Label) int { return cmp.Compare(a.Start, b.Start) })
		for i, l := range list[1:] {
			switch before := list[i]; {
			case l.Start < before.End:
				return nil, fmt.Errorf("two labels of %s overlap at %s (%d.%09d); a node has one load at a time",
					address, clock(l.Start), l.Start/1e9, l.Start%1e9)
			case l.Class != before.Class:
				return nil, fmt.Errorf("%s is labelled with the classes %s and %s; a node has one",
					address, lines.Quote(before.Class), lines.Quote(l.Class))
			}
		}
	}
	return nodes, nil
}

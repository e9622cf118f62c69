package netcap

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/netcap/internal/csvfile"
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
	// Kind names the kind of load, such as "compile", and may be empty.
	Kind string
}

// ReadLabels reads a CSV file with the columns node, start, end, cpu_percent and perhaps class and
// load, which is the Kind, in any order. Times are seconds since 1970, or RFC 3339.
func ReadLabels(r io.Reader) ([]Label, error) {
	var labels []Label
	columns := csvfile.Columns{
		Required: []string{"node", "start", "end", "cpu_percent"},
		Optional: []string{"class", "load"},
	}
	err := csvfile.Read(r, columns, func(row csvfile.Row) error {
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
	if _, err := labelsByNode(labels); err != nil {
		return nil, err
	}
	return labels, nil
}

func parseLabel(row csvfile.Row) (l Label, err error) {
	l.Class = row.Text("class")
	if _, _, notNumber := units.ParsePercent(row.Decimal("load")); notNumber != nil {
		l.Kind = strings.ToLower(row.Text("load")) // a number there is a level of load, and no kind
	}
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
		return l, row.Invalid("cpu_percent", err.Error())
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

// labelsByNode returns each node's labels in the order of time. It refuses a node whose labels
// overlap, or differ in their class.
func labelsByNode(labels []Label) (map[netip.Addr][]*Label, error) {
	byNode := map[netip.Addr][]*Label{}
	var addresses []netip.Addr // in the order of the labels, so that the error is always the same
	for i := range labels {
		l := &labels[i]
		if err := l.check(); err != nil {
			return nil, fmt.Errorf("label %d: %w", i+1, err)
		}
		if byNode[l.Node] == nil {
			addresses = append(addresses, l.Node)
		}
		byNode[l.Node] = append(byNode[l.Node], l)
	}

	for _, address := range addresses {
		list := byNode[address]
		slices.SortStableFunc(list, func(a, b *Label) int { return cmp.Compare(a.Start, b.Start) })
		for i := 1; i < len(list); i++ {
			if err := list[i].checkFollows(list[i-1]); err != nil {
				return nil, err
			}
		}
	}
	return byNode, nil
}

func (l *Label) checkFollows(previous *Label) error {
	switch {
	case l.Start < previous.End:
		return fmt.Errorf("two labels of %s overlap at %s (%d.%09d); a node has one load at a time",
			l.Node, formatInstant(l.Start), l.Start/1e9, l.Start%1e9)
	case l.Class != previous.Class:
		return fmt.Errorf("%s is labelled with the classes %s and %s; a node has one",
			l.Node, lines.Quote(previous.Class), lines.Quote(l.Class))
	}
	return nil
}

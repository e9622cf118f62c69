package evaluator

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/netcap"
)

// filter chooses nodes. A node fails a test of a fact that it has not registered, and that is not measured.
type filter struct {
	minCPUs, minFreeCPUs           float64
	minMHz, minMemoryGB, minDiskGB float64
	system, class                  string
	match                          string // a part of the name or the address, in lower case
	state                          netcap.State
	count                          int // 0 is all
}

func parseFilter(query string) (filter, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return filter{}, err
	}
	return newFilter(values)
}

// newFilter refuses a parameter that it does not know: ignoring it would offer the wrong nodes.
func newFilter(values url.Values) (filter, error) {
	var f filter
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := f.set(key, values[key]); err != nil {
			return filter{}, err
		}
	}
	if !slices.Contains([]netcap.State{"", netcap.Available, netcap.Unavailable, netcap.Unknown}, f.state) {
		return filter{}, fmt.Errorf("state must be available, unavailable or unknown, not %s",
			lines.Quote(string(f.state)))
	}
	return f, nil
}

// set takes one parameter, whose key may have - for _.
func (f *filter) set(key string, values []string) error {
	name := strings.ReplaceAll(key, "-", "_")
	value := values[0]
	var err error
	switch name {
	case "min_cpus":
		f.minCPUs, err = parseMinimum(name, value)
	case "min_free_cpus":
		f.minFreeCPUs, err = parseMinimum(name, value)
	case "min_mhz":
		f.minMHz, err = parseMinimum(name, value)
	case "min_memory_gb":
		f.minMemoryGB, err = parseMinimum(name, value)
	case "min_disk_gb":
		f.minDiskGB, err = parseMinimum(name, value)
	case "count":
		f.count, err = parseCount(value)
	case "system":
		f.system = value
	case "class":
		f.class = value
	case "match":
		f.match = strings.ToLower(strings.TrimSpace(value))
	case "state":
		f.state = netcap.State(value)
	default:
		return fmt.Errorf("unknown parameter %s; there are min_cpus, min_free_cpus, min_mhz, min_memory_gb, "+
			"min_disk_gb, system, class, match, state and count", lines.Quote(key))
	}
	if len(values) > 1 {
		return fmt.Errorf("%s is given more than once", name)
	}
	return err
}

func parseMinimum(name, text string) (float64, error) {
	v, err := lines.ParseNumber(text)
	if err != nil || v < 0 {
		return 0, fmt.Errorf("%s must be a number from 0 up, not %s", name, lines.Quote(text))
	}
	return v, nil
}

func parseCount(text string) (int, error) {
	v, err := lines.ParseNumber(text)
	if err != nil || v < 1 || v != math.Trunc(v) {
		return 0, fmt.Errorf("count must be a whole number from 1 up, not %s", lines.Quote(text))
	}
	return int(min(v, maxNodes)), nil
}

func (f *filter) matches(n *Node) bool {
	return float64(cmp.Or(n.CPUs, valueOr(n.MeasuredCPUs, 0))) >= f.minCPUs &&
		float64(valueOr(n.FreeCPUs, 0)) >= f.minFreeCPUs &&
		n.MHz >= f.minMHz &&
		n.MemoryGB >= f.minMemoryGB &&
		n.DiskGB >= f.minDiskGB &&
		(f.system == "" || strings.EqualFold(n.System, f.system)) &&
		(f.class == "" || strings.EqualFold(n.Class, f.class)) &&
		(f.state == "" || n.State == f.state) &&
		(f.match == "" || strings.Contains(strings.ToLower(n.Name+"\n"+n.Address.String()), f.match))
}

// limit returns as many of the first nodes as were asked for.
func (f *filter) limit(nodes []Node) []Node {
	if f.count == 0 {
		return nodes
	}
	return nodes[:min(f.count, len(nodes))]
}

package evaluator

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/netcap"
)

// filter chooses nodes. A node fails a test of a fact that it has not registered.
type filter struct {
	cpus, mhz, memory, disk float64
	system, class           string
	state                   netcap.State
	count                   int // 0 is all
}

// parseFilter refuses a parameter that it does not know: ignoring it would offer unfit nodes.
func parseFilter(query string) (filter, error) {
	var f filter
	var count float64
	values, err := url.ParseQuery(query)
	if err != nil {
		return f, err
	}
	numbers := map[string]*float64{
		"min_cpus":      &f.cpus,
		"min_mhz":       &f.mhz,
		"min_memory_gb": &f.memory,
		"min_disk_gb":   &f.disk,
		"count":         &count,
	}
	texts := map[string]*string{"system": &f.system, "class": &f.class, "state": (*string)(&f.state)}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := strings.ReplaceAll(key, "-", "_")
		value := values.Get(key)
		switch {
		case numbers[name] == nil && texts[name] == nil:
			return f, fmt.Errorf(
				"unknown parameter %s; there are min_cpus, min_mhz, min_memory_gb, min_disk_gb, system, class, state and count",
				lines.Quote(key),
			)
		case len(values[key]) > 1:
			return f, fmt.Errorf("%s is given more than once", name)
		case texts[name] != nil:
			*texts[name] = value
			continue
		}
		v, err := lines.ParseNumber(value)
		switch {
		case name == "count" && (v < 1 || v != math.Trunc(v)):
			return f, fmt.Errorf("count must be a whole number from 1 up, not %s", lines.Quote(value))
		case err != nil || v < 0:
			return f, fmt.Errorf("%s must be a number from 0 up, not %s", name, lines.Quote(value))
		}
		*numbers[name] = v
	}
	if !slices.Contains([]netcap.State{"", netcap.Available, netcap.Unavailable, netcap.Unknown}, f.state) {
		return f, fmt.Errorf("state must be available, unavailable or unknown, not %s", lines.Quote(string(f.state)))
	}
	f.count = int(min(count, maxNodes))
	return f, nil
}

func (f *filter) matches(n *Node) bool {
	return float64(n.CPUs) >= f.cpus && n.MHz >= f.mhz && n.MemoryGB >= f.memory && n.DiskGB >= f.disk &&
		(f.system == "" || strings.EqualFold(n.System, f.system)) && (f.class == "" || strings.EqualFold(n.Class, f.class)) &&
		(f.state == "" || n.State == f.state)
}

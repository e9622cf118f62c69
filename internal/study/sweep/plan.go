// Package sweep runs every combination of some settings, with repeats, and keeps
// what is finished in a folder, so that it can be resumed and shared out.
//
// A Plan lists the cells, and a State runs what is missing of it. Package grid makes the
// plan from workloads and policies, and replays one repeat of a cell.
package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracekit/internal/render/units"
)

// Limits on a sweep.
const (
	MaxCells   = 10_000
	MaxReplays = 1_000_000
)

// CheckSize fails if a sweep would pass the limits.
func CheckSize(cells float64, repeats int) error {
	replays := cells * float64(repeats)
	switch {
	case cells > MaxCells:
		return fmt.Errorf("%s cells are too many: the limit is %s; shorten the lists",
			units.Exact(cells), units.Count(MaxCells))
	case replays > MaxReplays:
		return fmt.Errorf("%s replays (cells × repeats) are too many: the limit is %s; "+
			"lower --repeats, or shorten the lists", units.Exact(replays), units.Count(MaxReplays))
	}
	return nil
}

// Plan is all that describes a sweep. It is stored, and a folder serves only the plan
// that it was made for.
type Plan struct {
	// Settings has whatever, beyond the cells, changes a result, by the name of its
	// flag. A file is given by a digest of its content.
	Settings map[string]string `json:"settings"`
	Cells    []Cell            `json:"cells"`
	Repeats  int               `json:"repeats"`
	Seed     uint64            `json:"seed"`
	// Phases says that the repeats are of one log, at other phases of a site's timers.
	Phases bool `json:"phases,omitempty"`
	// Resampled says that the repeats are draws of one log's weeks.
	Resampled bool `json:"resampled,omitempty"`
}

// AtSite reports whether the jobs are replayed under a site's rules.
func (p *Plan) AtSite() bool { return p.Settings["site"] != "" }

// HasFeedback reports whether users react to their waits.
func (p *Plan) HasFeedback() bool { return p.Settings["feedback"] != "" }

// Logged reports whether the jobs are those of a log, rather than generated.
func (p *Plan) Logged() bool { return p.Settings["model"] == "" }

// Cell is one combination of settings. A value that does not apply is 0.
type Cell struct {
	Beta    float64 `json:"beta"`
	X0      float64 `json:"x0"`
	MeanGap float64 `json:"mean_gap"`
	Load    float64 `json:"load"` // the offered load, on average over repeats
	Procs   int     `json:"procs"`
	Policy  string  `json:"policy"`
	// Set has the changes to the site. All cells have the same keys, in the same order.
	Set []Change `json:"set,omitempty"`
}

// Change is the value of one key of a site.
type Change struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (c Change) String() string { return c.Key + "=" + c.Value }

func (c Cell) String() string {
	var parts []string
	for _, change := range c.Set {
		parts = append(parts, change.String())
	}
	if c.Beta > 0 {
		parts = append(parts, "β "+units.Short(c.Beta))
	}
	if c.Load > 0 {
		parts = append(parts, "load "+units.Short(c.Load))
	}
	parts = append(parts, units.Plural(c.Procs, "processor"), c.Policy)
	return strings.Join(parts, ", ")
}

// SeedOf returns the seed of a repeat, from 0. All cells share it. That of the first
// is the sweep's own, so that it can be redone with generate and replay.
func (p *Plan) SeedOf(repeat int) uint64 {
	const (
		seeds  = 1 << 53         // as many as JSON can hold exactly
		stride = 0x9e3779b97f4a7 // large and odd, so that sweeps with nearby seeds share no repeat
	)
	return (p.Seed + uint64(repeat)*stride) % seeds
}

// difference says in what a stored plan differs from a wanted one, or is empty.
func (p *Plan) difference(wanted *Plan) string {
	names := slices.Concat(slices.Sorted(maps.Keys(p.Settings)), slices.Sorted(maps.Keys(wanted.Settings)))
	for _, name := range names {
		if p.Settings[name] != wanted.Settings[name] {
			return fmt.Sprintf("%s was %q, and is %q", name, p.Settings[name], wanted.Settings[name])
		}
	}
	switch {
	case p.Seed != wanted.Seed:
		return fmt.Sprintf("the seed was %d", p.Seed)
	case p.Resampled != wanted.Resampled:
		return "only one of the two has --resample"
	case p.Repeats != wanted.Repeats:
		return fmt.Sprintf("it has %d repeats", p.Repeats)
	case len(p.Cells) != len(wanted.Cells):
		return fmt.Sprintf("it has %d cells, not %d", len(p.Cells), len(wanted.Cells))
	}
	for i, c := range p.Cells {
		if c.key() != wanted.Cells[i].key() {
			return fmt.Sprintf("cell %d was %s", i+1, c)
		}
	}
	return ""
}

// key is the same for equal cells. It keeps nine digits, since the last ones of a fitted
// model may differ between computers.
func (c Cell) key() string {
	return fmt.Sprintf("%.9g %.9g %.9g %.9g %d %s %q", c.Beta, c.X0, c.MeanGap, c.Load, c.Procs, c.Policy, c.Set)
}

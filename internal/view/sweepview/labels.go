package sweepview

import (
	"slices"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/study/sweep"
)

// varied says in what the cells of a sweep differ. Labels name only that.
type varied struct {
	beta, machine, policy bool
	keys                  []int // the places in Cell.Set, but that of procs, which the machine tells
}

func variedIn(cells []sweep.Cell) varied {
	var v varied
	for _, c := range cells {
		v.beta = v.beta || c.Beta != cells[0].Beta
		v.machine = v.machine || machineOf(c) != machineOf(cells[0])
		v.policy = v.policy || c.Policy != cells[0].Policy
	}
	for i, first := range cells[0].Set {
		differs := func(c sweep.Cell) bool { return c.Set[i] != first }
		if sweep.Setting(first.Key) != sweep.Procs && slices.ContainsFunc(cells, differs) {
			v.keys = append(v.keys, i)
		}
	}
	return v
}

// machineOf gives a cell's machine and load, by which tables group their rows.
func machineOf(c sweep.Cell) string {
	size := units.Plural(c.Procs, "processor")
	if c.Load == 0 {
		return size
	}
	return size + ", load " + units.Percent(c.Load)
}

// label is the name of a cell, in parts. Those that are empty are left out.
type label struct{ set, beta, machine, policy, change string }

func (l label) String() string {
	var parts []string
	for _, part := range []string{l.set, l.beta, l.machine, l.policy, l.change} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

// label tells a cell from all others. If nothing varies, it is the policy.
func (v varied) label(c sweep.Cell) label {
	l := label{set: v.changes(c, "")}
	if v.beta {
		l.beta = "β = " + units.Short(c.Beta)
	}
	if v.machine {
		l.machine = machineOf(c)
	}
	if v.policy || l == (label{}) {
		l.policy = c.Policy
	}
	return l
}

// changes lists the keys that vary, but for one, with their values in c.
func (v varied) changes(c sweep.Cell, except sweep.Setting) string {
	var parts []string
	for _, i := range v.keys {
		if sweep.Setting(c.Set[i].Key) != except {
			parts = append(parts, c.Set[i].String())
		}
	}
	return strings.Join(parts, ", ")
}

// valueOf returns what a cell gives a key of its site.
func valueOf(c sweep.Cell, key sweep.Setting) string {
	for _, change := range c.Set {
		if sweep.Setting(change.Key) == key {
			return change.Value
		}
	}
	return ""
}

// labelOnMachine tells a cell from the others on its machine.
func (v varied) labelOnMachine(c sweep.Cell) label {
	v.machine = false
	return v.label(c)
}

// rowLabel is labelOnMachine for a table in which β has its own column.
func (v varied) rowLabel(c sweep.Cell) label {
	v.beta = false
	return v.labelOnMachine(c)
}

// pairLabel names the second cell of a pair, with an arrow at the setting that changes.
func (v varied) pairLabel(setting sweep.Setting, from, to sweep.Cell) label {
	l := v.labelOnMachine(to)
	switch setting {
	case sweep.Beta:
		l.beta = "β " + units.Short(from.Beta) + " → " + units.Short(to.Beta)
	case sweep.Policy:
		l.policy = from.Policy + " → " + to.Policy
	case sweep.Procs:
		l.change = "procs " + units.Count(from.Procs) + " → " + units.Count(to.Procs)
	case sweep.Load:
		l.change = "load " + units.Short(from.Load) + " → " + units.Short(to.Load)
	default:
		l.set = v.changes(to, setting)
		l.change = string(setting) + " " + valueOf(from, setting) + " → " + valueOf(to, setting)
	}
	return l
}

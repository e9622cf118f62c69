package sweepview

import (
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/study/sweep"
)

// varied says in what the cells of a sweep differ. Labels name only that.
type varied struct{ beta, machine, policy bool }

func variedIn(cells []sweep.Cell) varied {
	var v varied
	for _, c := range cells {
		v.beta = v.beta || c.Beta != cells[0].Beta
		v.machine = v.machine || machineOf(c) != machineOf(cells[0])
		v.policy = v.policy || c.Policy != cells[0].Policy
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
type label struct{ beta, machine, policy, change string }

func (l label) String() string {
	var parts []string
	for _, part := range []string{l.beta, l.machine, l.policy, l.change} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

// label tells a cell from all others. If nothing varies, it is the policy.
func (v varied) label(c sweep.Cell) label {
	var l label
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

// labelOnMachine tells a cell from the others on its machine.
func (v varied) labelOnMachine(c sweep.Cell) label {
	v.machine = false
	return v.label(c)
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
	}
	return l
}

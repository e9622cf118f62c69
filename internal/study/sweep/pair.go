package sweep

import "slices"

// Setting names an axis of a sweep: one of these, or a key of a site.
type Setting string

// The settings that a sweep can vary.
const (
	Procs  Setting = "procs"
	Load   Setting = "load"
	Beta   Setting = "beta"
	Policy Setting = "policy"
)

// Pair is two cells, by their indexes, that differ in one setting.
type Pair struct {
	Setting  Setting
	From, To int
}

// axis says where the values of a setting lie in the list of cells. With 3 values of β
// and 2 policies, β has the length 3 and the stride 2, and cell 5 has its third value.
type axis struct {
	setting        Setting
	length, stride int
}

// Pairs compares each cell with the one that has the β before its own. Then it compares each with
// the one that has the first policy, the first machine or value of a key, and the first load.
func (p *Plan) Pairs() []Pair {
	var pairs []Pair
	for _, a := range p.axes() {
		for cell := range p.Cells {
			stepsBack := cell / a.stride % a.length
			if a.setting == Beta {
				stepsBack = min(stepsBack, 1)
			}
			if stepsBack > 0 {
				pairs = append(pairs, Pair{Setting: a.setting, From: cell - stepsBack*a.stride, To: cell})
			}
		}
	}
	return pairs
}

// Varies reports whether the cells have several values of a setting.
func (p *Plan) Varies(setting Setting) bool { return len(p.Curves(setting)) > 0 }

// Curves returns the lists of cells that differ only in one setting, if that has several values.
func (p *Plan) Curves(setting Setting) [][]int {
	axes := p.axes()
	i := slices.IndexFunc(axes, func(a axis) bool { return a.setting == setting && a.length > 1 })
	if i < 0 {
		return nil
	}
	a := axes[i]
	var curves [][]int
	for first := range p.Cells {
		if first/a.stride%a.length > 0 {
			continue
		}
		curve := make([]int, a.length)
		for k := range curve {
			curve[k] = first + k*a.stride
		}
		curves = append(curves, curve)
	}
	return curves
}

// axes reads the cells as a grid of machine × load × β × policy, in which the policy changes
// fastest. It returns the axes in the order of Pairs, or nil if the cells are no such grid.
func (p *Plan) axes() []axis {
	if len(p.Cells) == 0 {
		return nil
	}
	policy := axis{setting: Policy, stride: 1}
	policy.length = countDistinct(p.Cells, func(c Cell) string { return c.Policy })
	beta := axis{setting: Beta, stride: policy.length}
	beta.length = countDistinct(p.Cells, func(c Cell) float64 { return c.Beta })

	machines := p.machineAxes()
	rest := len(p.Cells)
	for i, a := range machines {
		if rest%a.length != 0 {
			return nil
		}
		rest /= a.length
		machines[i].stride = rest
	}

	// Loads cannot be counted so, since a load that is not given changes with the machine.
	load := axis{setting: Load, stride: beta.length * policy.length}
	if rest%load.stride != 0 {
		return nil
	}
	load.length = rest / load.stride
	return slices.Concat([]axis{beta, policy}, machines, []axis{load})
}

// machineAxes returns the size of a pool, or else the keys of a site, without their strides.
func (p *Plan) machineAxes() []axis {
	if !p.AtSite() {
		return []axis{{setting: Procs, length: countDistinct(p.Cells, func(c Cell) int { return c.Procs })}}
	}
	var axes []axis
	for i, change := range p.Cells[0].Set {
		length := countDistinct(p.Cells, func(c Cell) string { return c.Set[i].Value })
		axes = append(axes, axis{setting: Setting(change.Key), length: length})
	}
	return axes
}

func countDistinct[T comparable](cells []Cell, value func(Cell) T) int {
	seen := map[T]bool{}
	for _, c := range cells {
		seen[value(c)] = true
	}
	return len(seen)
}

package sweep

// Setting names an axis of a sweep.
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
type axis struct{ length, stride int }

// Pairs compares each cell with the one that has the β before its own. Then it compares
// each with the one that has the first policy, the first machine, and the first load.
func (p *Plan) Pairs() []Pair {
	axes := p.axes()
	if axes == nil {
		return nil
	}
	var pairs []Pair
	for _, setting := range []Setting{Beta, Policy, Procs, Load} {
		a := axes[setting]
		for cell := range p.Cells {
			stepsBack := cell / a.stride % a.length
			if setting == Beta {
				stepsBack = min(stepsBack, 1)
			}
			if stepsBack > 0 {
				pairs = append(pairs, Pair{Setting: setting, From: cell - stepsBack*a.stride, To: cell})
			}
		}
	}
	return pairs
}

// axes reads the cells as a grid of machine × load × β × policy, in which the policy changes
// fastest. It returns nil if they are no such grid.
func (p *Plan) axes() map[Setting]axis {
	lengths := map[Setting]int{
		Procs:  countDistinct(p.Cells, func(c Cell) int { return c.Procs }),
		Beta:   countDistinct(p.Cells, func(c Cell) float64 { return c.Beta }),
		Policy: countDistinct(p.Cells, func(c Cell) string { return c.Policy }),
	}
	// Loads cannot be counted so, since a load that is not given changes with the machine.
	cellsPerLoad := 1
	for _, length := range lengths {
		cellsPerLoad *= length
	}
	if len(p.Cells) == 0 || len(p.Cells)%cellsPerLoad != 0 {
		return nil
	}
	lengths[Load] = len(p.Cells) / cellsPerLoad

	axes := map[Setting]axis{}
	stride := 1
	for _, setting := range []Setting{Policy, Beta, Load, Procs} {
		axes[setting] = axis{length: lengths[setting], stride: stride}
		stride *= lengths[setting]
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

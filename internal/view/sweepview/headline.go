package sweepview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep"
	"tracekit/internal/view"
)

// headline gives the range of the mean wait, and what the machine and β do to it.
func (v View) headline() string {
	var measured []int
	for i := range v.Plan.Cells {
		if !math.IsNaN(v.meanWait(i)) {
			measured = append(measured, i)
		}
	}
	if len(measured) == 0 {
		return "No job runs."
	}

	byWait := func(a, b int) int { return cmp.Compare(v.meanWait(a), v.meanWait(b)) }
	shortest := slices.MinFunc(measured, byWait)
	longest := slices.MaxFunc(measured, byWait)
	if shortest == longest {
		return fmt.Sprintf("The mean wait is %s.", units.Duration(v.meanWait(shortest)))
	}
	span := fmt.Sprintf("The mean wait goes from %s to %s.", v.labelledWait(shortest), v.labelledWait(longest))
	return span + v.doubtOfPolicy(shortest) + v.effectOfMachine() + v.effectOfBeta() + v.effectOfPhases()
}

func (v View) meanWait(cell int) float64 { return v.Estimate(cell, "mean_wait").Mean }

func (v View) labelledWait(cell int) string {
	return fmt.Sprintf("%s (%s)", units.Duration(v.meanWait(cell)), v.varies.label(v.Plan.Cells[cell]))
}

// doubtOfPolicy keeps the policy of the shortest mean wait from passing for a winner that it is
// not. It is empty, or a sentence with a space before it.
func (v View) doubtOfPolicy(shortest int) string {
	var rivals []string
	for _, curve := range v.Plan.Curves(sweep.Policy) {
		for _, cell := range curve {
			if slices.Contains(curve, shortest) && cell != shortest && !v.ClearlyShorter(shortest, cell) {
				rivals = append(rivals, v.Plan.Cells[cell].Policy)
			}
		}
	}
	if len(rivals) == 0 {
		return ""
	}
	policy := v.Plan.Cells[shortest].Policy
	return fmt.Sprintf(" These repeats do not show that %s is better than %s.", policy, words.Enumerate(rivals))
}

// effectOfMachine compares the first cell with the same on other machines. It is empty, or
// a sentence with a space before it.
func (v View) effectOfMachine() string {
	const mostMachines = 3
	firstWait := v.meanWait(0)
	if !(firstWait > 0) {
		return ""
	}

	var changes []string
	for _, p := range v.Plan.Pairs() {
		if p.Setting != sweep.Procs || p.From != 0 || len(changes) == mostMachines {
			continue
		}
		e := v.Difference(p, "mean_wait")
		if math.IsNaN(e.Mean) {
			continue
		}
		change := units.Change(firstWait, v.meanWait(p.To))
		if e.Low < e.High {
			change = view.EstimateText(e) + " s"
		}
		changes = append(changes, change+" on "+units.Count(v.Plan.Cells[p.To].Procs))
	}
	if len(changes) == 0 {
		return ""
	}

	first := v.Plan.Cells[0]
	return fmt.Sprintf(" Against %s (%s), it changes by %s.",
		units.Plural(first.Procs, "processor"), v.varies.labelOnMachine(first), words.Enumerate(changes))
}

// effectOfPhases is empty, or a sentence with a space before it.
func (v View) effectOfPhases() string {
	pairs := v.Plan.Pairs()
	if !v.hasVerdicts() || len(pairs) == 0 {
		return ""
	}
	beyond := 0
	for _, p := range pairs {
		if verdict := v.Verdict(p); verdict == sites.Shorter || verdict == sites.Longer {
			beyond++
		}
	}
	return fmt.Sprintf(" In %d of %s, the difference is larger than the spread between phases.",
		beyond, units.Plural(len(pairs), "pair"))
}

// effectOfBeta is empty, or a sentence with a space before it.
func (v View) effectOfBeta() string {
	longer, pairs := v.BurstierWaitsLonger()
	if pairs == 0 || v.Plan.Repeats == 1 {
		return ""
	}
	return fmt.Sprintf(" In %d of %s, burstier arrivals (a smaller β) wait significantly longer at the same load.",
		longer, units.Plural(pairs, "paired step"))
}

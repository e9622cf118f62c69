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
	return span + v.effectOfMachine() + v.effectOfBeta() + v.effectOfPhases()
}

func (v View) meanWait(cell int) float64 { return v.Estimate(cell, "mean_wait").Mean }

func (v View) labelledWait(cell int) string {
	return fmt.Sprintf("%s (%s)", units.Duration(v.meanWait(cell)), v.varies.label(v.Plan.Cells[cell]))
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
		if e.Margin > 0 {
			change = units.PlusMinus(e.Mean, e.Margin) + " s"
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

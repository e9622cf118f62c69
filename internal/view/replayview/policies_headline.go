package replayview

import (
	"fmt"
	"slices"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/estimate"
	"tracekit/replay"
)

// headline is the answer in a few sentences. It calls the loss by the given words.
func (v Policies) headline(loss string) string {
	best := v.Ranked()[0]
	switch {
	case best.Jobs == 0:
		return fmt.Sprintf("Under %s, no job runs.", best.Name)
	case best.IsRecorded():
		return fmt.Sprintf("As recorded, jobs waited %s on average.", units.Duration(best.Wait.Mean))
	}

	baseline := v.Baseline()
	machine := ""
	if baseline.OwnMachine {
		machine = " on " + units.Plural(best.Procs, "processor")
	}
	opening := fmt.Sprintf("Under %s%s,", best.Name, machine)
	if count := v.Competitors(); count > 1 {
		opening = fmt.Sprintf("Of %d policies%s, %s", count, machine, v.verdict(loss))
	}

	text := fmt.Sprintf("%s jobs would wait %s.", opening, describeWaits(best.Measures))
	if best.Rank != baseline.Rank && baseline.Jobs > 0 {
		text += fmt.Sprintf(" Under %s, they would wait %s.", baseline.Label(), describeWaits(baseline.Measures))
	}
	return text + v.denialCaution()
}

// verdict names the winner, or says why there is none. It leads up to the waits of the first in rank.
func (v Policies) verdict(loss string) string {
	best := v.Ranked()[0]
	leaders := v.Leaders(compare.Loss)
	noWinner := func(why string) string { return fmt.Sprintf("none is clearly best: %s. Under %s,", why, best.Name) }
	switch {
	case len(leaders) == 0:
		return noWinner("the lowest " + loss + " comes from one draw of random ranks")
	case len(leaders) == 1 && v.IsResampled():
		return fmt.Sprintf("%s has the lowest %s, in the log and in its draws:", best.Name, loss)
	case len(leaders) == 1:
		return fmt.Sprintf("%s has the lowest %s:", best.Name, loss)
	case !v.IsResampled():
		return fmt.Sprintf("%s ties for the lowest %s:", best.Name, loss)
	case v.Resampling.Draws < estimate.FewestToDecide:
		return noWinner(fmt.Sprintf("it takes %d draws to show a difference", estimate.FewestToDecide))
	}

	var names []string
	for _, run := range leaders {
		names = append(names, run.Name)
	}
	rest := words.Enumerate(names[1:])
	return noWinner(fmt.Sprintf("the draws do not separate %s from %s in %s", names[0], rest, loss))
}

// denialCaution is empty, or a sentence with a space before it. The loss counts denied jobs
// whatever their size, so a policy can lead by denying a few large ones.
func (v Policies) denialCaution() string {
	const notable = 0.01
	best := v.Ranked()[0]
	rivals := slices.DeleteFunc(v.Ranked(), func(run compare.Run) bool { return !run.Competes() })
	for _, run := range rivals {
		if best.DeniedWork > run.DeniedWork+notable {
			return fmt.Sprintf(" The loss counts denied jobs, not their work, of which %s denies more than %s.",
				best.Name, run.Name)
		}
	}
	return ""
}

func describeWaits(m replay.Measures) string {
	text := fmt.Sprintf("%s on average and %s at most", units.Duration(m.Wait.Mean), units.Duration(m.Wait.Max))
	if m.Denied > 0 {
		text += fmt.Sprintf(", and %s would be denied, with %s of the work",
			units.Percent(float64(m.Denied)/float64(m.Jobs+m.Denied)), units.Percent(m.DeniedWork))
	}
	return text
}

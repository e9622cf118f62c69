package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracekit/fit"
	"tracekit/internal/cli/quantity"
	"tracekit/internal/render/units"
)

// This file puts comparisons of models into words.

// clearly is the p-value up to which a winner is named without a "probably".
const clearly = 0.05

// spoken is a model's name in a sentence.
func spoken(model string) string { return strings.ReplaceAll(model, "-", " ") }

// verdict says in one sentence which law fits best.
func (l fittedLog) verdict(of quantity.Quantity) string {
	r := l.Result
	if len(r.Models) == 0 {
		return l.tailVerdict(of)
	}
	if r.Best == "" {
		limit := closestLaw(r)
		return fmt.Sprintf("No law wins: the %s comes closest to the %s, but has no finite fit, because %s.",
			spoken(limit.Name), of.Plural, limit.NoFit)
	}

	best, c := spoken(r.Best), r.Verdict
	// The allowance is the 1% point of the KS distance of a true law, plus a point.
	ks, misfit := r.Model(r.Best).KS, ""
	if ks > 1.63/math.Sqrt(float64(r.N))+0.01 {
		misfit = fmt.Sprintf(", though it is no close fit (KS %s)", units.Fixed(ks, 3))
	}
	switch {
	case c == nil && len(r.Models) == 1:
		return fmt.Sprintf("The %s is the only law ranked on the %s%s.", best, of.Plural, misfit)
	case c == nil:
		var others []string // each has the best as a special case
		for _, m := range r.Models {
			if m.Name != r.Best {
				others = append(others, "the "+spoken(m.Name))
			}
		}
		saving := "one parameter less"
		if r.Best == fit.Lognormal {
			saving = "three parameters less"
		}
		return fmt.Sprintf(
			"The %s fits the %s as well as %s, with %s%s.",
			best,
			of.Plural,
			enumerate(others),
			saving,
			misfit,
		)
	case c.Winner != r.Best:
		return fmt.Sprintf(
			"For the %s it is too close to call between the %s and the %s (%s)%s.",
			of.Plural,
			best,
			spoken(c.Rival),
			units.PValue(c.P),
			strings.Replace(misfit, "though it is no", "and the first is no", 1),
		)
	case c.P > clearly:
		best += " probably"
	}
	return fmt.Sprintf(
		"The %s fits the %s best, ahead of the %s (%s)%s.",
		best,
		of.Plural,
		spoken(c.Rival),
		units.PValue(c.P),
		misfit,
	)
}

// tallyVerdicts says in one sentence how often each law fits best.
func tallyVerdicts(logs []fittedLog, of quantity.Quantity) string {
	wins := map[string]int{}
	open := 0
	for _, l := range logs {
		if l.Best == "" || l.Verdict != nil && l.Verdict.Winner != l.Best {
			open++
		} else {
			wins[l.Best]++
		}
	}
	models := slices.DeleteFunc(fit.Models(), func(name string) bool { return wins[name] == 0 })
	if len(models) == 0 {
		return fmt.Sprintf(
			"In none of the %s does one law clearly fit the %s best.",
			units.Plural(len(logs), "log"),
			of.Plural,
		)
	}
	slices.SortStableFunc(models, func(a, b string) int { return wins[b] - wins[a] })
	parts := []string{
		fmt.Sprintf(
			"The %s fits the %s best in %d of %s",
			spoken(models[0]),
			of.Plural,
			wins[models[0]],
			units.Plural(len(logs), "log"),
		),
	}
	for _, name := range models[1:] {
		parts = append(parts, fmt.Sprintf("the %s in %d", spoken(name), wins[name]))
	}
	if open > 0 {
		return fmt.Sprintf("%s; in %d, no law wins clearly.", enumerate(parts), open)
	}
	return enumerate(parts) + "."
}

// shortVerdict is the verdict for a table of several logs.
func shortVerdict(r *fit.Result) string {
	switch c := r.Verdict; {
	case r.Best == "":
		return "no law wins"
	case c == nil:
		return spoken(r.Best)
	case c.Winner != r.Best:
		return "too close to call, " + units.PValue(c.P)
	case c.P > clearly:
		return "probably " + spoken(r.Best) + ", " + units.PValue(c.P)
	default:
		return spoken(r.Best) + ", " + units.PValue(c.P)
	}
}

// tailVerdict says how the power law does on its own tail.
func (l fittedLog) tailVerdict(of quantity.Quantity) string {
	t := l.Tail
	if t.Params == nil {
		return "The power law has no finite fit: " + t.NoFit + "."
	}
	tail := fmt.Sprintf("the %s %s from %s up", units.Count(t.N), of.Plural, strings.TrimSpace(l.xmin()+" "+of.Unit))
	if len(t.Rivals) == 0 {
		return "The power law covers " + tail + "."
	}
	const beats, loses, undecided = "beats", "loses to", "is undecided against"
	rivals := map[string][]string{}
	for _, c := range t.Rivals {
		outcome := undecided
		reason := units.PValue(c.P)
		switch {
		case c.SameLimit:
			reason = "which runs off toward the same power law"
		case c.Winner == c.Model:
			outcome = beats
		case c.Winner == c.Rival:
			outcome = loses
		}
		rivals[outcome] = append(rivals[outcome], fmt.Sprintf("the %s (%s)", spoken(c.Rival), reason))
	}
	var outcomes []string
	for _, outcome := range []string{loses, undecided, beats} {
		if len(rivals[outcome]) > 0 {
			outcomes = append(outcomes, outcome+" "+enumerate(rivals[outcome]))
		}
	}
	return fmt.Sprintf("On its own tail, %s, the power law %s.", tail, strings.Join(outcomes, "; it "))
}

// enumerate joins items as "a, b and c".
func enumerate(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// closestLaw is the best model, or else the one that wins in its limit, and has no finite fit.
func closestLaw(r *fit.Result) fit.Model {
	closest := r.Models[0]
	for _, m := range r.Models {
		if m.AIC < closest.AIC {
			closest = m
		}
	}
	return closest
}

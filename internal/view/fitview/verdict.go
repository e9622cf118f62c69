package fitview

import (
	"fmt"
	"strings"

	"tracekit/fit"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/fitting"
	"tracekit/logstat"
)

// Verdict says in one sentence which model fits best.
func Verdict(f fitting.Fit, of logstat.Quantity) string {
	if len(f.Models) == 0 {
		return tailVerdict(f, of)
	}
	values := Plural(of)
	if f.Best == "" {
		closest := fitting.ClosestModel(f.Result)
		return fmt.Sprintf("No model wins: the %s comes closest to the %s, but has no finite fit, because %s.",
			Spoken(closest.Name), values, closest.NoFit)
	}

	best := Spoken(f.Best)
	test := f.Verdict
	switch {
	case test == nil && len(f.Models) == 1:
		return fmt.Sprintf("The %s is the only model ranked on the %s%s.", best, values, misfit(f, "though it"))
	case test == nil:
		return fmt.Sprintf("The %s fits the %s as well as %s%s.", best, values, widerModels(f), misfit(f, "though it"))
	case f.TooCloseToCall():
		return fmt.Sprintf("For the %s there is no clear winner between the %s and the %s (%s)%s.",
			values, best, Spoken(test.Rival), units.PValue(test.P), misfit(f, "and the first"))
	}

	fits := "fits"
	if test.P > fitting.Significance {
		fits = "probably fits"
	}
	return fmt.Sprintf("The %s %s the %s best, ahead of the %s (%s)%s.",
		best, fits, values, Spoken(test.Rival), units.PValue(test.P), misfit(f, "though it"))
}

// misfit is a clause about the best model if that is far from the data, and else empty.
func misfit(f fitting.Fit, subject string) string {
	best := *f.Model(f.Best)
	if !f.IsFarOff(best) {
		return ""
	}
	return fmt.Sprintf(", %s is not a close fit (KS %s)", subject, units.Fixed(best.KS, 3))
}

// widerModels names the other models, where each has the best as a special case.
func widerModels(f fitting.Fit) string {
	var others []string
	for _, m := range f.Models {
		if m.Name != f.Best {
			others = append(others, "the "+Spoken(m.Name))
		}
	}
	if f.Best == fit.Lognormal { // against the mixture
		return words.Enumerate(others) + ", with three fewer parameters"
	}
	return words.Enumerate(others) + ", with one parameter fewer"
}

// shortVerdict is the verdict for a table of several logs.
func shortVerdict(f fitting.Fit) string {
	test := f.Verdict
	switch {
	case f.Best == "":
		return "no model wins"
	case test == nil:
		return Spoken(f.Best)
	case f.TooCloseToCall():
		return "no clear winner, " + units.PValue(test.P)
	case test.P > fitting.Significance:
		return "probably " + Spoken(f.Best) + ", " + units.PValue(test.P)
	}
	return Spoken(f.Best) + ", " + units.PValue(test.P)
}

// tally says in one sentence how often each model fits best.
func (r Result) tally() string {
	var fits []fitting.Fit
	for _, l := range r.Logs {
		fits = append(fits, l.Fit)
	}
	wins, undecided := fitting.Tally(fits)
	logs := units.Plural(len(fits), "log")
	values := Plural(r.Request.Of)
	if len(wins) == 0 {
		return fmt.Sprintf("In none of the %s does one model clearly fit the %s best.", logs, values)
	}

	first := fmt.Sprintf("The %s fits the %s best in %d of %s", Spoken(wins[0].Model), values, wins[0].Samples, logs)
	parts := []string{first}
	for _, w := range wins[1:] {
		parts = append(parts, fmt.Sprintf("the %s in %d", Spoken(w.Model), w.Samples))
	}
	if undecided > 0 {
		return fmt.Sprintf("%s; in %d, no model wins clearly.", words.Enumerate(parts), undecided)
	}
	return words.Enumerate(parts) + "."
}

// tailVerdict says how the power law does on its own tail.
func tailVerdict(f fitting.Fit, of logstat.Quantity) string {
	if f.Tail.Params == nil {
		return "The power law has no finite fit: " + f.Tail.NoFit + "."
	}
	tail := fmt.Sprintf("the %s %s from %s up", units.Count(f.Tail.N), Plural(of), withUnit(xmin(f), of))
	if len(f.Tail.Rivals) == 0 {
		return "The power law covers " + tail + "."
	}

	const beats, loses, undecided = "beats", "loses to", "is undecided against"
	rivals := map[string][]string{} // by outcome
	for _, test := range f.Tail.Rivals {
		outcome := undecided
		reason := units.PValue(test.P)
		switch {
		case test.SameLimit:
			reason = "which diverges toward the same power law"
		case test.Winner == test.Model:
			outcome = beats
		case test.Winner == test.Rival:
			outcome = loses
		}
		rivals[outcome] = append(rivals[outcome], fmt.Sprintf("the %s (%s)", Spoken(test.Rival), reason))
	}

	var clauses []string
	for _, outcome := range []string{loses, undecided, beats} {
		if len(rivals[outcome]) > 0 {
			clauses = append(clauses, outcome+" "+words.Enumerate(rivals[outcome]))
		}
	}
	return fmt.Sprintf("On its own tail, %s, the power law %s.", tail, strings.Join(clauses, "; it "))
}

// xmin is one of the values, so it has all their digits, unless they are exact.
func xmin(f fitting.Fit) string {
	if f.Resolution == 0 {
		return units.Short(f.Tail.Xmin)
	}
	return units.Exact(f.Tail.Xmin)
}

package report

import (
	"errors"
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/survey"
	"tracekit/internal/view"
	"tracekit/internal/view/siteview"
	"tracekit/replay/site"
)

// addWhatIfs is the section of the changes that the survey has tried by itself.
func (b *builder) addWhatIfs() {
	err := b.WhatIfs.Err
	if errors.Is(err, survey.ErrOwnWhatIf) { // which has the next section
		return
	}
	s := b.addSection("what-ifs", "What would shorten waits")
	switch {
	case errors.Is(err, survey.ErrNoCauses), errors.Is(err, survey.ErrNoWaiting): // a finding says why
		s.Say("No change is tried, as " + err.Error() + ".")
		return
	case err != nil:
		b.omit(s, words.Sentence("no change is tried, as "+err.Error()))
		return
	}

	tried := b.WhatIfs.Tried
	best := slices.IndexFunc(tried, survey.WhatIf.Helps)
	featured := siteview.Answer{Path: b.origin.Path, Result: tried[max(best, 0)].Result}
	finding := "None of the " + units.Plural(len(tried), "change") + " that were tried clearly shortens the mean wait."
	if best >= 0 {
		finding = fmt.Sprintf("Of %s tried, the best is %s: in a replay, %s",
			units.Plural(len(tried), "change"), describeWhatIf(tried[best]), featured.Effect())
	}
	b.addFinding(s, finding, featured.Trust())

	s.addDoc(func(d *table.Doc) {
		d.Paragraph("Each change is replayed alone under " + featured.Rules() + ", and compared with a replay " +
			"that has no change. The same jobs come at the same times, and no cost is counted.")
		d.Table(whatIfTable(tried))
	})
	for _, w := range tried {
		s.Redo(b.whatIfCommand(w))
	}
	s.Say(featured.Trust())
	for _, note := range featured.Cautions() {
		s.Say(note)
	}
}

func describeWhatIf(w survey.WhatIf) string {
	baseline := w.Result.Baseline()
	switch {
	case w.Procs > 0:
		return "a tenth more processors (" + units.Count(w.Procs) + " in place of " + units.Count(baseline.Procs) + ")"
	case w.Class != "":
		return units.Plural(w.Nodes, "more node") + " of the class " + w.Class
	case w.Lifted != "":
		nouns := map[site.Resource]string{site.Jobs: "running jobs", site.Procs: "processors", site.GPUs: "GPUs"}
		return "no limit on a user's " + nouns[w.Lifted]
	}
	return "backfilling the shortest jobs first (" + w.Policy + ") in place of the site's order"
}

func whatIfTable(tried []survey.WhatIf) *table.Table {
	t := &table.Table{
		Caption: "Replayed waits with each change.",
		Columns: table.Columns(1, "with", "mean wait", "change", "95th pct", "max", "denied"),
	}
	denies := func(w survey.WhatIf) bool { return w.Run().Denied+w.Result.Baseline().Denied > 0 }
	if !slices.ContainsFunc(tried, denies) {
		t.Columns = t.Columns[:len(t.Columns)-1]
	}
	add := func(label string, run sites.Run, change string) {
		t.Row(
			table.Text(label),
			siteview.WaitCell(run.MeanWait),
			table.Number(change),
			view.SecondsCell(run.Wait.P95),
			view.SecondsCell(run.Wait.Max),
			table.Number(units.Count(run.Denied)),
		)
	}
	for _, w := range tried {
		add(describeWhatIf(w), w.Run(), siteview.ChangeText(w.Result.Baseline().MeanWait, w.Run().MeanWait))
	}
	add("no change", tried[0].Result.Baseline(), "")
	return t
}

func (b *builder) whatIfCommand(w survey.WhatIf) string {
	var flags []string
	for _, change := range w.Changes() {
		flags = append(flags, "--set", change.String())
	}
	if w.Policy != "" {
		flags = append(flags, "--policy", w.Policy)
	}
	return b.command("replay", b.origin.WhatIfFlags, flags...)
}

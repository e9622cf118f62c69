package explainview

import (
	"cmp"
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/explain"
	"tracekit/job"
	"tracekit/replay/site"
)

// JobAnswer is the view.Result of explaining one job of the log at Path.
type JobAnswer struct {
	Path string
	explain.JobResult
}

// whole has the words that all explanations share.
func (v JobAnswer) whole() Answer { return Answer{Path: v.Path, Result: v.Result} }

// Doc returns the result for people.
func (v JobAnswer) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(v.headline())
	d.Table(v.factsTable())
	if v.Waited > 0 {
		d.Table(v.causeTable())
		v.addSpells(d)
		d.Paragraph(v.meanwhile())
	}
	for _, note := range v.Warnings() {
		d.Paragraph(note)
	}
	return d
}

func (v JobAnswer) headline() string {
	if v.Waited == 0 {
		return "Job " + v.ID + " did not wait."
	}
	until := ""
	if v.neverRan() {
		until = " until it was cancelled"
	}
	return fmt.Sprintf("Job %s waited %s%s: %s.", v.ID, units.Duration(v.Waited), until, v.whole().mainCauses())
}

func (v JobAnswer) neverRan() bool { return v.Job.Run <= 0 && v.Job.Status == job.Cancelled }

func (v JobAnswer) factsTable() *table.Table {
	t := v.whole().newTable("Job "+v.ID, 2, "", "")
	add := func(known bool, label, text string) {
		if known {
			t.Row(table.Text(label), table.Text(text))
		}
	}
	addName := func(label string, name job.Name) { add(name != job.Unknown, label, v.Log.Names().Text(name)) }
	j := &v.Job
	details := v.Log.Details(j)

	addName("user", j.User)
	addName("account", details.Account)
	addName("partition", j.Partition)
	addName("queue", j.Queue)
	addName("QOS", details.QOS)
	add(j.Width() != job.Unknown, "size", units.Count(j.Width()))
	add(details.GPUs > 0, "GPUs", units.Count(int(details.GPUs)))
	add(j.RequestedTime > 0, "requested time", units.Duration(j.RequestedTime.Seconds()))
	addName("dependency", details.Dependency)
	add(true, "submitted", v.second(j.Submit))
	add(!v.neverRan(), "started", v.second(j.Start()))
	return t
}

// second is as [Answer.moment], but to the second.
func (v JobAnswer) second(t job.Time) string {
	if date, dated := v.Log.Date(t); dated {
		return date.Format("2006-01-02 15:04:05")
	}
	return v.whole().moment(t)
}

// causeTable has a row for each cause, and within it for each resource or limit.
func (v JobAnswer) causeTable() *table.Table {
	type reason struct {
		cause site.Cause
		text  string
	}
	var reasons []reason
	seconds := map[reason]float64{}
	for _, s := range v.Spells {
		r := reason{cause: s.Cause, text: v.describeSpell(s)}
		if seconds[r] == 0 {
			reasons = append(reasons, r)
		}
		seconds[r] += (s.End - s.Start).Seconds()
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(seconds[b], seconds[a]) })

	t := v.whole().newTable("The causes of the wait of job "+v.ID, 1, "cause", "share", "time", "when")
	t.Columns[3].Right = false
	for _, r := range reasons {
		share := table.Number(units.Percent(seconds[r] / v.Waited))
		t.Row(table.Text(string(r.cause)), share, table.Number(units.Duration(seconds[r])), table.Text(r.text))
	}
	return t
}

func (v JobAnswer) describeSpell(s explain.Spell) string {
	switch s.Cause {
	case site.CauseLimit:
		return "it was at the limit of " + v.whole().describeLimit(*s.Limit)
	case site.CauseNoRoom:
		return "there was no room, for lack of " + resourceName(s.Resource)
	case site.CauseOutage:
		return "the machine was down or draining, or a timetable stopped the job"
	}
	return v.whole().meaning(s.Cause)
}

// addSpells shows the course of a wait whose cause changed.
func (v JobAnswer) addSpells(d *table.Doc) {
	const most = 10
	if len(v.Spells) < 2 {
		return
	}
	spells := slices.Clone(v.Spells)
	slices.SortStableFunc(spells, func(a, b explain.Spell) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	spells = spells[:min(len(spells), most)]
	slices.SortFunc(spells, func(a, b explain.Spell) int { return cmp.Compare(a.Start, b.Start) })

	t := v.whole().newTable("The course of the wait of job "+v.ID, 2, "from", "cause", "time")
	for _, s := range spells {
		cause := string(s.Cause)
		if s.Resource != "" {
			cause += " (" + resourceName(s.Resource) + ")"
		}
		t.Row(table.Text(v.second(s.Start)), table.Text(cause), length(s.Start, s.End))
	}
	d.Table(t)
	if len(v.Spells) > most {
		d.Paragraph(fmt.Sprintf("These are the %d longest of %s; --format csv has all.",
			most, units.Plural(len(v.Spells), "spell")))
	}
}

func (v JobAnswer) meanwhile() string {
	overtakers := "no job that came later started"
	if v.Overtakers > 0 {
		overtakers = units.Plural(v.Overtakers, "job") + " that came later started"
	}
	return fmt.Sprintf("Meanwhile, %s of the machine's processors were in use, and %s.",
		units.Percent(v.Utilization), overtakers)
}

// Warnings returns what a reader of the result should know.
func (v JobAnswer) Warnings() []string {
	notes := []string{}
	if v.Records > 1 {
		notes = append(notes, fmt.Sprintf("The log has %d jobs with this ID, as after a requeue. "+
			"This is the one that waited longest; --from and --to pick another.", v.Records))
	}
	if v.Waited > 0 && v.Unfinished > 0 {
		notes = append(notes, words.Sentence("the log has no end of "+units.Plural(v.Unfinished, "job")+
			" that had started by then. Those count as idle processors, so a lack of room may show as unexplained"))
	}
	if v.whole().isInferred() {
		notes = append(notes, `Outages and limits are inferred from the log; "tracekit explain" without --job `+
			"shows the evidence.")
	}
	return append(notes, v.whole().Warnings()...)
}

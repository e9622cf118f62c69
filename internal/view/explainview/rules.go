package explainview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/explain"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/replay/infer"
)

// addRules lists the rules of each kind, and in a table the largest, up to most.
func (v Answer) addRules(d *table.Doc, most int) {
	v.addLimits(d, most)
	v.addOutages(d, most)
	v.addCapacity(d, most)
	for _, timetable := range v.Rules.Timetables {
		d.Paragraph("Timetable: " + v.describeTimetable(timetable))
	}
	if n := v.Rules.ClosedTimes; n > 0 {
		d.Paragraph("Timetable: the site has " + units.Plural(n, "period") +
			" in which long or short jobs do not start.")
	}
	if !v.isInferred() {
		return
	}

	if v.Settled.Inferred.HasUsers {
		d.Paragraph("Priority: " + v.describePriority())
	}
	if cleanup := v.Settled.Site.Scheduler.Cleanup; cleanup > 0 {
		d.Paragraph("Cleanup: when a job ends, it takes at least " + units.Duration(cleanup.Seconds()) +
			" until the next one starts on its processors, in nine cases of ten.")
	}
	d.Paragraph("Chains and holds: " + v.describeHolds())
}

// opening says how many rules of a kind there are, and where they come from.
func (v Answer) opening(n int) string {
	if v.isInferred() {
		return units.Count(n) + " found"
	}
	return units.Count(n) + " in the site"
}

// shown says which rows a table has, if not all.
func shown(all, most int, which string) string {
	if all <= most {
		return ""
	}
	return fmt.Sprintf(" These are the %d %s; --json has all.", most, which)
}

func (v Answer) addLimits(d *table.Doc, most int) {
	limits := v.Rules.Limits
	switch {
	case v.isInferred() && !v.Settled.Inferred.HasUsers:
		return
	case v.isInferred() && len(limits) == 0:
		d.Paragraph("Limits: none found. The log shows no count of running jobs or processors at which several " +
			"users waited while there was room.")
		return
	case len(limits) == 0:
		d.Paragraph("Limits: none in the site.")
		return
	}

	text := "Limits: " + v.opening(len(limits)) + "."
	titles := []string{"limit", "share", "jobs at it"}
	if v.isInferred() {
		text += " The evidence is the jobs that waited at a limit while there was room, and started when it let them."
		titles = append(titles, "evidence")
	}
	d.Paragraph(text + shown(len(limits), most, "with the most waiting"))

	t := v.newTable("Limits", 1, titles...)
	for _, l := range limits[:min(len(limits), most)] {
		share := table.Number(units.Percent(l.Waits.Seconds / v.Waited))
		t.Row(table.Text(v.describeLimit(l)), share, count(l.Waits.Jobs), evidenceCell(l.Evidence))
	}
	d.Table(t)
}

func (v Answer) addOutages(d *table.Doc, most int) {
	outages := slices.Clone(v.Rules.Outages)
	if len(outages) == 0 {
		if v.isInferred() {
			d.Paragraph("Outages: none found.")
		} else {
			d.Paragraph("Outages: none in the site.")
		}
		return
	}

	var total job.Time
	for _, o := range outages {
		total += o.End - o.Start
	}
	text := "Outages: " + v.opening(len(outages)) + ", " + units.Duration(total.Seconds()) + " in all."
	titles := []string{"outage from", "kind", "length"}
	if v.isInferred() {
		text += " The evidence is the jobs that could have started in one, while no job did."
		titles = append(titles, "evidence")
	}
	d.Paragraph(text + shown(len(outages), most, "longest"))

	slices.SortStableFunc(outages, func(a, b explain.Outage) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	t := v.newTable("Outages", 2, titles...)
	for _, o := range outages[:min(len(outages), most)] {
		start := table.Text(v.moment(o.Start))
		t.Row(start, table.Text(outageKind(o)), length(o.Start, o.End), evidenceCell(o.Evidence))
	}
	d.Table(t)
}

func outageKind(o explain.Outage) string {
	parts := []string{"not drained"}
	if o.Drain {
		parts[0] = "drained"
	}
	if o.Partial {
		parts = append(parts, "a part of the machine")
	}
	if o.Name != "" {
		parts = append(parts, fmt.Sprintf("%q", o.Name))
	}
	return strings.Join(parts, ", ")
}

func (v Answer) addCapacity(d *table.Doc, most int) {
	periods := slices.Clone(v.Rules.Capacity)
	if len(periods) == 0 {
		return
	}

	text := fmt.Sprintf("Capacity: %s in which jobs could not use all of the machine's %s.",
		units.Plural(len(periods), "period"), units.Plural(v.Settled.Site.TotalProcs(), "processor"))
	titles := []string{"in service", "from", "length"}
	if v.isInferred() {
		text += " The evidence is the jobs that started as soon as they fitted into that."
		titles = append(titles, "evidence")
	}
	d.Paragraph(text + shown(len(periods), most, "longest"))

	slices.SortStableFunc(periods, func(a, b infer.Capacity) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	t := v.newTable("Capacity", 2, titles...)
	for _, c := range periods[:min(len(periods), most)] {
		size := table.Text(describeCapacity(c))
		t.Row(size, table.Text(v.moment(c.Start)), length(c.Start, c.End), evidenceCell(c.Evidence))
	}
	d.Table(t)
}

func describeCapacity(c infer.Capacity) string {
	text := units.Plural(c.Procs, "processor")
	if c.GPUs > 0 {
		text = units.Plural(c.GPUs, "GPU")
	}
	if c.Partition != "" {
		text += " in partition " + c.Partition
	}
	return text
}

func (v Answer) describeHolds() string {
	r := v.Rules
	var sentences []string
	if r.Chained > 0 {
		sentences = append(sentences, units.Plural(r.Chained, "job")+
			" waited for the end of an earlier job of the same user.")
	}
	if r.Held > 0 {
		sentences = append(sentences, units.Plural(r.Held, "job")+
			" waited for something that no rule explains; a replay copies that time from the log, as a hold.")
	}
	return cmp.Or(strings.Join(sentences, " "), "none found.")
}

func length(start, end job.Time) table.Cell {
	return table.Number(units.Duration((end - start).Seconds()))
}

func evidenceCell(e infer.Evidence) table.Cell { return table.Number(describeEvidence(e)) }

// describeEvidence leaves out the users of a log that names none.
func describeEvidence(e infer.Evidence) string {
	if e.Users == 0 {
		return units.Plural(e.Jobs, "job")
	}
	return units.Plural(e.Jobs, "job") + " of " + units.Plural(e.Users, "user")
}

// moment writes a date, or else seconds on the log's clock, as the site file does.
func (v Answer) moment(t job.Time) string {
	if date, dated := v.Log.Date(t); dated {
		return date.Format(view.MinuteLayout)
	}
	return units.Fixed(t.Seconds(), 0) + " s"
}

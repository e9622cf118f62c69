package explainview

import (
	"cmp"
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/explain"
	"tracekit/replay/site"
)

// Headline is the answer in a sentence.
func (v Answer) Headline() string {
	jobs := units.Plural(v.Jobs, "job")
	if v.Selection != "" {
		jobs += " of " + v.Selection
	}
	switch {
	case v.Settled == nil:
		return "No job waited: the recorded wait of all " + jobs + " is 0. If the log gives start times " +
			"in place of submit times, export it with both."
	case v.Waited == 0:
		return "The " + jobs + " did not wait."
	}
	return fmt.Sprintf("The %s waited %s on average: %s.", jobs, units.Duration(v.MeanWait()), v.mainCauses())
}

// mainCauses lists the largest shares of the waiting, of which there must be some.
func (v Answer) mainCauses() string {
	const notable = 0.1
	var parts []string
	for i, cause := range v.Ranked() {
		if i == 0 || i < 3 && v.Share(cause) >= notable {
			parts = append(parts, wholePercent(v.Share(cause))+" "+v.phrase(cause))
		}
	}
	return words.Enumerate(parts)
}

func wholePercent(share float64) string {
	if share > 0.99 && share < 1 {
		return units.Percent(share)
	}
	return units.Fixed(100*share, 0) + "%"
}

// phrase follows a share of the waiting.
func (v Answer) phrase(cause site.Cause) string {
	switch cause {
	case site.CauseNotEligible:
		return "before they were eligible"
	case site.CauseOutage:
		if v.hasTimetable() {
			return "for an outage or a timetable"
		}
		return "for an outage"
	case site.CauseLimit:
		return "at a limit"
	case site.CauseNoRoom:
		resources := v.Resources(cause)
		if resources[0].Share < 0.9*v.Share(cause) {
			return "for lack of " + resourceName(resources[0].Resource) + " or " + resourceName(resources[1].Resource)
		}
		return "for lack of " + resourceName(resources[0].Resource)
	case site.CauseReserved:
		return "while the room was reserved for other jobs"
	}
	return "for no cause that the log shows"
}

func (v Answer) hasTimetable() bool { return len(v.Rules.Timetables)+v.Rules.ClosedTimes > 0 }

func resourceName(r site.Resource) string {
	switch r {
	case site.Procs:
		return "processors"
	case site.GPUs:
		return "GPUs"
	case site.Time:
		return "requested time"
	}
	return string(r)
}

// meaning says when a job's wait has the cause.
func (v Answer) meaning(cause site.Cause) string {
	switch cause {
	case site.CauseNotEligible:
		return "the log says that the job could not start yet"
	case site.CauseOutage:
		if v.hasTimetable() {
			return "the machine was down or draining, or a timetable stopped the job"
		}
		return "the machine or partition was down, or draining for that"
	case site.CauseLimit:
		return "its user or group was at a limit" + v.listResources(cause, " on ")
	case site.CauseNoRoom:
		return "there was no room" + v.listResources(cause, ", for lack of ")
	case site.CauseReserved:
		return "there was room, but not for the job's requested time"
	}
	return "the job would have fitted: a hold, a dependency or an unknown rule"
}

// listResources gives their shares too, if there are several.
func (v Answer) listResources(cause site.Cause, opening string) string {
	resources := v.Resources(cause)
	switch len(resources) {
	case 0:
		return ""
	case 1:
		return opening + resourceName(resources[0].Resource)
	}
	var parts []string
	for _, r := range resources {
		parts = append(parts, resourceName(r.Resource)+" ("+units.Percent(r.Share)+")")
	}
	return opening + words.Enumerate(parts)
}

func (v Answer) causeTable() *table.Table {
	t := v.newTable("The causes of waiting", 1, "cause", "share", "per job", "when")
	t.Columns[3].Right = false
	for _, cause := range v.Ranked() {
		t.Row(
			table.Text(string(cause)),
			table.Number(units.Percent(v.Share(cause))),
			table.Number(units.Duration(v.Seconds(cause)/float64(v.Jobs))),
			table.Text(v.meaning(cause)),
		)
	}
	return t
}

// addGroups shows all months or sizes, and of other groups those that waited most.
func (v Answer) addGroups(d *table.Doc) {
	const most = 20
	switch {
	case v.By == "":
		return
	case len(v.Groups) == 1 && v.Groups[0].Name == "unknown":
		d.Paragraph("The log does not record the " + v.By + " of these jobs, so they cannot be split by it.")
		return
	case v.GroupsAreOrdered():
		d.Table(v.groupTable(v.Groups))
		return
	}

	groups := slices.Clone(v.Groups)
	slices.SortStableFunc(groups, func(a, b explain.Group) int { return cmp.Compare(b.Waited, a.Waited) })
	d.Table(v.groupTable(groups[:min(len(groups), most)]))
	if len(groups) > most {
		const some = "These are the %d of %s whose jobs waited most in all; --format csv has all."
		d.Paragraph(fmt.Sprintf(some, most, units.Count(len(groups))))
	}
}

// groupTable has a column for each cause that occurs.
func (v Answer) groupTable(groups []explain.Group) *table.Table {
	causes := slices.DeleteFunc(v.Ranked(), func(cause site.Cause) bool { return v.Seconds(cause) == 0 })
	titles := append([]string{v.By, "jobs", "mean wait"}, words.Strings(causes)...)
	t := v.newTable("The causes of waiting by "+v.By, 1, titles...)
	for _, g := range groups {
		row := []table.Cell{table.Text(g.Name), count(g.Jobs), table.Number(units.Duration(g.MeanWait()))}
		for _, cause := range causes {
			row = append(row, table.Number(units.Percent(g.Share(cause))))
		}
		t.Row(row...)
	}
	return t
}

func count(n int) table.Cell { return table.Number(units.Count(n)) }

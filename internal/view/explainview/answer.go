// Package explainview shows why jobs waited: as sentences, tables, JSON, CSV, a figure and a site
// file with its evidence.
package explainview

import (
	"fmt"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/explain"
	"tracekit/internal/view"
	"tracekit/internal/view/siteview"
)

// Answer is the view.Result of explaining the log at Path.
type Answer struct {
	Path string
	explain.Result
}

// Doc returns the result for people.
func (v Answer) Doc() *table.Doc {
	const mostRules = 5 // of each kind

	d := new(table.Doc)
	d.Paragraph(v.Headline())
	if v.Waited > 0 {
		d.Table(v.causeTable())
		v.addGroups(d)
	}
	if v.Settled != nil {
		v.addRules(d, mostRules)
		v.addTrust(d)
	}
	for _, note := range v.Warnings() {
		d.Paragraph(note)
	}
	return d
}

func (v Answer) isInferred() bool { return v.Settled != nil && v.Settled.Inferred != nil }

func (v Answer) newTable(subject string, left int, titles ...string) *table.Table {
	caption := subject + " in " + view.ShortName(v.Path) + "."
	return &table.Table{Caption: caption, Columns: table.Columns(left, titles...)}
}

// Warnings returns what a reader of the result should know.
func (v Answer) Warnings() []string {
	notes := []string{}
	for _, note := range v.Notes {
		notes = append(notes, DescribeNote(note))
	}
	return append(notes, slices.Concat(siteview.Mismatches(v.Mismatches), siteview.Notes(v.SiteNotes))...)
}

// DescribeNote puts a note into words.
func DescribeNote(note explain.Note) string {
	switch n := note.(type) {
	case explain.SizeFromPeak:
		return "The log does not state its machine's size, so the recorded peak of " +
			units.Plural(n.Procs, "processor") + " is used instead. Give the true size with --procs."
	case explain.PeakAboveSize:
		return fmt.Sprintf("The log has up to %s in use at once, but the machine is said to have %s. "+
			"If that size is wrong, the share of no-room is too high.",
			units.Plural(n.Peak, "processor"), units.Count(n.Procs))
	case explain.OwnMachine:
		return "The selected partition or queue is taken as a machine of its own, with " +
			units.Plural(n.Procs, "processor") + ", and all other jobs are left out. " +
			"If it shares nodes with others, give the whole machine's size."
	case explain.NoUsers:
		return "The log names no users, so no limit, priority or chain was sought, and waits at a limit " +
			"count under other causes. Export it with each job's user."
	case explain.NoRequestedTimes:
		return "Some jobs have no requested time, so their run time is used instead. " +
			"Waiting that was reserved may then count as unexplained."
	case explain.LeftOut:
		return "Left out: " + units.Plural(n.Jobs, "job") + " with no recorded wait, no run time above 0, or no size."
	}
	return ""
}

package usageview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/study/usage"
)

// Warnings returns what a reader of the result should know.
func (v Answer) Warnings() []string {
	notes := []string{}
	for _, note := range v.Notes {
		notes = append(notes, v.Describe(note))
	}
	return notes
}

// Describe puts a note into words.
func (v Answer) Describe(note usage.Note) string {
	switch n := note.(type) {
	case usage.NoDates:
		return "The log has no dates, so it is cut by its own clock: each " + n.Unit + " counts from the first submit."
	case usage.NotRecorded:
		return "The log does not record the " + n.Field + " of these jobs, so they cannot be split by it."
	case usage.NoHours:
		return "No job has both a run time and a size, so there are no core-hours and no utilization."
	case usage.NoSize:
		text := "The log does not state its machine's size, so there is no utilization. Give the size with --procs"
		if n.Peak > 0 {
			text += "; the recorded jobs use up to " + units.Plural(n.Peak, "processor") + " at once"
		}
		return text + "."
	case usage.Overfull:
		return "Utilization reaches " + units.Percent(n.Utilization) + ", which no machine can. " + overfullCause(n)
	case usage.Unplaced:
		return "Counted as if they had started at their submit: " + units.Plural(n.Jobs, "job") +
			" with no recorded wait."
	case usage.Unfinished:
		return "Not in the hours: " + units.Plural(n.Jobs, "job") + " with a start but no run time. " +
			"If they were still running, export the log again when they have ended."
	case usage.Unsized:
		return "Not in the core-hours: " + units.Plural(n.Jobs, "job") + " with no size."
	case usage.LeadIn:
		return fmt.Sprintf("The first %s have only %s, perhaps left over from before the export. "+
			"After them, utilization is %s.",
			units.Duration(n.Length.Seconds()), units.Plural(n.Jobs, "job"), units.Percent(n.LaterUtilization))
	case usage.LongDrain:
		return "The last submit is at " + v.moment(n.LastSubmit) + ". After it the log has only the jobs that " +
			"were left, so the machine looks emptier than it was; --to ends the period earlier."
	case usage.CPUAboveRun:
		return "CPU efficiency is above 100%. Jobs ran more threads than they had processors, " +
			"or the log gives the CPU time of a whole job in place of that of each processor."
	}
	return ""
}

func overfullCause(n usage.Overfull) string {
	if n.Cause == usage.NoWaits {
		return "The likely cause is that waits are missing, so that jobs which queued seem to run at once. " +
			"Or else the size is too small."
	}
	likely := map[usage.OverfullCause]string{
		usage.SizeTooSmall:    "the size is too small: it counts nodes, or the machine grew; correct it with --procs",
		usage.SizeCountsNodes: "the size counts nodes, while jobs count processors; give the processors with --procs",
		usage.SizeCountsCores: "the size counts cores, while jobs count hardware threads; give those with --procs",
		usage.Overlaps:        "jobs shared processors or were suspended, or that the size is a little too small",
	}[n.Cause]
	if n.Peak <= 0 {
		return "The likely cause is that " + likely + "."
	}
	return fmt.Sprintf("Its size is given as %s, and the jobs use up to %s at once. The likely cause is that %s.",
		units.Count(n.Procs), units.Count(n.Peak), likely)
}

package view

import (
	"fmt"
	"strings"
	"time"

	"tracekit/internal/render/units"
	"tracekit/internal/study/selection"
	"tracekit/job"
)

// SelectionWarning puts a warning about the selected jobs into words.
func SelectionWarning(warning selection.Warning) string {
	switch w := warning.(type) {
	case selection.UnusedName:
		return fmt.Sprintf("no job has %s %q (%s)", w.Field, w.Name, unusedNameHint(w))
	case selection.UnknownGPUs:
		if w.Jobs == w.LogJobs {
			return "the log does not record GPUs"
		}
		return "--gpus leaves out " + units.Plural(w.Jobs, "job") + " whose GPUs the log does not record"
	case selection.SizesInNodes:
		return fmt.Sprintf("--procs %d is taken for nodes, as every job has whole nodes of %d processors; "+
			"so sizes count nodes, and --procs %d makes them count processors",
			w.Nodes, w.ProcsPerNode, w.Nodes*w.ProcsPerNode)
	case selection.NumberLikeDate:
		return fmt.Sprintf("%s is read as seconds from the first submit; write a date as %s",
			w.Number, w.Date.Format(time.DateOnly))
	case selection.FlurriesDropped:
		return describeDroppedFlurries(w)
	case selection.MisdatedJobs:
		return fmt.Sprintf("the log has %s submitted over ten years before the rest, as if for an unknown date; "+
			"--from %dd leaves that out", units.Plural(w.Jobs, "job"), w.Length/job.Day)
	case selection.LeftoverJobs:
		from := fmt.Sprintf("%dh", w.Length/job.Hour)
		if !w.End.IsZero() {
			from = w.End.Format(time.DateOnly)
		}
		return fmt.Sprintf("no job ends in the first %s, whose %s may be left over from before the export; "+
			"that lengthens the span and lowers the load, which --from %s avoids",
			units.Duration(w.Length.Seconds()), units.Plural(w.Jobs, "job"), from)
	}
	return ""
}

func unusedNameHint(w selection.UnusedName) string {
	switch {
	case w.IsPartition:
		return "that is a partition, which --partition selects"
	case len(w.Examples) == 0:
		return "the log records none"
	case w.More:
		return "the log has " + strings.Join(w.Examples, ", ") + ", …"
	}
	return "the log has " + strings.Join(w.Examples, ", ")
}

func describeDroppedFlurries(w selection.FlurriesDropped) string {
	switch {
	case w.Unknown != nil:
		return "no flurries are left out: they cannot be found, as " + w.Unknown.Error()
	case w.Jobs == 0:
		return "there are no flurries to leave out (" + FlurryRule(w.Threshold) + ")"
	}
	return fmt.Sprintf("%s left out, with %s of the log's %s (%s)",
		CountFlurries(w.Flurries), units.Count(w.Jobs), units.Plural(w.LogJobs, "job"), FlurryRule(w.Threshold))
}

// FlurryRule says what counts as a flurry.
func FlurryRule(threshold int) string {
	return units.Count(threshold) + " or more jobs of one user in 24 h"
}

// CountFlurries writes "1 flurry" or "2 flurries".
func CountFlurries(n int) string {
	if n == 1 {
		return "1 flurry"
	}
	return units.Count(n) + " flurries"
}

// NoMatch explains why a selection is empty.
func NoMatch(e *selection.NoMatchError) string {
	var hints []string
	for _, w := range e.Warnings {
		hints = append(hints, SelectionWarning(w))
	}
	if e.Request.Since != "" || e.Request.Until != "" {
		hints = append(hints, describePeriod(e.Log))
	}
	if len(hints) == 0 {
		hints = []string{`"tracekit info" shows what the log holds`}
	}
	return fmt.Sprintf("no jobs match %s, out of %s; %s",
		e.Request.Text, units.Count(e.Log.Len()), strings.Join(hints, "; "))
}

func describePeriod(t *job.Table) string {
	first, last := t.Span()
	text := "the log spans " + units.Duration((last - first).Seconds())
	if start, ok := t.Date(first); ok {
		end, _ := t.Date(last)
		text += fmt.Sprintf(", from %s to %s", start.Format(MinuteLayout), end.Format(MinuteLayout))
	}
	return text
}

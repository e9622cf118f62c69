package workloadview

import (
	"fmt"
	"strconv"
	"strings"

	"tracekit/internal/study/workload"
	"tracekit/job"
	"tracekit/synth"
)

// Making is what a header tells beyond the origin and the recipe.
type Making struct {
	Version   string
	Seed      uint64
	Selection string // the flags that picked the jobs of the origin's log
}

// Header says how a log was made, and which parts are our assumptions.
func Header(o *workload.Origin, r workload.Recipe, m Making) job.Header {
	header := job.Header{
		{Key: "Computer", Value: "synthetic, like " + o.Preset.Name},
		{Key: "MaxJobs", Value: strconv.Itoa(r.Spec.Jobs)},
	}
	if r.Procs != job.Unknown {
		header = append(header, job.Fact{Key: "MaxProcs", Value: strconv.Itoa(r.Procs)})
	}
	for _, note := range headerNotes(o, r, m) {
		header = append(header, job.Fact{Key: "Note", Value: note})
	}

	// Drawn jobs keep their queues and partitions, which these lines name.
	for _, fact := range o.Log.Header {
		if strings.EqualFold(fact.Key, "Queue") || strings.EqualFold(fact.Key, "Partition") {
			header = append(header, fact)
		}
	}
	return header
}

func headerNotes(o *workload.Origin, r workload.Recipe, m Making) []string {
	notes := []string{
		fmt.Sprintf("No job here is real. Made by tracekit %s generate, with seed %d.", m.Version, m.Seed),
		fmt.Sprintf("%s, %s", describeGaps(r.Spec.Gaps), describeRate(r)),
	}
	if o.IsLog() {
		source := strings.TrimSpace(o.Preset.Name + " " + m.Selection)
		notes = append(notes, "Jobs are drawn whole, with replacement, from "+source)
	}
	for _, text := range o.Preset.Published {
		notes = append(notes, "Published by "+o.Preset.Paper+": "+text)
	}
	for _, text := range o.Preset.Assumed {
		notes = append(notes, "Our assumption: "+text)
	}
	return notes
}

func describeGaps(g synth.Gaps) string {
	if g.Model == synth.LublinModel {
		return "Gaps from the " + describeModel(g)
	}
	return "Independent gaps from the " + g.String()
}

package siteview

import (
	"slices"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/study/sites"
	"tracekit/internal/view/replayview"
)

// This file has what the report says beyond the Doc of a replay.

// RunsExplained says what the runs and the reasons are, for a reader who has not typed the command.
const RunsExplained = "The run site has the site's rules, with any changes; baseline is the site without them; " +
	"recorded is the log's own schedule. Jobs wait for their turn when they would fit, but others go first or the " +
	"scheduler's next pass has not come. The copied share is the part of the recorded wait that is taken from " +
	"the log as holds, and not explained by a rule."

// Effect is what the featured change does. It ends a sentence, and may add another.
func (v Answer) Effect() string {
	rival := v.Featured()
	return describeEffect(v.Baseline().MeanWait, rival.MeanWait) + "." + v.describeUsers(rival)
}

// Trust says how near the unchanged site comes to the log, for a reader who sees no table. It is empty
// if they cannot be compared.
func (v Answer) Trust() string {
	a := v.Baseline().Agreement
	if a == nil {
		return ""
	}
	if len(v.Rivals()) == 0 {
		return v.AgreementLine()
	}
	line := "Agreement of a replay with no change: " + replayview.AgreementFigures(a)
	if a.CopiedShare > 0 && a.CopiedShare < sites.MuchCopiedShare { // more has a note of its own
		line += ", with " + units.Percent(a.CopiedShare) + " of the waiting copied from the log"
	}
	return strings.Join(append([]string{line + "."}, Notes(v.TrustNotes())...), " ")
}

// Cautions returns the Warnings that neither Trust nor an explanation of the waits gives.
func (v Answer) Cautions() []string {
	v.Notes = slices.DeleteFunc(slices.Clone(v.Experiment.SiteNotes), func(note sites.Note) bool {
		_, ok := note.(sites.SizeFromPeak)
		return ok
	})
	return v.Warnings()
}

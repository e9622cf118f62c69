// Package siteview shows replays at a site, and what a change of the site does: as sentences,
// tables, JSON and CSV.
package siteview

import (
	"fmt"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/sites"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Notes puts each note into whole sentences.
func Notes(notes []sites.Note) []string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		texts[i] = describeNote(note)
	}
	return texts
}

func describeNote(note sites.Note) string {
	switch n := note.(type) {
	case sites.Inferred:
		return inferred(n)
	case sites.SizeFromPeak:
		return "The log does not state its machine's size, so the recorded peak of " +
			units.Plural(n.Procs, "processor") + " is used instead. " +
			"Give the true size with --baseline-procs."
	case sites.SizeDiffers:
		return fmt.Sprintf("The log states a machine of %s, but the site has %s.",
			units.Plural(n.Log, "processor"), units.Count(n.Site))
	case sites.NoEffect:
		return "--set changes nothing: the site has those values already."
	case sites.FixedTimes:
		return "--load moves the jobs in time, but the site's outages stay where they are."
	case sites.NotModelled:
		return "Not modelled: " + listSome(n.Items, describeItem) + "."
	case sites.PoorAgreement:
		return "The unchanged site agrees badly with the log, so it lacks some of the real rules. " +
			"So the size of any difference is uncertain."
	case sites.MuchCopied:
		return "No change can shorten the holds that are copied from the log, which are " + units.Percent(n.Share) +
			" of its waiting. So the real effect may be larger."
	}
	return ""
}

func inferred(n sites.Inferred) string {
	found := []string{units.Plural(len(n.Outages), "outage"), units.Plural(len(n.Limits), "limit")}
	if len(n.Capacity) > 0 {
		found = append(found, units.Plural(len(n.Capacity), "period")+" with fewer processors")
	}
	return "The site is inferred from the log, with " + words.Enumerate(found) +
		`. "tracekit explain" shows the evidence.`
}

// listSome describes the first few items, and counts the rest.
func listSome[T any](items []T, describe func(T) string) string {
	const most = 8
	var parts []string
	for _, item := range items[:min(len(items), most)] {
		parts = append(parts, describe(item))
	}
	if len(items) > most {
		parts = append(parts, units.Count(len(items)-most)+" more, which replay --json lists")
	}
	return words.Enumerate(parts)
}

// mismatchTexts have a place for the names, and say what became of the jobs.
var mismatchTexts = map[site.MismatchKind]string{
	site.UnknownPartition:   "The site has no partition %s. Those jobs go to the default partition.",
	site.UnknownAccount:     "The site has no account %s. Each is added at the top, with one share.",
	site.UnknownUser:        "The site has no user %s in the job's account. Each is added there, with one share.",
	site.UnknownQOS:         "The site has no QOS %s. Those jobs get no priority and no limits from it.",
	site.UnknownReservation: "The site has no reservation %s. Those jobs run as any other.",
	site.UnknownDependency:  "Some dependencies are on jobs that are not replayed: %s. They count as met.",
	site.BrokenDependency:   "Some jobs did not wait for the preceding job that they name: %s. It is ignored.",
}

// Mismatches has a note for each kind.
func Mismatches(mismatches []sites.Mismatch) []string {
	var kinds []site.MismatchKind
	byKind := map[site.MismatchKind][]sites.Mismatch{}
	for _, m := range mismatches {
		if byKind[m.Kind] == nil {
			kinds = append(kinds, m.Kind)
		}
		byKind[m.Kind] = append(byKind[m.Kind], m)
	}

	describe := func(m sites.Mismatch) string {
		if m.Name == "" {
			return units.Plural(m.Jobs, "job")
		}
		return fmt.Sprintf("%q (%s)", m.Name, someJobs(m.Jobs, m.Examples))
	}
	var notes []string
	for _, kind := range kinds {
		notes = append(notes, fmt.Sprintf(mismatchTexts[kind], listSome(byKind[kind], describe)))
	}
	return notes
}

// someJobs gives "job 7", "jobs 7 and 9", or "12 jobs, such as 7, 9 and 10".
func someJobs(count int, examples []string) string {
	switch {
	case len(examples) == 0:
		return units.Plural(count, "job")
	case count > len(examples):
		return units.Plural(count, "job") + ", such as " + words.Enumerate(examples)
	case count == 1:
		return "job " + examples[0]
	}
	return "jobs " + words.Enumerate(examples)
}

var denialTexts = map[replay.Denial]string{
	replay.TooWide:         "larger than the machine",
	replay.NoNode:          "too large or too long for the partition",
	replay.OverLimit:       "over a limit",
	replay.UnmetDependency: "with a dependency that is never met",
}

// describeNotRun is for a run in which some jobs do not run.
func describeNotRun(run sites.Run) string {
	var jobs int
	var parts []string
	for _, n := range run.NotRun {
		jobs += n.Jobs
		parts = append(parts, denialTexts[n.Reason]+" ("+someJobs(n.Jobs, n.Examples)+")")
	}
	return fmt.Sprintf("In the run %s, %s would never start: %s.",
		run.Name, units.Plural(jobs, "job"), strings.Join(parts, "; "))
}

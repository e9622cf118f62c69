package sweepview

import (
	"tracekit/internal/slurm/export"
	"tracekit/internal/study/sites"
	"tracekit/internal/view"
	"tracekit/internal/view/siteview"
	"tracekit/job"
	"tracekit/replay/site"
)

// AboutSite adds the site, if there is one, to what a sweep replays.
func AboutSite(jobs, name string) string {
	switch name {
	case "":
		return jobs
	case sites.Auto:
		return jobs + ", at the inferred site"
	}
	return jobs + ", at the site " + view.ShortName(name)
}

// SiteNotes tells what the replay of a log at the unchanged site has shown.
func SiteNotes(unchanged siteview.Answer) []string {
	var notes []string
	if line := unchanged.AgreementLine(); line != "" {
		notes = append(notes, line+" That is without --set, --procs and --load.")
	}
	return append(notes, unchanged.Warnings()...)
}

// GeneratedSiteNotes is SiteNotes for jobs that are drawn from a log, which may be empty.
func GeneratedSiteNotes(s *site.Site, log *job.Table) []string {
	var notes []sites.Note
	if items := export.NotModelled(s, log); len(items) > 0 {
		notes = append(notes, sites.NotModelled{Items: items})
	}
	texts := siteview.Notes(notes)
	if len(s.Outages) > 0 {
		texts = append(texts, "Generated jobs begin at time 0, and the site's outages stay where they are.")
	}
	return texts
}

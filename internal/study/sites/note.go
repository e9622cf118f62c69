package sites

import (
	"slices"

	"tracekit/internal/slurm/export"
	"tracekit/internal/study/compare"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// Note is one of the types in this file.
type Note interface{ note() }

// Inferred says what was learned from the log.
type Inferred struct{ *infer.Result }

// SizeFromPeak says that the log does not state its machine's size, so the recorded peak stands in.
type SizeFromPeak struct{ Procs int }

// SizeDiffers says that the log states another size than the site that is taken to have made it.
type SizeDiffers struct{ Log, Site int }

// NoEffect says that the changes leave the site as it was.
type NoEffect struct{}

// FixedTimes says that the gaps are stretched, but the outages stay where they were.
type FixedTimes struct{}

// NotModelled lists what the site or the log shows, and the replay leaves out.
type NotModelled struct{ Items []export.Item }

// PoorAgreement says that a change is tried on a site whose replay agrees badly with the log.
type PoorAgreement struct{}

// MuchCopied says that a change is tried, but holds that it cannot shorten copy much of the recorded wait.
type MuchCopied struct{ Share float64 }

func (Inferred) note()      {}
func (SizeFromPeak) note()  {}
func (SizeDiffers) note()   {}
func (NoEffect) note()      {}
func (FixedTimes) note()    {}
func (NotModelled) note()   {}
func (PoorAgreement) note() {}
func (MuchCopied) note()    {}

// Notes says where the site comes from.
func (s *Settled) Notes() []Note {
	var notes []Note
	if s.Inferred != nil {
		notes = append(notes, Inferred{Result: s.Inferred})
	}
	if s.FromPeak {
		notes = append(notes, SizeFromPeak{Procs: s.Site.TotalProcs()})
	}
	return notes
}

func (e *Experiment) addWarnings(baseline *Settled, unchanged Case) {
	w := e.Workload
	if w.Skipped() != (replay.Skipped{}) {
		e.Warnings = append(e.Warnings, compare.SkippedJobs{Skipped: w.Skipped()})
	}
	if w.Load() >= 1 {
		e.Warnings = append(e.Warnings, compare.Overload{Load: w.Load()})
	}
	if other := unchanged.Workload; other.Procs() != w.Procs() && other.Load() >= 1 {
		e.Warnings = append(e.Warnings, compare.Overload{Load: other.Load(), OtherProcs: other.Procs()})
	}
	e.Notes = Cautions(w, e.Site, e.Setup)

	add := func(when bool, note Note) {
		if when {
			e.SiteNotes = append(e.SiteNotes, note)
		}
	}
	e.SiteNotes = e.Settled.Notes()
	if baseline != e.Settled {
		e.SiteNotes = append(e.SiteNotes, baseline.Notes()...)
	}
	sizes := SizeDiffers{Log: w.Table().Header.Procs(), Site: baseline.Site.TotalProcs()}
	add(sizes.Log != job.Unknown && sizes.Log != sizes.Site, sizes)
	add(len(e.Request.Changes) > 0 && !e.IsChanged(), NoEffect{})
	add(e.Setup.Load > 0 && len(e.Site.Outages) > 0, FixedTimes{})
	items := export.NotModelled(e.Site, w.Table())
	add(len(items) > 0, NotModelled{Items: items})
}

// Cautions returns those of compare.Cautions that are true at the site too.
func Cautions(w *replay.Workload, s *site.Site, setup compare.Setup) []compare.Warning {
	wholeNodes := slices.ContainsFunc(s.Partitions, func(p site.Partition) bool { return p.Exclusive })
	wholeCores := slices.ContainsFunc(s.Nodes, func(c site.NodeClass) bool { return c.Threads > 1 })
	limitsPartitions := slices.ContainsFunc(s.Limits, func(l site.Limit) bool { return len(l.Jobs.Partitions) > 0 })

	cautions := compare.Cautions(w, replay.Options{ExactEstimates: setup.Exact}, setup.Selected)
	return slices.DeleteFunc(cautions, func(caution compare.Warning) bool {
		switch caution.(type) {
		case compare.IgnoredGPUs:
			return len(s.Nodes) > 0 || s.GPUs > 0
		case compare.IgnoredPartitions:
			return len(s.Partitions) > 0 || limitsPartitions
		case compare.ExcessAllocation:
			return wholeNodes || wholeCores
		}
		return false
	})
}

// AgreesPoorly reports whether the site must lack some of the rules behind the recorded waits.
// It allows for the timers, of which the log shows a single phase: its mean wait may lie off by
// the spread, and even two real runs of the same jobs have a rank correlation of only about 0.8.
func (r Run) AgreesPoorly() bool {
	const selfCorrelation = 0.8
	if r.Agreement == nil {
		return false
	}

	a := *r.Agreement
	if spread := r.MeanWait.Spread; spread > 0 {
		a.Replayed = min(max(a.Recorded, a.Replayed-spread), a.Replayed+spread)
		a.RankCorrelation /= selfCorrelation
	}
	return a.Poor()
}

// MuchCopiedShare is the copied share from which a reader is warned.
const MuchCopiedShare = 0.25

// TrustNotes says how far the effect of a change can be trusted.
func (r Result) TrustNotes() []Note {
	baseline := r.Baseline()
	a := baseline.Agreement
	if a == nil {
		return nil
	}

	var notes []Note
	if baseline.AgreesPoorly() {
		notes = append(notes, PoorAgreement{})
	}
	if a.CopiedShare >= MuchCopiedShare {
		notes = append(notes, MuchCopied{Share: a.CopiedShare})
	}
	return notes
}

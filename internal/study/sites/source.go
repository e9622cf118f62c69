// Package sites replays a log under the rules of a site, changes those rules, and tells who wins
// and who loses by the change.
//
// A [Source] is a site as the user names it, and [Source.Settle] fits it to a log. [Apply] changes a
// site. [NewExperiment] does all that for a [Request], and [Experiment.Compare] runs it.
package sites

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"tracekit/internal/study"
	"tracekit/internal/study/compare"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// Auto is the name of the site that is inferred from the log.
const Auto = "auto"

// Source is a site that was read from a file or a folder, or one that is yet to be inferred.
type Source struct {
	Name string     // the file, the folder, or Auto
	Site *site.Site // nil for Auto

	settled *Settled // if that is done already
}

// Settled is a site that is ready to replay one log.
type Settled struct {
	Name     string
	Site     *site.Site
	Inferred *infer.Result // nil unless the source was Auto
	// FromPeak says that an inferred site has the size of the recorded peak, for lack of a stated one.
	FromPeak bool

	holds []site.Hold // nil until they are needed
	log   *job.Table
}

// Source returns a source that settles to s with no more work. It is only for the same jobs.
func (s *Settled) Source() Source { return Source{Name: s.Name, settled: s} }

// Settle infers the site from t, if that is asked for. It takes the recorded machine's size from the
// log's header, else from recordedProcs if that is above 0, else from the recorded peak.
func (s Source) Settle(ctx context.Context, t *job.Table, recordedProcs int, p study.Progress) (*Settled, error) {
	if s.settled != nil {
		return s.settled, nil
	}
	settled := &Settled{Name: s.Name, Site: s.Site, log: t}
	if s.Site != nil {
		return settled, nil
	}
	tracker := p.Start("inferring the site", 0)
	defer tracker.Finish()

	procs := cmp.Or(max(t.Header.Procs(), 0), recordedProcs)
	if procs == 0 {
		procs = t.PeakProcs()
		settled.FromPeak = true
	}
	if procs <= 0 {
		return nil, infer.ErrNoWaits
	}
	w, err := compare.NewWorkload(t, replay.Options{Procs: procs})
	if err != nil {
		return nil, err
	}

	settled.Inferred, err = infer.Site(ctx, w, infer.Options{})
	if err != nil {
		return nil, err
	}
	settled.Site = settled.Inferred.Site
	settled.holds = settled.Inferred.Holds
	return settled, nil
}

// HoldsFor returns the [site.Options.Holds] for the site, or for a changed copy of it. They are always
// inferred under the unchanged rules, since those made the log. It is not for concurrent use.
func (s *Settled) HoldsFor(ctx context.Context, changed *site.Site) ([]site.Hold, error) {
	if changed.Holds != site.InferredHolds {
		return nil, nil
	}
	if s.holds != nil {
		return s.holds, nil
	}

	recorded := s.Site
	if procs := s.log.Header.Procs(); procs != job.Unknown && len(recorded.Nodes) == 0 {
		recorded = recorded.Clone() // a person may have given the pool another size in its file
		if err := recorded.Set("procs", strconv.Itoa(procs)); err != nil {
			return nil, err
		}
	}
	w, err := compare.NewWorkload(s.log, replay.Options{Procs: recorded.TotalProcs()})
	if err != nil {
		return nil, err
	}
	s.holds, err = infer.Holds(ctx, w, recorded)
	if err != nil {
		return nil, fmt.Errorf("the site's holds cannot be inferred: %w", err)
	}
	return s.holds, nil
}

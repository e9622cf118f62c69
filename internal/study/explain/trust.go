package explain

import (
	"context"
	"errors"
	"math"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/study/agreement"
	"tracekit/internal/study/sites"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// Trust says how near replays of all jobs of the machine come to their recorded waits. An agreement
// is nil if no job has both waits.
type Trust struct {
	Site *agreement.Agreement // as "replay --site" gives it
	Poor bool                 // whether that shows that the site lacks some rules
	Easy *agreement.Agreement // of plain EASY backfilling, which knows no rule of the site

	Check *Check // nil for a given site, and if it is not asked for or the log is TooShort
	// TooShort says that the first half of the log has too few jobs to infer from.
	TooShort bool
}

// Check tests the inference on jobs that it has not seen. A site is inferred from the jobs that
// started before Cut, and all jobs are replayed at it with no holds and no chains.
type Check struct {
	Cut job.Time // the submit of the middle job
	// First and Second compare the jobs before the middle one, and the rest. Easy is for the rest too.
	First, Second, Easy *agreement.Agreement
}

// Verdict says how the inferred rules compare with plain EASY, on the jobs that they have not seen.
type Verdict string

// The verdicts.
const (
	Better Verdict = "better" // in the mean wait or the rank correlation, and worse in neither
	Worse  Verdict = "worse"  // the other way round
	Mixed  Verdict = "mixed"  // better in one, and worse in the other
	Same   Verdict = "same"
)

// Verdict passes over differences below 5% in the mean wait, and below 0.02 in the correlation.
func (c Check) Verdict() Verdict {
	const (
		leastMeanGain = 0.05
		leastRankGain = 0.02
	)
	meanError := func(a *agreement.Agreement) float64 { return math.Abs(math.Log(a.MeanRatio())) }
	meanGain := meanError(c.Easy) - meanError(c.Second)
	rankGain := c.Second.RankCorrelation - c.Easy.RankCorrelation

	gains := meanGain > leastMeanGain || rankGain > leastRankGain
	loses := meanGain < -leastMeanGain || rankGain < -leastRankGain
	switch {
	case gains && loses:
		return Mixed
	case gains:
		return Better
	case loses:
		return Worse
	}
	return Same
}

// findTrust runs the replays side by side.
func (r *Result) findTrust(ctx context.Context, e sites.Experiment, q Request) error {
	tracker := q.Progress.Start("replaying", 0)
	defer tracker.Finish()

	var atSite sites.Result
	var easy, fromHalf *replay.Schedule
	w := e.Workload
	cut := w.Job(w.Len() / 2).Submit

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		atSite, err = e.Compare(ctx, sites.Options{NoReasons: true})
		return err
	})
	group.Go(func() (err error) {
		easy, err = w.Run(ctx, replay.Policy{Backfill: replay.Easy}, nil)
		return err
	})
	checked := e.Settled.Inferred != nil && !q.NoCheck
	if checked {
		group.Go(func() (err error) {
			fromHalf, err = replayUnderEarlyRules(ctx, w, cut)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	run := atSite.Runs[0]
	r.Mismatches = run.Mismatches
	r.Trust = Trust{Site: run.Agreement, Poor: run.AgreesPoorly(), Easy: agreement.Of(easy, replay.Trim{}, 0)}
	if checked {
		r.Trust.Check = newCheck(cut, fromHalf, easy)
		r.Trust.TooShort = r.Trust.Check == nil
	}
	return nil
}

// replayUnderEarlyRules returns nil if too few jobs started before the cut.
func replayUnderEarlyRules(ctx context.Context, w *replay.Workload, cut job.Time) (*replay.Schedule, error) {
	if cut == 0 { // which to the inference means no cut
		return nil, nil
	}
	inferred, err := infer.Site(ctx, w, infer.Options{Before: cut, NoHolds: true})
	if _, ok := errors.AsType[*infer.TooShortError](err); ok {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	replayed, err := site.Run(ctx, w, inferred.Site, site.Options{})
	if err != nil {
		return nil, err
	}
	return replayed.Schedule, nil
}

// newCheck returns nil unless both halves can be compared with the log.
func newCheck(cut job.Time, fromHalf, easy *replay.Schedule) *Check {
	if fromHalf == nil {
		return nil
	}
	first := replay.Trim{CoolDown: 0.5}
	second := replay.Trim{WarmUp: 0.5}
	c := Check{
		Cut:    cut,
		First:  agreement.Of(fromHalf, first, 0),
		Second: agreement.Of(fromHalf, second, 0),
		Easy:   agreement.Of(easy, second, 0),
	}
	if c.First == nil || c.Second == nil || c.Easy == nil {
		return nil
	}
	return &c
}

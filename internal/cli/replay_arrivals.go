package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"tracekit/fit"
	"tracekit/internal/render/units"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/gapmodel"
	"tracekit/replay"
	"tracekit/synth"
)

// This file replays a log's jobs with other gaps between them.

const (
	defaultArrivalRepeats = 10
	mostArrivalRepeats    = 10000
)

// gapModels are the laws that fitted arrivals can follow. A power law covers only a tail.
func gapModels() []string {
	return slices.DeleteFunc(fit.Models(), func(name string) bool { return name == fit.PowerLaw })
}

func arrivalFlags() []cli.Flag {
	const category = "Arrivals"
	return []cli.Flag{
		&cli.StringSliceFlag{
			Category: category,
			Name:     "arrivals",
			Usage:    "A,B: the gaps between the jobs: log, shuffled, fitted, poisson, or all",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "repeats",
			Usage:    "N: how often to draw each kind of arrivals (default 10)",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "shuffle-jobs",
			Usage:    "with other gaps, also put the jobs in a random order",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "gap-model",
			Usage:    "MODEL: the law of fitted gaps; by default the one that fits best",
		},
	}
}

// arrivalsRequest is what arrivalFlags say. It has no kinds if the log's own gaps are all that is wanted.
type arrivalsRequest struct {
	kinds       []arrivals.Kind
	repeats     int
	model       string
	shuffleJobs bool
}

func parseArrivalRepeats(text string) (int, error) { return wholeNumber(1, mostArrivalRepeats)(text) }

func readArrivals(f *flagReader, policies []string) arrivalsRequest {
	r := arrivalsRequest{repeats: parsed(f, "repeats", parseArrivalRepeats), shuffleJobs: f.Bool("shuffle-jobs")}
	r.model = parsed(f, "gap-model", func(text string) (string, error) {
		if model, err := parseModel(text, nil); err == nil {
			text = model
		}
		return oneOf(gapModels())(text)
	})
	names := parsedList(f, "arrivals", oneOf(append(texts(arrivals.Kinds()), "all")))
	for _, name := range names {
		r.kinds = append(r.kinds, arrivals.Kind(name))
	}
	if slices.Contains(names, "all") {
		r.kinds = arrivals.Kinds()
	}
	switch asLogged := len(r.kinds) == 0 || slices.Equal(r.kinds, []arrivals.Kind{arrivals.Log}); {
	case r.model != "" && !slices.Contains(r.kinds, arrivals.Fitted):
		f.refuse(errors.New("--gap-model has no effect without --arrivals fitted"))
	case asLogged && (r.repeats > 0 || r.shuffleJobs):
		f.refuse(errors.New("--repeats and --shuffle-jobs have no effect with the log's own gaps; add --arrivals all"))
	case asLogged:
		return arrivalsRequest{}
	case slices.Contains(policies, recordedPolicy):
		f.refuse(errors.New("the recorded schedule has only its own arrivals; drop --arrivals, or the policy recorded"))
	}
	for _, name := range []string{"schedule", "by", "plot-kind"} {
		switch {
		case !f.IsSet(name):
		case len(r.kinds) > 1 || r.repeats > 1:
			f.refuse(fmt.Errorf("%s is for a single replay; give --arrivals one kind, without --repeats", dashed(name)))
		default:
			r.repeats = 1
		}
	}
	if r.repeats == 0 {
		r.repeats = defaultArrivalRepeats
	}
	return r
}

// sideBySide reports whether r asks for more than one workload.
func (r arrivalsRequest) sideBySide() bool { return len(r.kinds) > 1 || r.repeats > 1 }

// redrawing makes workloads of an experiment's jobs with other arrivals.
type redrawing struct {
	*arrivals.Source
	e *experiment
	// fitted is the law as it was fitted, before it is scaled to the log's rate.
	fitted synth.Gaps
}

// newRedrawing also drops the recorded schedule from e, where "all" has put it.
func (c *console) newRedrawing(ctx context.Context, e *experiment, r arrivalsRequest) (*redrawing, error) {
	if i := slices.Index(e.names, recordedPolicy); i >= 0 {
		e.names = slices.Delete(e.names, i, i+1)
		e.policies = slices.Delete(e.policies, i, i+1)
		e.notes = slices.DeleteFunc(
			e.notes,
			func(note string) bool { return strings.HasPrefix(note, recordedPolicy+" ") },
		)
	}
	source, err := arrivals.NewSource(e.workload.Table())
	if err != nil {
		return nil, about(e.path, err)
	}
	source.ShuffleJobs = r.shuffleJobs
	d := &redrawing{Source: source, e: e}
	if !slices.Contains(r.kinds, arrivals.Fitted) {
		return d, nil
	}
	defer c.progress("fitting "+shortName(e.path), 0).finish()
	model, err := gapmodel.Fit(ctx, e.workload.Table(), r.model)
	d.fitted = model.Gaps
	if err == nil {
		d.Law, err = d.fitted.WithMean(d.meanGap())
	}
	if err != nil {
		return nil, about(e.path, fmt.Errorf("%w: %w", errNoGapLaw, err))
	}
	return d, nil
}

var errNoGapLaw = errors.New("there can be no fitted arrivals, as no law can be fitted to the gaps")

func (d *redrawing) meanGap() float64 { return d.Span().Seconds() / float64(len(d.Times)-1) }

func (d *redrawing) workload(ctx context.Context, kind arrivals.Kind, repeat int) (*replay.Workload, error) {
	t, err := d.Draw(ctx, kind, d.e.request.settings.Seed, repeat)
	if err != nil {
		return nil, about(d.e.path, err)
	}
	w, err := replay.NewWorkload(t, d.e.request.workload)
	return w, about(d.e.path, err)
}

// describe says what the gaps of a kind other than the log's are.
func (d *redrawing) describe(kind arrivals.Kind) string {
	switch kind {
	case arrivals.Shuffled:
		return "shuffled"
	case arrivals.Fitted:
		return "drawn from the fitted " + spoken(d.fitted.Model)
	}
	return "exponential"
}

func (d *redrawing) jobOrder() string {
	if d.ShuffleJobs {
		return "in a random order"
	}
	return "in the log's order"
}

// lawNote warns of a fitted law whose mean is far from the log's, or else is empty.
func (d *redrawing) lawNote() string {
	const far = 1.5
	if ratio := d.fitted.Mean() / d.meanGap(); ratio > far || ratio < 1/far {
		return fmt.Sprintf(
			"The fitted %s has %s times the log's mean gap, and is scaled to that. Where fitted and shuffled differ, it is the law that misses the gaps.",
			spoken(d.fitted.Model),
			units.Significant(ratio, 2),
		)
	}
	return ""
}

// redrawOnce gives an experiment one draw of other arrivals.
func (c *console) redrawOnce(ctx context.Context, e *experiment, r arrivalsRequest) error {
	d, err := c.newRedrawing(ctx, e, r)
	if err != nil {
		return err
	}
	e.notes = append(
		e.notes,
		fmt.Sprintf(
			"The gaps are %s, at the log's mean rate, and the jobs come %s. This is one draw; another --seed gives another.",
			d.describe(r.kinds[0]),
			d.jobOrder(),
		),
	)
	e.workload, err = d.workload(ctx, r.kinds[0], 0)
	return err
}

// arrivalsResult is a comparison of kinds of arrivals, under some policies.
type arrivalsResult struct {
	arrivalsRequest
	*redrawing
	replays *replayResult
	tallies [][][]tally // by policy, kind and repeat; the log has one repeat
}

func (c *console) compareArrivals(
	ctx context.Context,
	replays *replayResult,
	request arrivalsRequest,
	check bool,
) (*arrivalsResult, error) {
	e := replays.experiment
	d, err := c.newRedrawing(ctx, e, request)
	if err != nil {
		return nil, err
	}
	replays.chooseBaseline()
	r := &arrivalsResult{
		arrivalsRequest: request,
		redrawing:       d,
		replays:         replays,
		tallies:         make([][][]tally, len(e.names)),
	}
	runs := 0
	for p := range r.tallies {
		for _, kind := range r.kinds {
			r.tallies[p], runs = append(r.tallies[p], make([]tally, r.repeatsOf(kind))), runs+r.repeatsOf(kind)
		}
	}
	bar := c.progress("replaying "+shortName(e.path), int64(runs)*int64(e.workload.Len()))
	defer bar.finish()
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k, kind := range r.kinds {
		for repeat := 0; repeat < r.repeatsOf(kind) && running.Err() == nil; repeat++ {
			group.Go(func() error {
				w, err := d.workload(running, kind, repeat)
				for p := 0; p < len(e.names) && err == nil; p++ {
					var s *replay.Schedule
					s, err = w.Run(running, e.policies[p], bar.add)
					if err != nil {
						return about(e.path, err)
					}
					r.tallies[p][k][repeat] = replays.measure(e.names[p], s).tally
					if check {
						err = checkSchedule(e.names[p], s)
					}
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r, ctx.Err()
}

func (r arrivalsRequest) repeatsOf(kind arrivals.Kind) int {
	if kind == arrivals.Log {
		return 1
	}
	return r.repeats
}

// replayArrivals is what replay does for several kinds or repeats.
func (c *console) replayArrivals(
	f *flagReader,
	replays *replayResult,
	request arrivalsRequest,
	figure figureRequest,
	out output,
) error {
	ctx := f.Context.Context
	r, err := c.compareArrivals(ctx, replays, request, f.Bool("check"))
	if err != nil {
		return err
	}
	if figure.wanted() {
		if err := c.writeFigure(ctx, r.figure(), figure); err != nil {
			return err
		}
	}
	c.noticeNotes(out, r.notes())
	return out.print(c.stdout, r)
}

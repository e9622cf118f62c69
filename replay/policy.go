package replay

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tracekit/job"
)

// Backfill is the rule by which a job may pass those before it in the queue.
type Backfill int

// The backfill rules.
const (
	// NoBackfill starts jobs in order, and stops at the first that does not fit.
	NoBackfill Backfill = iota
	// Easy lets later jobs start if they do not delay that first one.
	Easy
	// EasySJBF is Easy, with the later jobs tried shortest requested time first.
	EasySJBF
	// Replan plans all waiting jobs afresh at each decision, in order, each at its
	// earliest fit, and starts those that are planned for now.
	Replan
	// Conservative gives each job a reservation on arrival, which only moves up.
	Conservative
)

// Policy is a queue discipline. The zero value is first come, first served.
type Policy struct {
	Order    Order // nil means by arrival
	Backfill Backfill

	// Preempt lets a job interrupt those after it in the order. Backfill then does
	// not matter. A job that resumes holds its processors for RestartCost before it
	// goes on where it stopped.
	Preempt     bool
	RestartCost job.Time

	// Streams rank classes of jobs, highest first. A job belongs to the first that
	// matches. The others form a last stream, under Order.
	Streams []Stream

	// MaxWait and MinDelay apply to jobs for which neither the log nor a stream sets them.
	MaxWait, MinDelay Limit

	Seed uint64 // of [Request.Random]
}

// Stream is a class of jobs with its own place in the queue.
type Stream struct {
	// Match sees the request with the limits that the log itself gives. [Workload.Run] calls
	// it at most once for a job, when that arrives. [Policy.Request], [Policy.Limits] and
	// [Schedule.Check] call it again, and so hold only for a Match without state.
	Match func(Request) bool
	Order Order // nil means the policy's
	// MaxWait and MinDelay apply to jobs for which the log does not set them.
	MaxWait, MinDelay Limit
}

// Limit is a time that may depend on the job. The zero value sets no limit.
type Limit struct {
	set    bool
	fixed  job.Time
	factor float64
}

// Fixed returns the limit that is t for every job.
func Fixed(t job.Time) Limit { return Limit{set: true, fixed: t} }

// TimesRequested returns the limit that is a multiple of each job's requested time.
func TimesRequested(factor float64) Limit { return Limit{set: true, factor: factor} }

// apply returns own if that is known, and else what l gives for the requested time.
func (l Limit) apply(own, requested job.Time) job.Time {
	if own != job.Unknown || !l.set {
		return own
	}
	return l.fixed + job.Time(math.Round(l.factor*float64(requested)))
}

const maxFactor = 1e4 // keeps a limit far from overflow

func (l Limit) check() error {
	const outOfRange = "a limit must lie between 0 and %g s, or %g times the requested time"

	if l.fixed < 0 || l.fixed > job.MaxTime || !(l.factor >= 0 && l.factor <= maxFactor) {
		return fmt.Errorf(outOfRange, job.MaxTime.Seconds(), maxFactor)
	}
	return nil
}

// ErrCannotPromise is returned when some job has a maximum wait, but the backfill
// rule plans too little ahead to keep it.
var ErrCannotPromise = errors.New("only the rules replan and conservative, or preemption, can keep a maximum wait")

func (p *Policy) check() error {
	faults := []error{p.MaxWait.check(), p.MinDelay.check(), Fixed(p.RestartCost).check()}
	for i, s := range p.Streams {
		faults = append(faults, s.MaxWait.check(), s.MinDelay.check())
		if s.Match == nil {
			faults = append(faults, fmt.Errorf("stream %d has no Match", i))
		}
	}

	if p.Backfill < NoBackfill || p.Backfill > Conservative {
		faults = append(faults, fmt.Errorf("unknown backfill rule %d", p.Backfill))
	}
	return errors.Join(faults...)
}

// Request returns job i of w as p sees it on arrival, and the index of its stream.
// That is len(p.Streams) if none matches.
func (p *Policy) Request(w *Workload, i int) (r Request, stream int) {
	w.readRequest(&r, i, p.Seed)
	stream = p.applyStreams(&r)
	return r, stream
}

// applyStreams returns the index of the stream of r, and sets the limits that r lacks:
// from that stream, or else from the policy.
func (p *Policy) applyStreams(r *Request) (stream int) {
	for ; stream < len(p.Streams); stream++ {
		if s := &p.Streams[stream]; s.Match(*r) {
			r.MaxWait = s.MaxWait.apply(r.MaxWait, r.Requested)
			r.MinDelay = s.MinDelay.apply(r.MinDelay, r.Requested)
			break
		}
	}

	r.MaxWait = p.MaxWait.apply(r.MaxWait, r.Requested)
	r.MinDelay = max(0, p.MinDelay.apply(r.MinDelay, r.Requested))
	return stream
}

// mayPromise reports whether a job of w can get a maximum wait. Unlike Limits, it shows
// no job to a stream's Match.
func (p *Policy) mayPromise(w *Workload) bool {
	return w.maxWait || p.MaxWait.set || slices.ContainsFunc(p.Streams, func(s Stream) bool { return s.MaxWait.set })
}

// Limits reports whether, under p, any job of w has a maximum wait, and whether any
// has a minimum delay.
func (p *Policy) Limits(w *Workload) (maxWait, minDelay bool) {
	if len(p.Streams) == 0 && !p.MinDelay.set {
		return w.maxWait || p.MaxWait.set, w.minDelay
	}

	var r Request
	for i := 0; i < w.Len() && (!maxWait || !minDelay); i++ {
		w.readRequest(&r, i, p.Seed)
		p.applyStreams(&r)
		maxWait = maxWait || r.MaxWait != job.Unknown
		minDelay = minDelay || r.MinDelay > 0
	}
	return maxWait, minDelay
}

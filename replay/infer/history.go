package infer

import (
	"cmp"
	"slices"
	"time"

	"tracekit/internal/stats"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// record is a job as it really ran.
type record struct {
	index  int // in the workload
	source *job.Job
	person person

	ready      job.Time // its recorded eligible time, else its submit; later, the end of its hold
	start, end job.Time
	length     job.Time // the requested time
	procs      int
	gpus       int
	names      [labels]job.Name

	isHeld bool   // until some time from ready on, which the log does not show
	gates  []gate // of the limits and outages that are known so far
}

// label is a kind of name that a job has.
type label int

const (
	noLabel label = iota // under which all jobs have the same name
	byUser
	byGroup
	byAccount
	byQueue
	byPartition
	byQOS
	labels
)

// history is the recorded schedule, and the rules that are known so far.
type history struct {
	table  *job.Table
	site   *site.Site
	origin time.Time // of the log's clock; zero if it has no calendar

	jobs              []record // by start
	byEnd, byReady    []*record
	busy              *steps   // the processors that run a job, or are known to be out
	latency, response job.Time // of the scheduler to an end, and to a submit

	hasUsers, hasGPUs bool

	lastCells      *cells
	lastCellLabels [2]label
}

// newHistory takes the jobs with a recorded wait that fit the machine, and started before the
// given time unless that is 0.
func newHistory(w *replay.Workload, before job.Time) (*history, error) {
	h := &history{table: w.Table(), site: &site.Site{Procs: w.Procs()}}
	if origin, dated := h.table.Date(0); dated {
		h.origin = origin
	}
	hasWaits := false
	var starts []timed[int]
	for i := range w.Len() {
		j := w.Job(i)
		if j.Source.Wait == job.Unknown {
			continue
		}
		hasWaits = true
		if j.Procs <= w.Procs() && j.Source.Start() < cmp.Or(before, never) {
			starts = append(starts, timed[int]{at: j.Source.Start(), item: i})
		}
	}
	if !hasWaits {
		return nil, ErrNoWaits
	}

	h.jobs = make([]record, 0, len(starts))
	for _, i := range inOrder(starts) {
		h.add(i, w.Job(i))
	}
	h.byEnd = h.sortedBy(func(j *record) job.Time { return j.end })
	h.byReady = h.sortedBy(func(j *record) job.Time { return j.ready })
	h.countBusy(nil)
	h.latency, h.site.Scheduler.Cleanup = h.findLatency()
	h.response = h.findResponse()
	return h, nil
}

func (h *history) add(index int, j replay.Job) {
	source := j.Source
	details := h.table.Details(source)
	h.hasUsers = h.hasUsers || source.User != job.Unknown
	h.hasGPUs = h.hasGPUs || details.GPUs > 0
	h.jobs = append(h.jobs, record{
		index:  index,
		source: source,
		person: personOf(source),
		ready:  source.Submit + min(max(details.Eligible, details.Begin, source.MinDelay, 0), source.Wait),
		start:  source.Start(),
		end:    source.Start() + source.Run,
		length: j.Requested,
		procs:  j.Procs,
		gpus:   int(max(details.GPUs, 0)),
		names: [labels]job.Name{
			byUser:      source.User,
			byGroup:     source.Group,
			byAccount:   details.Account,
			byQueue:     source.Queue,
			byPartition: source.Partition,
			byQOS:       details.QOS,
		},
	})
}

// sortedBy puts jobs with the same instant in the order of their arrival.
func (h *history) sortedBy(instant func(*record) job.Time) []*record {
	byArrival := make([]timed[*record], h.table.Len())
	for i := range h.jobs {
		j := &h.jobs[i]
		byArrival[j.index] = timed[*record]{at: instant(j), item: j}
	}
	return inOrder(slices.DeleteFunc(byArrival, func(t timed[*record]) bool { return t.item == nil }))
}

// timed is an item with the instant to sort it by.
type timed[T any] struct {
	at   job.Time
	item T
}

func inOrder[T any](list []timed[T]) []T {
	stats.SortByKey(list, func(t timed[T]) job.Time { return t.at })
	items := make([]T, len(list))
	for i, t := range list {
		items[i] = t.item
	}
	return items
}

// countBusy adds up the running jobs and the processors that are out.
func (h *history) countBusy(out []span) {
	spans := slices.Grow(out, len(h.jobs))
	for i := range h.jobs {
		j := &h.jobs[i]
		spans = append(spans, span{from: j.start, to: j.end, amount: j.procs})
	}
	h.busy = newSteps(spans)
}

// varies reports whether the jobs have more than one name of a kind.
func (h *history) varies(kind label) bool {
	for i := range h.jobs {
		if h.jobs[i].names[kind] != h.jobs[0].names[kind] {
			return true
		}
	}
	return false
}

func (h *history) text(name job.Name) string { return h.table.Names().Text(name) }

// date is [job.Table.Date], without looking up the time zone each time.
func (h *history) date(t job.Time) (time.Time, bool) {
	return time.UnixMilli(h.origin.UnixMilli() + int64(t)).In(h.origin.Location()), !h.origin.IsZero()
}

// moment gives a date if the log has a calendar, since a person is to read it.
func (h *history) moment(t job.Time) site.Moment {
	if date, ok := h.date(t); ok {
		return site.Moment{Date: date}
	}
	return site.Moment{Clock: t}
}

// person stands for whoever submitted a job. Without a user, the jobs of one hour count as one person's.
type person int64

func personOf(j *job.Job) person {
	if j.User != job.Unknown {
		return person(j.User)
	}
	return 1<<32 + person(j.Submit/job.Hour)
}

func evidenceOf(jobs []*record) Evidence {
	e := Evidence{Jobs: len(jobs)}
	people := map[person]bool{}
	for _, j := range jobs {
		people[j.person] = true
		e.Waited += j.source.Wait.Seconds()
	}
	e.Users = len(people)
	return e
}

// waitingRoom follows the jobs that wait, as time goes on.
type waitingRoom struct {
	coming  []*record // by ready
	waiting []*record
}

// between returns the jobs that are ready by to, and start at or after from. Neither may go back.
func (w *waitingRoom) between(from, to job.Time) []*record {
	for len(w.coming) > 0 && w.coming[0].ready <= to {
		w.waiting = append(w.waiting, w.coming[0])
		w.coming = w.coming[1:]
	}
	w.waiting = slices.DeleteFunc(w.waiting, func(j *record) bool { return j.start < from })
	return w.waiting
}

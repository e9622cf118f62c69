package site

import (
	"cmp"
	"fmt"
	"slices"

	"tracekit/job"
	"tracekit/replay"
)

// Feedback closes the loop between users and the queue. A user's jobs form sessions, and a session
// starts as long after the end of the sessions before it as it did in the log. So a slow scheduler
// delays the submits themselves. Jobs without a user come as logged.
type Feedback struct {
	// SessionGap is the least time from a user's submit to the next one that opens a new session.
	SessionGap job.Time
}

func (e *engine) chooseArrivals() error {
	f := e.options.Feedback
	switch {
	case f == nil:
		e.arrivals = &loggedArrivals{workload: e.workload, due: e.now}
	case !hasUsers(e.workload):
		return fmt.Errorf("feedback follows each user's sessions, but %w", ErrNoUsers)
	default:
		reacting := newReactingUsers(e.workload, f.SessionGap)
		e.replay.Submits = reacting.submits
		e.arrivals = reacting
	}
	return nil
}

// loggedArrivals submits each job at the workload's time.
type loggedArrivals struct {
	workload *replay.Workload
	taken    int
	due      job.Time
}

func (l *loggedArrivals) next() job.Time   { return l.due }
func (*loggedArrivals) left(int, job.Time) {}

func (l *loggedArrivals) take() int {
	l.taken++
	l.due = never
	if l.taken < l.workload.Len() {
		l.due = l.workload.Job(l.taken).Submit
	}
	return l.taken - 1
}

// session is a run of one user's jobs.
type session struct {
	user       *reactingUser
	jobs       []int
	start, end job.Time // in the log: the first submit, and the last end
	unfinished int      // jobs, in the replay
	lateness   job.Time // of its end in the replay, once it has ended there
}

// reactingUser starts one user's sessions.
//
// Session B depends on the sessions that had ended by its start in the log: a prefix of byEnd. It
// depends directly on those of them that ended after the last of them began, which is a suffix of
// that prefix. B starts as late as the latest of these ends, since think times stay. Both bounds only
// rise from one session to the next, so a sliding maximum finds that lateness in constant time.
// Listing the dependencies would take the product of the sizes of two bursts.
type reactingUser struct {
	pending []*session // that have not started, in order
	byEnd   []*session // in the order of their ends in the log, from the first that is not yet in latest

	lastStart job.Time   // of the sessions that have left byEnd
	latest    []*session // of those, each that is later than all after it; so the first is the latest
}

// reactingUsers is the arrivals of [Feedback].
type reactingUsers struct {
	submits   []job.Time // by job; the workload's until its session starts
	sessionOf []*session // by job; nil without a user
	due       timer[int]
}

func newReactingUsers(w *replay.Workload, gap job.Time) *reactingUsers {
	r := &reactingUsers{submits: make([]job.Time, w.Len()), sessionOf: make([]*session, w.Len())}
	users := map[job.Name]*reactingUser{}
	for i := range w.Len() {
		j := w.Job(i)
		r.submits[i] = j.Submit
		if j.Source.User == job.Unknown {
			r.due.add(j.Submit, i, i)
			continue
		}
		if users[j.Source.User] == nil {
			users[j.Source.User] = new(reactingUser)
		}
		r.addToSession(users[j.Source.User], i, j, gap)
	}

	for _, u := range users { // in any order, since the heap breaks ties by the job
		u.byEnd = slices.Clone(u.pending)
		slices.SortStableFunc(u.byEnd, func(a, b *session) int { return cmp.Compare(a.end, b.end) })
		r.startSessions(u)
	}
	return r
}

// addToSession goes by the job's whole run in the log, which its user saw. A wait that the log lacks is 0.
func (r *reactingUsers) addToSession(u *reactingUser, index int, j replay.Job, gap job.Time) {
	var s *session
	if len(u.pending) > 0 {
		s = u.pending[len(u.pending)-1]
	}
	if s == nil || j.Submit-r.submits[s.jobs[len(s.jobs)-1]] >= gap {
		s = &session{user: u, start: j.Submit}
		u.pending = append(u.pending, s)
	}
	s.jobs = append(s.jobs, index)
	s.unfinished++
	s.end = max(s.end, j.Submit+max(j.Source.Wait, 0)+j.Source.Run)
	r.sessionOf[index] = s
}

func (r *reactingUsers) next() job.Time { return r.due.next() }
func (r *reactingUsers) take() int      { return r.due.takeNext() }

func (r *reactingUsers) left(index int, now job.Time) {
	s := r.sessionOf[index]
	if s == nil {
		return
	}
	s.unfinished--
	if s.unfinished == 0 {
		s.lateness = now - s.end
		r.startSessions(s.user)
	}
}

// startSessions sets the submits of each session of u whose dependencies have ended.
func (r *reactingUsers) startSessions(u *reactingUser) {
	for len(u.pending) > 0 {
		lateness, known := u.latenessAt(u.pending[0].start)
		if !known {
			return
		}
		for _, i := range u.pending[0].jobs {
			r.submits[i] += lateness
			r.due.add(r.submits[i], i, i)
		}
		u.pending = u.pending[1:]
	}
}

// latenessAt returns the lateness of a session with that start in the log. It is not known while
// a session that it depends on has yet to end.
func (u *reactingUser) latenessAt(start job.Time) (lateness job.Time, known bool) {
	for len(u.byEnd) > 0 && u.byEnd[0].end <= start {
		s := u.byEnd[0]
		if s.unfinished > 0 {
			return 0, false
		}
		u.byEnd = u.byEnd[1:]
		u.lastStart = max(u.lastStart, s.start)
		for len(u.latest) > 0 && u.latest[len(u.latest)-1].lateness <= s.lateness {
			u.latest = u.latest[:len(u.latest)-1]
		}
		u.latest = append(u.latest, s)
	}
	if len(u.latest) == 0 {
		return 0, true
	}
	for u.latest[0].end <= u.lastStart {
		u.latest = u.latest[1:]
	}
	return u.latest[0].lateness, true
}

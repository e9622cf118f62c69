package site

import (
	"errors"
	"regexp"
	"slices"

	"tracekit/job"
)

// limit is a Limit on the log's clock, with what is in use under it.
type limit struct {
	Limit
	from, to job.Time
	// isDependency marks the throttle of an array, and the rule that jobs of one name run singly.
	isDependency bool
	inUse        map[subject]*float64
}

// subject is whom a limit counts separately, such as a user and an account.
type subject [2]job.Name

// quota is a task's part in one limit.
type quota struct {
	limit  *limit
	inUse  *float64 // by the running jobs of its subject
	amount float64
	binds  bool
}

var errNoDates = errors.New("the site has dates, but the log has none; give its times in seconds on the log's clock")

func newLimits(s *Site, t *job.Table) ([]*limit, error) {
	limits := make([]*limit, len(s.Limits))
	for i, described := range s.Limits {
		from, fromOK := described.From.On(t)
		to, toOK := described.To.On(t)
		if !fromOK || !toOK {
			return nil, errNoDates
		}
		if described.To == (Moment{}) {
			to = never
		}
		if described.ForProcs > 0 {
			described.Max = described.Max * float64(s.TotalProcs()) / float64(described.ForProcs)
		}
		limits[i] = &limit{Limit: described, from: from, to: to, inUse: map[subject]*float64{}}
	}
	return limits, nil
}

// limitEdges returns, in order, the instants at which a limit begins or ends to hold.
func limitEdges(limits []*limit) []job.Time {
	var edges []job.Time
	for _, l := range limits {
		if l.from > 0 {
			edges = append(edges, l.from)
		}
		if l.to < never {
			edges = append(edges, l.to)
		}
	}
	slices.Sort(edges)
	return edges
}

func newThrottle(tasks int32) *limit {
	described := Limit{Resource: Jobs, Max: float64(tasks)}
	return &limit{Limit: described, to: never, isDependency: true, inUse: map[subject]*float64{}}
}

func (l *limit) holdsAt(now job.Time) bool { return l.from <= now && now < l.to }

func (l *limit) subjectOf(o *owner) subject {
	switch l.Per {
	case PerUser:
		return subject{o.user}
	case PerGroup:
		return subject{o.group}
	case PerAccount:
		return subject{o.account}
	case PerAssociation:
		return subject{o.user, o.account}
	}
	return subject{}
}

func (l *limit) quotaOf(who subject, amount float64) quota {
	if l.inUse[who] == nil {
		l.inUse[who] = new(float64)
	}
	return quota{limit: l, inUse: l.inUse[who], amount: amount, binds: true}
}

func (t *task) amountOf(r Resource) float64 {
	switch r {
	case Jobs:
		return 1
	case Time:
		return t.length.Seconds()
	}
	return t.size.of(r)
}

// addQuotas finds the limits that t counts towards. It reports false if one of them could never
// let it start. Jobs of an unknown user, group or account are not taken for those of one.
func (e *engine) addQuotas(t *task, r *request) bool {
	for _, l := range t.limits {
		who := l.subjectOf(t.owner)
		amount := t.amountOf(l.Resource)
		if amount == 0 || l.to <= t.submit || who[0] == job.Unknown || !l.Jobs.takesSize(t) {
			continue
		}
		q := l.quotaOf(who, amount)
		q.binds = !t.overrides(l)
		refuses := q.binds && amount > l.Max && (l.Strict || l.Per == PerJob)
		if refuses && l.holdsAt(t.submit) && (l.to == never || l.Per == PerJob) {
			return false
		}
		if l.Per != PerJob {
			t.quotas = append(t.quotas, q)
		}
	}
	e.addThrottles(t, r)
	return true
}

// overrides reports whether another limit of the same kind, at a lower level, covers t.
func (t *task) overrides(l *limit) bool {
	return l.Kind != "" && slices.ContainsFunc(t.limits, func(other *limit) bool {
		return other.Kind == l.Kind && other.Level < l.Level && other.Jobs.takesSize(t)
	})
}

// array is the tasks of one job array.
type array struct {
	number   int
	throttle *limit // nil if all may run at once
}

func (e *engine) addThrottles(t *task, r *request) {
	if name, isTask := arrayName(e.names, r.Source.ID); isTask {
		a, known := e.arrays[name]
		if !known {
			a.number = len(e.arrays) + 1
		}
		if a.throttle == nil && r.details.ArrayLimit > 0 {
			a.throttle = newThrottle(r.details.ArrayLimit)
		}
		e.arrays[name] = a
		t.array = a.number
		if a.throttle != nil {
			t.quotas = append(t.quotas, a.throttle.quotaOf(subject{}, 1))
		}
	}
	if e.dependencies.singletons[t.index] {
		t.quotas = append(t.quotas, e.singleton.quotaOf(subject{r.Source.User, r.Source.Executable}, 1))
	}
}

// taskID matches 94_3 as Slurm writes it, 94[3] as PBS and LSF do, and Grid Engine's 94.3.
var taskID = regexp.MustCompile(`^(\d+)(?:[_\[]|\.\d+$)`)

// arrayName returns 94 for the ID of a task of that array.
func arrayName(names *job.Names, id job.Name) (string, bool) {
	if id >= job.Unknown {
		return "", false
	}
	match := taskID.FindStringSubmatch(names.Text(id))
	if match == nil {
		return "", false
	}
	return match[1], true
}

// limitReached returns the first limit that keeps t from starting now, or nil.
func (t *task) limitReached(now job.Time) *limit {
	for i := range t.quotas {
		q := &t.quotas[i]
		over := *q.inUse+q.amount > q.limit.Max
		if over && q.binds && q.limit.holdsAt(now) && (*q.inUse > 0 || q.limit.Strict || q.limit.Max == 0) {
			return q.limit
		}
	}
	return nil
}

// useQuotas counts t towards its limits, or with a sign of −1 no longer.
func (t *task) useQuotas(sign float64) {
	const roundingError = 1e-6 // of sums of times with fractions
	for _, q := range t.quotas {
		*q.inUse += sign * q.amount
		if *q.inUse < roundingError {
			*q.inUse = 0
		}
	}
}

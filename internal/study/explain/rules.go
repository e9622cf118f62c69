package explain

import (
	"reflect"
	"slices"
	"strings"

	"tracekit/internal/study/sites"
	"tracekit/job"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// Rules are those of a site, on the log's clock. Only inferred rules have evidence.
type Rules struct {
	Outages  []Outage // by start
	Limits   []Limit  // first those at which the selected jobs waited longest
	Capacity []infer.Capacity

	Timetables []infer.Timetable
	// ClosedTimes counts the outages of a given site that stop jobs by their requested time. That is
	// how a site file holds a timetable.
	ClosedTimes int

	// Chained and Held count the jobs that wait for another job's end, and for a time copied from the log.
	Chained, Held int
}

// Outage is a time in which the machine, or a part of it, started no job.
type Outage struct {
	infer.Outage
	Name    string
	Partial bool // whether only some nodes were out, or only some jobs were stopped
}

// Limit is a limit, and what it did to the jobs.
type Limit struct {
	infer.Limit
	Start, End job.Time // job.Unknown where its period is open
	Covered    int      // the jobs of the machine that it applies to
	Waits      LimitWaits
}

// LimitWaits is the waiting of the selected jobs at one limit.
type LimitWaits struct {
	Jobs    int
	Seconds float64

	lastJob int
}

// add relies on the spells of one job coming together.
func (l *LimitWaits) add(s site.Spell) {
	if l.Jobs == 0 || s.Job != l.lastJob {
		l.Jobs++
	}
	l.lastJob = s.Job
	l.Seconds += (s.End - s.Start).Seconds()
}

// newRules takes, for each limit of the site, the jobs that it covers and their waiting.
func newRules(settled *sites.Settled, t *job.Table, covered []int, waits []LimitWaits) Rules {
	var r Rules
	inferred := settled.Inferred
	if inferred == nil {
		r.addGivenOutages(settled.Site, t)
	} else {
		r.addInferred(inferred)
	}

	for i, described := range settled.Site.Limits {
		l := Limit{
			Limit:   infer.Limit{Limit: described},
			Start:   onClock(described.From, t),
			End:     onClock(described.To, t),
			Covered: covered[i],
			Waits:   waits[i],
		}
		if described.ForProcs > 0 { // it stands for a size
			if inferred == nil {
				r.Capacity = append(r.Capacity, capacityOf(l, t))
			}
			continue
		}
		if inferred != nil {
			same := func(found infer.Limit) bool { return reflect.DeepEqual(found.Limit, described) }
			found := slices.IndexFunc(inferred.Limits, same)
			if found < 0 { // it stands for the exceptions to another limit
				continue
			}
			l.Limit = inferred.Limits[found]
		}
		r.Limits = append(r.Limits, l)
	}
	largestFirst(r.Limits, func(l Limit) float64 { return l.Waits.Seconds })
	return r
}

// capacityOf takes a limit that stands for a size. An open period ends where the log does.
func capacityOf(l Limit, t *job.Table) infer.Capacity {
	first, last := t.Span()
	c := infer.Capacity{Partition: strings.Join(l.Jobs.Partitions, ", "), Start: max(l.Start, first), End: l.End}
	if c.End == job.Unknown {
		c.End = max(last, c.Start)
	}
	if l.Resource == site.GPUs {
		c.GPUs = int(l.Max)
	} else {
		c.Procs = int(l.Max)
	}
	return c
}

func onClock(m site.Moment, t *job.Table) job.Time {
	if m == (site.Moment{}) {
		return job.Unknown
	}
	at, _ := m.On(t)
	return max(at, 0)
}

func (r *Rules) addInferred(inferred *infer.Result) {
	for _, o := range inferred.Outages {
		r.Outages = append(r.Outages, Outage{Outage: o})
	}
	r.Capacity = slices.Clone(inferred.Capacity)
	r.Timetables = inferred.Timetables
	for _, hold := range inferred.Holds {
		if hold.Chained {
			r.Chained++
		} else {
			r.Held++
		}
	}
}

func (r *Rules) addGivenOutages(s *site.Site, t *job.Table) {
	for _, o := range s.Outages {
		start, _ := o.Start.On(t)
		end, _ := o.End.On(t)
		switch {
		case o.Procs > 0 && o.Procs < s.TotalProcs():
			r.Capacity = append(r.Capacity, infer.Capacity{Start: start, End: end, Procs: s.TotalProcs() - o.Procs})
		case o.Jobs != nil && o.Jobs.MinTime+o.Jobs.MaxTime > 0:
			r.ClosedTimes++
		default:
			r.Outages = append(r.Outages, Outage{
				Outage:  infer.Outage{Start: start, End: end, Drain: o.Drain},
				Name:    o.Name,
				Partial: o.Jobs != nil || len(o.Nodes) > 0,
			})
		}
	}
	largestFirst(r.Outages, func(o Outage) float64 { return -float64(o.Start) })
}

// keepWithin drops the rules that hold only before from, or only after to.
func (r *Rules) keepWithin(from, to job.Time) {
	outside := func(start, end job.Time) bool { return start > to || end != job.Unknown && end <= from }
	r.Outages = slices.DeleteFunc(r.Outages, func(o Outage) bool { return outside(o.Start, o.End) })
	r.Limits = slices.DeleteFunc(r.Limits, func(l Limit) bool { return outside(l.Start, l.End) })
	r.Capacity = slices.DeleteFunc(r.Capacity, func(c infer.Capacity) bool { return outside(c.Start, c.End) })
}

// MaxPerUser returns the limit on each user's use of a resource. Of several, it takes the one that
// covers the most jobs.
func (r Rules) MaxPerUser(resource site.Resource) (most float64, found bool) {
	covered := 0
	for _, l := range r.Limits {
		perUser := l.Per == site.PerUser || l.Per == site.PerAssociation
		if perUser && l.Resource == resource && l.Covered > covered {
			most = l.Max
			covered = l.Covered
		}
	}
	return most, covered > 0
}

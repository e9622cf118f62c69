package explainview

import (
	"cmp"
	"math"

	"tracekit/internal/study/explain"
	"tracekit/internal/view"
	"tracekit/job"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

type rulesJSON struct {
	Site     view.Optional `json:"site"`
	Inferred bool          `json:"inferred"`
	Procs    view.Number   `json:"procs"`

	MaxJobsPerUser  view.Number `json:"max_jobs_per_user"`
	MaxProcsPerUser view.Number `json:"max_procs_per_user"`
	MaxGPUsPerUser  view.Number `json:"max_gpus_per_user"`

	Limits     []limitJSON     `json:"limits"`
	Outages    []outageJSON    `json:"outages"`
	Capacity   []capacityJSON  `json:"capacity"`
	Timetables []timetableJSON `json:"timetables"`

	// These are null unless the site is inferred.
	Priority    *priorityJSON `json:"priority"`
	ChainedJobs *int          `json:"chained_jobs"`
	HeldJobs    *int          `json:"held_jobs"`
	Latency     *float64      `json:"latency"`
	Cleanup     *float64      `json:"cleanup"`
}

type evidenceJSON struct {
	Jobs   int     `json:"jobs"`
	Users  int     `json:"users"`
	Waited float64 `json:"waited"`
}

// periodJSON has null for an open end, and for the dates of a log without any.
type periodJSON struct {
	Start     view.Number   `json:"start"`
	End       view.Number   `json:"end"`
	StartDate view.Optional `json:"start_date"`
	EndDate   view.Optional `json:"end_date"`
}

type outageJSON struct {
	periodJSON
	Drain    bool          `json:"drain"`
	Partial  bool          `json:"partial"`
	Name     view.Optional `json:"name"`
	Evidence *evidenceJSON `json:"evidence"`
}

type limitJSON struct {
	Description string        `json:"description"`
	Per         site.Scope    `json:"per"`
	Resource    site.Resource `json:"resource"`
	Max         float64       `json:"max"`
	Jobs        filterJSON    `json:"jobs"`
	periodJSON
	Exceptions  []string      `json:"exceptions"`
	CoveredJobs int           `json:"covered_jobs"`
	WaitingJobs int           `json:"waiting_jobs"`
	Share       view.Number   `json:"share"`
	Reached     int           `json:"reached,omitempty"`
	Evidence    *evidenceJSON `json:"evidence"`
}

// filterJSON has the keys of the site file.
type filterJSON struct {
	Users      []string `json:"users,omitempty"`
	Groups     []string `json:"groups,omitempty"`
	Queues     []string `json:"queues,omitempty"`
	Partitions []string `json:"partitions,omitempty"`
	QOS        []string `json:"qos,omitempty"`
	Accounts   []string `json:"accounts,omitempty"`
	MinProcs   int      `json:"min_procs,omitempty"`
	MaxProcs   int      `json:"max_procs,omitempty"`
	MinTime    float64  `json:"min_time,omitempty"`
	MaxTime    float64  `json:"max_time,omitempty"`
}

type capacityJSON struct {
	periodJSON
	Partition view.Optional `json:"partition"`
	Resource  site.Resource `json:"resource"`
	Size      int           `json:"size"`
	Evidence  *evidenceJSON `json:"evidence"`
}

type timetableJSON struct {
	MinTime     float64       `json:"min_time"`
	ClosedHours [][2]int      `json:"closed_hours"` // from Monday's midnight
	Evidence    *evidenceJSON `json:"evidence"`
}

type priorityJSON struct {
	Favors       []string    `json:"favors"`
	Choices      int         `json:"choices"`
	ArrivalShare view.Number `json:"arrival_share"`
	ScoreShare   view.Number `json:"score_share"`
}

var null = view.Number(math.NaN())

func (v Answer) rulesJSON() rulesJSON {
	r := rulesJSON{
		Inferred:        v.isInferred(),
		Procs:           null,
		MaxJobsPerUser:  v.maxPerUser(site.Jobs),
		MaxProcsPerUser: v.maxPerUser(site.Procs),
		MaxGPUsPerUser:  v.maxPerUser(site.GPUs),
		Limits:          mapped(v.Rules.Limits, v.limitJSON),
		Outages:         mapped(v.Rules.Outages, v.outageJSON),
		Capacity:        mapped(v.Rules.Capacity, v.capacityJSON),
		Timetables:      mapped(v.Rules.Timetables, v.timetableJSON),
	}
	if v.Settled != nil {
		r.Site = view.Optional(v.Settled.Name)
		r.Procs = view.Number(v.Settled.Site.TotalProcs())
	}
	if v.isInferred() {
		r.Priority = v.priorityJSON()
		r.ChainedJobs = new(v.Rules.Chained)
		r.HeldJobs = new(v.Rules.Held)
		r.Latency = new(v.Settled.Inferred.Latency.Seconds())
		r.Cleanup = new(v.Settled.Site.Scheduler.Cleanup.Seconds())
	}
	return r
}

func (v Answer) maxPerUser(resource site.Resource) view.Number {
	if most, found := v.Rules.MaxPerUser(resource); found {
		return view.Number(most)
	}
	return null
}

func (v Answer) evidenceJSON(e infer.Evidence) *evidenceJSON {
	if !v.isInferred() {
		return nil
	}
	return &evidenceJSON{Jobs: e.Jobs, Users: e.Users, Waited: e.Waited}
}

func (v Answer) periodJSON(start, end job.Time) periodJSON {
	var p periodJSON
	p.Start, p.StartDate = v.momentJSON(start)
	p.End, p.EndDate = v.momentJSON(end)
	return p
}

func (v Answer) momentJSON(t job.Time) (seconds view.Number, date view.Optional) {
	if t == job.Unknown {
		return null, ""
	}
	if on, dated := v.Log.Date(t); dated {
		date = view.Optional(view.Timestamp(on))
	}
	return view.Number(t.Seconds()), date
}

func (v Answer) outageJSON(o explain.Outage) outageJSON {
	return outageJSON{
		periodJSON: v.periodJSON(o.Start, o.End),
		Drain:      o.Drain,
		Partial:    o.Partial,
		Name:       view.Optional(o.Name),
		Evidence:   v.evidenceJSON(o.Evidence),
	}
}

func (v Answer) limitJSON(l explain.Limit) limitJSON {
	return limitJSON{
		Description: v.describeLimit(l),
		Per:         cmp.Or(l.Per, "all"),
		Resource:    l.Resource,
		Max:         l.Max,
		Jobs:        newFilterJSON(l.Jobs),
		periodJSON:  v.periodJSON(l.Start, l.End),
		Exceptions:  append([]string{}, l.Exceptions...),
		CoveredJobs: l.Covered,
		WaitingJobs: l.Waits.Jobs,
		Share:       view.Number(l.Waits.Seconds / v.Waited),
		Reached:     l.Reached,
		Evidence:    v.evidenceJSON(l.Evidence),
	}
}

func newFilterJSON(f site.Filter) filterJSON {
	return filterJSON{
		Users:      f.Users,
		Groups:     f.Groups,
		Queues:     f.Queues,
		Partitions: f.Partitions,
		QOS:        f.QOS,
		Accounts:   f.Accounts,
		MinProcs:   f.MinProcs,
		MaxProcs:   f.MaxProcs,
		MinTime:    f.MinTime.Seconds(),
		MaxTime:    f.MaxTime.Seconds(),
	}
}

func (v Answer) capacityJSON(c infer.Capacity) capacityJSON {
	resource := site.Procs
	if c.GPUs > 0 {
		resource = site.GPUs
	}
	return capacityJSON{
		periodJSON: v.periodJSON(c.Start, c.End),
		Partition:  view.Optional(c.Partition),
		Resource:   resource,
		Size:       max(c.Procs, c.GPUs),
		Evidence:   v.evidenceJSON(c.Evidence),
	}
}

func (v Answer) timetableJSON(t infer.Timetable) timetableJSON {
	return timetableJSON{
		MinTime:     t.MinTime.Seconds(),
		ClosedHours: runs(t.Closed[:]),
		Evidence:    v.evidenceJSON(t.Evidence),
	}
}

// priorityJSON is nil if no priority was sought.
func (v Answer) priorityJSON() *priorityJSON {
	if !v.Settled.Inferred.HasUsers {
		return nil
	}
	p := v.Settled.Inferred.Priority
	result := priorityJSON{Favors: []string{}, Choices: p.Choices, ArrivalShare: null, ScoreShare: null}
	if p.Choices > 0 {
		result.ArrivalShare = view.Number(p.Arrival)
	}
	if score := v.Settled.Site.Score; score != nil {
		result.Favors = favored(score)
		result.ScoreShare = view.Number(p.Score)
	}
	return &result
}

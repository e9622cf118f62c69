package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tracekit/job"
	"tracekit/replay/site"
)

// Limit is an inferred limit. Its evidence is the jobs that stood at it while there was room, and
// started as soon as it let them.
type Limit struct {
	site.Limit
	Evidence Evidence
	Reached  int // users, groups or accounts that reached exactly the maximum
	// Exceptions names those that passed it. The site gives them a higher limit of the same kind.
	Exceptions []string
}

const (
	limitChangeCost = 10.0
	leastVoters     = 3 // users
	manyVotes       = 20
)

// series is the readings of one meter for one class of jobs.
type series struct {
	meter
	name     job.Name // of the class
	readings []reading
	score    float64
}

// findLimits takes the best supported limits first. The waits that those explain give no votes
// to later ones: a limit of 40 processors is not found again as one of 40 jobs.
func (h *history) findLimits() []Limit {
	if !h.hasUsers {
		return nil
	}
	weights := h.weighVotes()
	var candidates []series
	for _, m := range h.meters() {
		classes := h.read(m)
		for _, name := range slices.Sorted(maps.Keys(classes)) {
			s := series{meter: m, name: name, readings: classes[name]}
			isFound := false
			for _, c := range s.limitCeilings(weights) {
				s.score += c.score - limitChangeCost
				isFound = true
			}
			if m.class != noLabel { // a limit on all jobs shows in each class too, and is the simpler rule
				s.score -= limitChangeCost
			}
			if isFound {
				candidates = append(candidates, s)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b series) int { return cmp.Compare(b.score, a.score) })

	var limits []Limit
	for _, s := range candidates {
		for _, c := range s.limitCeilings(weights) {
			limits = append(limits, h.acceptLimit(s, c, len(limits)+1))
			for _, j := range c.voters() {
				weights[j.index] = 0
			}
		}
	}
	return limits
}

// meters lists what a limit might count, the simplest first.
func (h *history) meters() []meter {
	resources := []site.Resource{site.Jobs, site.Procs}
	if h.hasGPUs {
		resources = append(resources, site.GPUs)
	}
	var meters []meter
	for _, class := range []label{noLabel, byQueue, byPartition, byQOS} {
		if class != noLabel && !h.varies(class) {
			continue
		}
		for _, scope := range []site.Scope{site.PerUser, site.PerGroup, site.PerAccount} {
			if !h.varies(scopeLabels[scope][0]) {
				continue
			}
			for _, resource := range resources {
				meters = append(meters, meter{class: class, scope: scope, resource: resource})
			}
		}
	}
	return meters
}

// limitCeilings returns the ceilings that are sure enough to be called limits.
func (s *series) limitCeilings(weights []float64) []ceiling {
	for i := range s.readings {
		s.readings[i].weight = weights[s.readings[i].index]
	}
	return slices.DeleteFunc(findCeilings(s.readings, limitChangeCost), func(c ceiling) bool { return !c.isLimit() })
}

// standing is how one user, group or account met a ceiling.
type standing struct {
	votes, breaks int
	peak          int
	reached       bool
}

// isException is false for a few breaks among many votes, such as by jobs that the limit does not bind.
func (s standing) isException() bool { return 10*s.breaks > s.votes }

func (c *ceiling) standings() map[job.Name]standing {
	standings := map[job.Name]standing{}
	for i := range c.readings {
		r := &c.readings[i]
		if r.level < c.most && r.weight == 0 {
			continue
		}
		s := standings[r.subject]
		s.reached = s.reached || r.level == c.most
		if r.votesFor(c.most) {
			s.votes++
		}
		if r.breaks(c.most) {
			s.breaks++
			s.peak = max(s.peak, r.level)
		}
		standings[r.subject] = s
	}
	return standings
}

// isLimit tells a limit from the habit of one user, and from a maximum that nobody waited at. Several
// must have waited at it. Or, in a log too short for that, several reach it and one waits at it often.
func (c *ceiling) isLimit() bool {
	var reached, voting, votes, exceptions int
	for _, s := range c.standings() {
		if s.isException() {
			exceptions++
			continue
		}
		if s.reached {
			reached++
		}
		voting += min(s.votes, 1)
		votes += s.votes
	}
	if voting >= max(leastVoters, 2*exceptions) && reached >= 2 {
		return true
	}
	isWholeLog := c.from == 0 && c.to == never
	return isWholeLog && exceptions == 0 && reached >= leastVoters && votes >= manyVotes
}

func (h *history) limitOf(s series, c ceiling) site.Limit {
	l := site.Limit{Per: s.scope, Resource: s.resource, Max: float64(c.most)}
	l.Jobs = h.narrowed(l.Jobs, s.class, s.name)
	if c.from > 0 {
		l.From = h.moment(c.from)
	}
	if c.to < never {
		l.To = h.moment(c.to)
	}
	return l
}

// acceptLimit adds a limit to the site. Its exceptions get a limit at the highest that any reached.
func (h *history) acceptLimit(s series, c ceiling, number int) Limit {
	l := Limit{Limit: h.limitOf(s, c), Evidence: evidenceOf(c.voters())}
	higher := l.Limit
	standings := c.standings()
	for _, name := range slices.Sorted(maps.Keys(standings)) {
		switch standing := standings[name]; {
		case standing.isException():
			l.Exceptions = append(l.Exceptions, h.text(name))
			higher.Jobs = h.narrowed(higher.Jobs, scopeLabels[s.scope][0], name)
			higher.Max = max(higher.Max, float64(standing.peak))
		case standing.reached:
			l.Reached++
		}
	}
	if len(l.Exceptions) == 0 {
		h.addLimits([]site.Limit{l.Limit})
		return l
	}

	l.Kind = fmt.Sprint("limit-", number)
	l.Level = 1
	higher.Kind = l.Kind
	h.addLimits([]site.Limit{l.Limit, higher})
	return l
}

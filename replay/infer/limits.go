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
			for _, c := range s.limitCeilings(weights) {
				s.score += c.score - limitChangeCost
			}
			if s.score != 0 {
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
	if slices.ContainsFunc(h.jobs, func(j record) bool { return j.gpus > 0 }) {
		resources = append(resources, site.GPUs)
	}
	var meters []meter
	for _, class := range []label{noLabel, byQueue, byPartition, byQOS} {
		if class != noLabel && !h.varies(class) {
			continue
		}
		for _, scope := range []site.Scope{site.PerUser, site.PerGroup, site.PerAccount, site.AllJobs} {
			if scope == site.AllJobs && class == noLabel || scope != site.AllJobs && !h.varies(scopeLabels[scope][0]) {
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
	return slices.DeleteFunc(findCeilings(s.readings, limitChangeCost), func(c ceiling) bool {
		reached, peaks := c.subjects()
		if s.scope == site.AllJobs {
			return evidenceOf(c.voters()).Users < leastVoters
		}
		voting := map[job.Name]bool{}
		for _, j := range c.voters() {
			if subject := j.names[scopeLabels[s.scope][0]]; peaks[subject] == 0 {
				voting[subject] = true
			}
		}
		return len(voting) < max(leastVoters, 2*len(peaks)) || reached < 2
	})
}

// subjects counts those that reached the ceiling and never passed it, and gives the highest level
// of each that passed it.
func (c *ceiling) subjects() (reached int, peaks map[job.Name]int) {
	peaks = map[job.Name]int{}
	atCeiling := map[job.Name]bool{}
	for i := range c.readings {
		switch r := &c.readings[i]; {
		case r.breaks(c.most):
			peaks[r.subject] = max(peaks[r.subject], r.level)
		case r.level == c.most:
			atCeiling[r.subject] = true
		}
	}
	maps.DeleteFunc(atCeiling, func(subject job.Name, _ bool) bool { return peaks[subject] > 0 })
	return len(atCeiling), peaks
}

// acceptLimit adds a limit to the site, with a higher one for its exceptions.
func (h *history) acceptLimit(s series, c ceiling, number int) Limit {
	l := Limit{Evidence: evidenceOf(c.voters())}
	l.Limit = site.Limit{Jobs: h.filterOf(s.class, s.name), Per: s.scope, Resource: s.resource, Max: float64(c.most)}
	if c.from > 0 {
		l.From = h.moment(c.from)
	}
	if c.to < never {
		l.To = h.moment(c.to)
	}

	var peaks map[job.Name]int
	l.Reached, peaks = c.subjects()
	if len(peaks) == 0 || s.scope == site.AllJobs {
		h.addLimits([]site.Limit{l.Limit})
		return l
	}

	l.Kind = fmt.Sprint("limit-", number)
	exceptions := slices.Sorted(maps.Keys(peaks))
	higher := l.Limit
	higher.Jobs = h.narrowed(l.Jobs, scopeLabels[s.scope][0], exceptions...)
	higher.Max = float64(slices.Max(slices.Collect(maps.Values(peaks))))
	l.Level = 1
	for _, name := range exceptions {
		l.Exceptions = append(l.Exceptions, h.text(name))
	}
	h.addLimits([]site.Limit{l.Limit, higher})
	return l
}

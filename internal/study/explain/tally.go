package explain

import (
	"cmp"
	"slices"

	"tracekit/internal/study/breakdown"
	"tracekit/internal/study/grouping"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Fields are what the causes can be split by. A job's month is that of its submit.
var Fields = append(slices.Clone(breakdown.Fields), "month")

// Tally sums up the waits of some jobs. Its shares are NaN if none of them waited.
type Tally struct {
	Jobs   int
	Waited float64 // in seconds
	parts  []part
}

// part is the waiting that has one cause and one resource.
type part struct {
	cause    site.Cause
	resource site.Resource
	seconds  float64
}

// Group is the jobs of one user, one month or the like.
type Group struct {
	Name string
	Tally
}

// ResourceShare is the share of all waiting in which one resource was lacking, or at its limit.
type ResourceShare struct {
	Resource site.Resource
	Share    float64
}

func (t *Tally) add(s site.Spell) {
	seconds := (s.End - s.Start).Seconds()
	t.Waited += seconds
	for i := range t.parts {
		if p := &t.parts[i]; p.cause == s.Cause && p.resource == s.Resource {
			p.seconds += seconds
			return
		}
	}
	t.parts = append(t.parts, part{cause: s.Cause, resource: s.Resource, seconds: seconds})
}

// MeanWait is in seconds.
func (t Tally) MeanWait() float64 { return t.Waited / float64(t.Jobs) }

// Seconds returns the waiting that has a cause.
func (t Tally) Seconds(cause site.Cause) float64 {
	var seconds float64
	for _, p := range t.parts {
		if p.cause == cause {
			seconds += p.seconds
		}
	}
	return seconds
}

// Share returns the part of all waiting that has a cause.
func (t Tally) Share(cause site.Cause) float64 { return t.Seconds(cause) / t.Waited }

// Resources splits the share of a cause, with the largest part first. Most causes have no resource.
func (t Tally) Resources(cause site.Cause) []ResourceShare {
	var shares []ResourceShare
	for _, p := range t.parts {
		if p.cause == cause && p.resource != "" {
			shares = append(shares, ResourceShare{Resource: p.resource, Share: p.seconds / t.Waited})
		}
	}
	return largestFirst(shares, func(s ResourceShare) float64 { return s.Share })
}

// Ranked returns the causes, with the largest first.
func (t Tally) Ranked() []site.Cause { return largestFirst(site.Causes(), t.Seconds) }

// countJobs counts the explained jobs, and makes a group wherever there is one. It returns the
// index of each such job's group, or nil if no groups are asked for.
func (r *Result) countJobs(w *replay.Workload, explained []bool) []int {
	for _, is := range explained {
		if is {
			r.Jobs++
		}
	}
	if r.By == "" {
		return nil
	}

	groupOf := make([]int, w.Len())
	groups := split(w, r.By)
	for g, members := range groups.Members {
		members = slices.DeleteFunc(members, func(i int) bool { return !explained[i] })
		for _, i := range members {
			groupOf[i] = len(r.Groups)
		}
		if len(members) > 0 {
			r.Groups = append(r.Groups, Group{Name: groups.Names[g], Tally: Tally{Jobs: len(members)}})
		}
	}
	return groupOf
}

func split(w *replay.Workload, by string) breakdown.Groups {
	if by != "month" {
		return breakdown.By(w, by)
	}
	var groups breakdown.Groups
	for _, month := range grouping.Split(w.Table(), by) {
		groups.Names = append(groups.Names, month.Name)
		groups.Members = append(groups.Members, month.Indexes())
	}
	return groups
}

// GroupsAreOrdered reports whether the groups follow each other, as months and sizes do.
func (r Result) GroupsAreOrdered() bool { return grouping.Ordered(r.By) || r.By == "length" }

func largestFirst[T any](list []T, size func(T) float64) []T {
	slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(size(b), size(a)) })
	return list
}

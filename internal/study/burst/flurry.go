package burst

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"tracekit/internal/stats"
	"tracekit/job"
)

// A flurry takes, within 24 hours, flurryFactor times the jobs that all users submit
// on a median day, and never fewer than leastFlurry.
const (
	flurryFactor = 2
	leastFlurry  = 100
	leastDays    = 3 // with fewer, a flurry would itself set the median
)

// Why flurries cannot be told.
var (
	ErrNoUsers = errors.New("the log records no users")
	ErrFewDays = errors.New("the log has jobs on fewer than 3 whole days")
)

// Flurry is one user's flood of jobs: all that the user submits from First to Last.
type Flurry struct {
	User        job.Name
	First, Last job.Time
	Jobs        int
}

// Flurries are those of one log.
type Flurries struct {
	// Threshold is the number of one user's jobs within 24 hours that makes a flurry.
	Threshold int
	// Unknown, if not nil, says why there can be no telling.
	Unknown error

	byUser map[job.Name][]Flurry // in order of time
}

// FindFlurries finds each 24 hours in which one user of t submits the threshold or
// more. Such periods that share a job make one flurry.
func FindFlurries(t *job.Table) Flurries {
	first, last := t.Span()
	perUser := map[job.Name]int{}
	perDay := make([]float64, (last-first)/job.Day+1)
	for _, j := range t.All() {
		perUser[j.User]++
		perDay[(j.Submit-first)/job.Day]++
	}
	delete(perUser, job.Unknown)
	// Days without a job say that the machine was down or the log cut, not what is usual.
	perDay = slices.DeleteFunc(perDay[:len(perDay)-1], func(jobs float64) bool { return jobs == 0 })
	switch {
	case len(perUser) == 0:
		return Flurries{Unknown: ErrNoUsers}
	case len(perDay) < leastDays:
		return Flurries{Unknown: ErrFewDays}
	}
	f := Flurries{
		Threshold: max(leastFlurry, int(math.Ceil(flurryFactor*stats.Summarize(perDay).Median))),
		byUser:    map[job.Name][]Flurry{},
	}
	submits := map[job.Name][]job.Time{}
	for user, jobs := range perUser {
		if jobs >= f.Threshold {
			submits[user] = make([]job.Time, 0, jobs)
		}
	}
	for _, j := range t.All() {
		if times, heavy := submits[j.User]; heavy {
			submits[j.User] = append(times, j.Submit)
		}
	}
	for user, times := range submits {
		slices.Sort(times)
		f.byUser[user] = floods(user, times, f.Threshold)
	}
	return f
}

func floods(user job.Name, times []job.Time, threshold int) []Flurry {
	var list []Flurry
	for from, to := 0, threshold-1; to < len(times); from, to = from+1, to+1 {
		switch n := len(list); {
		case times[to]-times[from] >= job.Day:
		case n > 0 && times[from] <= list[n-1].Last:
			list[n-1].Last = times[to]
		default:
			list = append(list, Flurry{User: user, First: times[from], Last: times[to]})
		}
	}
	return list
}

// of returns the flurry that j is part of, or nil.
func (f Flurries) of(j *job.Job) *Flurry {
	list := f.byUser[j.User]
	i, _ := slices.BinarySearchFunc(
		list,
		j.Submit,
		func(flurry Flurry, t job.Time) int { return cmp.Compare(flurry.Last, t) },
	)
	if i == len(list) || j.Submit < list[i].First {
		return nil
	}
	return &list[i]
}

// Has reports whether j is part of a flurry.
func (f Flurries) Has(j *job.Job) bool { return f.of(j) != nil }

// Among returns the flurries as far as t, a selection from their log, has jobs of
// them: the largest first. It also returns the number of those jobs.
func (f Flurries) Among(t *job.Table) (list []Flurry, jobs int) {
	places := map[*Flurry]int{}
	for _, j := range t.All() {
		whole := f.of(j)
		if whole == nil {
			continue
		}
		i, seen := places[whole]
		if !seen {
			i = len(list)
			places[whole] = len(list)
			list = append(list, Flurry{User: j.User, First: j.Submit, Last: j.Submit, Jobs: 0})
		}
		list[i] = Flurry{
			User:  j.User,
			First: min(list[i].First, j.Submit),
			Last:  max(list[i].Last, j.Submit),
			Jobs:  list[i].Jobs + 1,
		}
		jobs++
	}
	slices.SortStableFunc(
		list,
		func(a, b Flurry) int { return cmp.Or(cmp.Compare(b.Jobs, a.Jobs), cmp.Compare(a.First, b.First)) },
	)
	return list, jobs
}

// Without returns the jobs of t that are in no flurry. The others count among its problems.
func (f Flurries) Without(t *job.Table) *job.Table {
	problems := slices.Clone(t.Problems)
	kept := t.Filter(func(j *job.Job) bool {
		in := f.Has(j)
		if in {
			problems.Add(job.Flurry, int(j.Line))
		}
		return !in
	})
	kept.Problems = problems
	return kept
}

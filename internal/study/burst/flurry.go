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

// Why flurries cannot be found.
var (
	ErrNoUsers = errors.New("the log records no users")
	ErrFewDays = errors.New("the log has jobs on fewer than 3 whole days")
)

// Flurry is a very large number of jobs from one user: all that the user submits from First to Last.
type Flurry struct {
	User        job.Name
	First, Last job.Time
	Jobs        int
}

// Flurries are those of one log.
type Flurries struct {
	// Threshold is the number of one user's jobs within 24 hours that makes a flurry.
	Threshold int
	// Unknown, if not nil, says why flurries cannot be found.
	Unknown error

	byUser map[job.Name][]Flurry // in order of time
}

// FindFlurries finds each 24 hours in which one user of t submits the threshold or
// more. Such periods that share a job make one flurry.
func FindFlurries(t *job.Table) Flurries {
	perUser := map[job.Name]int{}
	for _, j := range t.All() {
		perUser[j.User]++
	}
	delete(perUser, job.Unknown)
	if len(perUser) == 0 {
		return Flurries{Unknown: ErrNoUsers}
	}
	perDay := jobsPerDay(t)
	if len(perDay) < leastDays {
		return Flurries{Unknown: ErrFewDays}
	}
	threshold := max(leastFlurry, int(math.Ceil(flurryFactor*stats.Summarize(perDay).Median)))

	submits := map[job.Name][]job.Time{} // of the users with enough jobs for a flurry
	for user, jobs := range perUser {
		if jobs >= threshold {
			submits[user] = make([]job.Time, 0, jobs)
		}
	}
	for _, j := range t.All() {
		if times, ok := submits[j.User]; ok {
			submits[j.User] = append(times, j.Submit)
		}
	}

	f := Flurries{Threshold: threshold, byUser: map[job.Name][]Flurry{}}
	for user, times := range submits {
		slices.Sort(times)
		f.byUser[user] = flurriesOfUser(user, times, threshold)
	}
	return f
}

// jobsPerDay counts the jobs in each whole 24 hours from the first submit. It leaves out days
// without a job, which show that the machine was down or the log cut, not what is usual.
func jobsPerDay(t *job.Table) []float64 {
	first, last := t.Span()
	counts := make([]float64, (last-first)/job.Day+1)
	for _, j := range t.All() {
		counts[(j.Submit-first)/job.Day]++
	}
	wholeDays := counts[:len(counts)-1]
	return slices.DeleteFunc(wholeDays, func(jobs float64) bool { return jobs == 0 })
}

// flurriesOfUser slides a window of threshold jobs over one user's sorted submits.
func flurriesOfUser(user job.Name, times []job.Time, threshold int) []Flurry {
	var list []Flurry
	for i := 0; i+threshold <= len(times); i++ {
		first := times[i]
		last := times[i+threshold-1]
		if last-first >= job.Day {
			continue
		}
		if n := len(list); n > 0 && first <= list[n-1].Last {
			list[n-1].Last = last
		} else {
			list = append(list, Flurry{User: user, First: first, Last: last})
		}
	}
	return list
}

// of returns the flurry that j is part of, or nil.
func (f Flurries) of(j *job.Job) *Flurry {
	list := f.byUser[j.User]
	compareEnd := func(flurry Flurry, t job.Time) int { return cmp.Compare(flurry.Last, t) }
	i, _ := slices.BinarySearchFunc(list, j.Submit, compareEnd)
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
			places[whole] = i
			list = append(list, Flurry{User: j.User, First: j.Submit, Last: j.Submit})
		}
		selected := &list[i]
		selected.First = min(selected.First, j.Submit)
		selected.Last = max(selected.Last, j.Submit)
		selected.Jobs++
		jobs++
	}
	slices.SortStableFunc(list, func(a, b Flurry) int {
		return cmp.Or(cmp.Compare(b.Jobs, a.Jobs), cmp.Compare(a.First, b.First))
	})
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

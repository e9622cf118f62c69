package infer

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"tracekit/job"
)

// A ceiling is an amount that is reached and not passed, and at which jobs wait. Limits and the
// machine's capacity are both found as ceilings.
//
// Each start is a piece of evidence. Say a user runs 3 jobs, and a fourth waits though there is
// room. One of the three ends, and the fourth starts at once. That start votes for a ceiling of
// 3 jobs, and breaks those of 1 and 2.

// ceiling holds for the starts of some readings, and in the period around them.
type ceiling struct {
	most     int
	from, to job.Time // 0 and never at the ends of the log
	readings []reading
	score    float64
}

// Scores are in units of one user who waited once at the ceiling on one day.
const (
	breakCost   = 2.0 // of a user who passes the ceiling once on one day
	ceilingCost = 3.0 // of having a ceiling at all
	mostLevels  = 64  // that are tried
)

// findCeilings returns the ceiling of each period that has one. Among all ways to give each day a
// ceiling or none, it takes that with the best score, less a cost for each change (Viterbi's method).
func findCeilings(readings []reading, changeCost float64) []ceiling {
	levels := candidateLevels(readings)
	if len(levels) == 0 {
		return nil
	}
	days := splitDays(readings)
	scores := make([][]float64, len(days))
	s := scorer{levels: levels, places: map[person]int{}}
	for i, day := range days {
		scores[i] = s.scoreDay(day)
	}

	var ceilings []ceiling
	path := bestPath(scores, changeCost)
	first := 0 // reading of the day
	for i, state := range path {
		next := first + len(days[i])
		if state < len(levels) {
			if i == 0 || path[i-1] != state {
				ceilings = append(ceilings, ceiling{most: levels[state], readings: readings[first:first]})
				if i > 0 {
					ceilings[len(ceilings)-1].from = readings[first].start
				}
			}
			c := &ceilings[len(ceilings)-1]
			c.readings = c.readings[:len(c.readings)+len(days[i])]
			c.score += scores[i][state]
			c.to = never
			if next < len(readings) {
				c.to = readings[next].start
			}
		}
		first = next
	}
	return ceilings
}

// candidateLevels returns, in order, the levels at which users voted on the most days.
func candidateLevels(readings []reading) []int {
	type vote struct {
		level  int
		person person
		day    job.Time
	}
	seen := map[vote]bool{}
	votes := map[int]int{}
	for i := range readings {
		r := &readings[i]
		if !r.votesFor(r.level) {
			continue
		}
		if v := (vote{level: r.level, person: r.person, day: r.start / job.Day}); !seen[v] {
			seen[v] = true
			votes[r.level]++
		}
	}

	levels := slices.Sorted(maps.Keys(votes))
	if len(levels) <= mostLevels {
		return levels
	}
	// Half are spread over the whole range, for a ceiling that is never met exactly.
	var spread []int
	for i := range mostLevels / 2 {
		spread = append(spread, levels[(i+1)*len(levels)/(mostLevels/2)-1])
	}
	slices.SortStableFunc(levels, func(a, b int) int { return votes[b] - votes[a] })
	return slices.Compact(slices.Sorted(slices.Values(append(spread, levels[:mostLevels/2]...))))
}

func splitDays(readings []reading) [][]reading {
	var days [][]reading
	first := 0
	for i := range readings {
		if i+1 == len(readings) || readings[i+1].start/job.Day != readings[first].start/job.Day {
			days = append(days, readings[first:i+1])
			first = i + 1
		}
	}
	return days
}

// scorer scores some levels, a day at a time.
type scorer struct {
	levels  []int
	tallies []tally // of the day
	places  map[person]int
}

// tally is one user's votes and breaks on one day, as differences from the level below.
type tally struct {
	person        person
	votes, breaks [mostLevels + 1]float64
}

// scoreDay returns the score of each level, and last 0 for no ceiling. A user's votes and breaks
// count by their logarithm, so that one user with thousands of jobs neither makes nor ends a limit.
func (s *scorer) scoreDay(day []reading) []float64 {
	s.tallies = s.tallies[:0]
	clear(s.places)
	var t *tally
	for i := range day {
		r := &day[i]
		kept := 0 // the lowest level that it does not break
		if !r.isAlone {
			kept, _ = slices.BinarySearch(s.levels, r.level)
		}
		if kept == 0 && r.weight == 0 {
			continue
		}
		if t == nil || t.person != r.person { // a user's jobs mostly start in a row
			t = s.tallyOf(r.person)
		}
		t.breaks[0]++
		t.breaks[kept]--
		if r.weight == 0 {
			continue
		}
		if end, _ := slices.BinarySearch(s.levels, r.refused); end > kept {
			t.votes[kept] += r.weight
			t.votes[end] -= r.weight
		}
	}

	scores := make([]float64, len(s.levels)+1)
	for i := range s.tallies {
		t := &s.tallies[i]
		var votes, breaks, score float64
		for k := range s.levels {
			if t.votes[k] != 0 || t.breaks[k] != 0 {
				votes += t.votes[k]
				breaks += t.breaks[k]
				score = math.Log2(1+votes) - breakCost*math.Log2(1+breaks)
			}
			scores[k] += score
		}
	}
	return scores
}

func (s *scorer) tallyOf(p person) *tally {
	place, known := s.places[p]
	if !known {
		place = len(s.tallies)
		s.places[p] = place
		s.tallies = append(s.tallies, tally{person: p})
	}
	return &s.tallies[place]
}

// bestPath returns a state for each day. The last state, that of no ceiling, costs nothing to begin in.
func bestPath(scores [][]float64, changeCost float64) []int {
	states := len(scores[0])
	totals := slices.Repeat([]float64{-ceilingCost}, states)
	totals[states-1] = 0
	cameFrom := make([][]int, len(scores))
	for day := range scores {
		best := slices.Index(totals, slices.Max(totals))
		changed := totals[best] - changeCost
		cameFrom[day] = make([]int, states)
		for state := range totals {
			cameFrom[day][state] = state
			if changed > totals[state] {
				cameFrom[day][state] = best
				totals[state] = changed
			}
			totals[state] += scores[day][state]
		}
	}

	path := make([]int, len(scores))
	state := slices.Index(totals, slices.Max(totals))
	for day := len(scores) - 1; day >= 0; day-- {
		path[day] = state
		state = cameFrom[day][state]
	}
	return path
}

func (c *ceiling) voters() []*record {
	var voters []*record
	for i := range c.readings {
		if r := &c.readings[i]; r.votesFor(c.most) {
			voters = append(voters, r.record)
		}
	}
	return voters
}

// peak returns the highest level that was reached.
func peak(readings []reading) int {
	return slices.MaxFunc(readings, func(a, b reading) int { return cmp.Compare(a.level, b.level) }).level
}

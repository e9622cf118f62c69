package breakdown

import "tracekit/replay"

// Tally is the measures of some jobs, with the reasons for their denials.
type Tally struct {
	replay.Measures
	Denials [replay.UnmetDependency + 1]int // the number of jobs, indexed by replay.Denial
}

// Measure sums up a whole schedule.
func Measure(s *replay.Schedule, trim replay.Trim) Tally {
	t := Tally{Measures: s.Measure(trim)}
	first, end := trim.Range(len(s.Results))
	for _, result := range s.Results[first:end] {
		t.Denials[result.Denial]++
	}
	return t
}

// Measure sums up each group.
func (g Groups) Measure(s *replay.Schedule, trim replay.Trim) []Tally {
	if len(g.Members) == 0 {
		return nil
	}
	first, end := trim.Range(len(s.Results))
	tallies := make([]Tally, len(g.Members))
	for k, m := range s.MeasureGroups(trim, g.Members) {
		tallies[k].Measures = m
		for _, i := range g.Members[k] {
			if i >= first && i < end {
				tallies[k].Denials[s.Results[i].Denial]++
			}
		}
	}
	return tallies
}

// Change says how the mean waits of groups differ between two schedules.
type Change struct {
	Shorter, Longer int     // the groups that wait less, and more
	LongerJobs      float64 // the share of the jobs that belong to the latter
	// Worst is the group whose mean wait rises most, and WorstRise says by how many seconds.
	Worst     int
	WorstRise float64
}

// Compare takes the tallies of the same groups. A group of which no job runs on one side
// has no mean wait there, and counts as neither shorter nor longer.
func Compare(before, after []Tally) Change {
	var c Change
	var allJobs, longerJobs int
	for g, t := range after {
		jobs := t.Jobs + t.Denied
		allJobs += jobs

		rise := t.Wait.Mean - before[g].Wait.Mean
		if rise < 0 {
			c.Shorter++
		}
		if rise > 0 {
			c.Longer++
			longerJobs += jobs
		}
		if rise > c.WorstRise {
			c.Worst = g
			c.WorstRise = rise
		}
	}
	c.LongerJobs = float64(longerJobs) / float64(allJobs)
	return c
}

// MeanWaits returns only the mean wait of each group, in seconds, and the number of its jobs that run.
// That takes far less time than Measure. The mean is NaN for a group of which no job runs.
func (g Groups) MeanWaits(s *replay.Schedule, trim replay.Trim) (means []float64, jobs []int) {
	first, end := trim.Range(len(s.Results))
	means = make([]float64, len(g.Members))
	jobs = make([]int, len(g.Members))
	for k, members := range g.Members {
		var sum float64
		for _, i := range members {
			if i >= first && i < end && s.Results[i].Ran() {
				sum += s.Results[i].Wait.Seconds()
				jobs[k]++
			}
		}
		means[k] = sum / float64(jobs[k])
	}
	return means, jobs
}

// Mean averages the tallies of several replays of the same jobs. The counts are those of the first.
func Mean(tallies []Tally) Tally {
	averaged := func(t *Tally) []*float64 {
		values := []*float64{&t.MeanRun, &t.Utilization, &t.Throughput, &t.MeanLateness, &t.Prediction.TooShort}
		for _, e := range []*replay.EstimateError{&t.Prediction.Estimates, &t.Prediction.Requests} {
			values = append(values, &e.Mean, &e.Accuracy)
		}
		for _, s := range []*replay.Spread{&t.Wait, &t.ExpansionFactor, &t.BoundedSlowdown} {
			values = append(values, &s.Mean, &s.Median, &s.P95, &s.Max)
		}
		return values
	}

	mean := tallies[0]
	sums := averaged(&mean)
	for _, t := range tallies[1:] {
		for i, value := range averaged(&t) {
			*sums[i] += *value
		}
	}
	for _, sum := range sums {
		*sum /= float64(len(tallies))
	}
	return mean
}

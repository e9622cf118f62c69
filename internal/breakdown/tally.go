package breakdown

import "tracekit/replay"

// Tally is the measures of some jobs, with the reasons for their denials.
type Tally struct {
	replay.Measures
	Denials [replay.TooLate + 1]int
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

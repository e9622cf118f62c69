// Package agreement measures how near the waits of a replay come to those that the log records.
package agreement

import (
	"math"

	"tracekit/job"
	"tracekit/replay"
)

// Agreement compares the jobs that have a recorded wait, and that run in the replay. A figure
// that they do not define is NaN.
type Agreement struct {
	Waits

	// RankCorrelation is Spearman's, over RankedJobs. Those are all jobs, or an evenly spaced
	// sample of at most MaxRanked.
	RankCorrelation float64
	RankedJobs      int

	// LongWaitsMatched is the share of the recorded waits over an hour that the replay matches
	// within a factor of two.
	LongWaitsMatched float64
	// CopiedShare is the share of the recorded wait that the replay has copied as holds.
	CopiedShare float64

	Months []Month // by submit; those without a job are left out
}

// Waits are the mean waits of the same jobs, in seconds.
type Waits struct {
	Jobs               int
	Replayed, Recorded float64
}

// MeanRatio returns the replayed mean wait over the recorded one. It is NaN if the latter is 0.
func (w Waits) MeanRatio() float64 { return ratio(w.Replayed, w.Recorded) }

// The bounds of an agreement that is not Poor.
const (
	lowestRatio       = 0.8
	highestRatio      = 1.25
	lowestCorrelation = 0.7
)

// Poor reports whether the replay must lack some of the rules behind the recorded waits.
func (a Agreement) Poor() bool {
	return a.MeanRatio() < lowestRatio || a.TooLong() || a.RankCorrelation < lowestCorrelation
}

// TooLong reports whether the replayed waits are clearly longer than the recorded ones.
func (a Agreement) TooLong() bool { return a.MeanRatio() > highestRatio }

// Of compares the jobs of s that trim leaves. It returns nil if none has both waits. copied is
// the seconds for which all jobs of s were kept by holds from the log; trim does not narrow that share.
//
// The result means something only if s has the log's own machine and arrivals.
func Of(s *replay.Schedule, trim replay.Trim, copied float64) *Agreement {
	t := s.Workload.Table()
	first, end := trim.Range(len(s.Results))
	months := calendar{table: t}
	sample := newSample(end - first)

	var all sums
	var untrimmed float64
	var long, matched int
	for i, j := range t.All() {
		result := &s.Results[i]
		if j.Wait == job.Unknown {
			continue
		}
		untrimmed += j.Wait.Seconds()
		if i < first || i >= end || !result.Ran() {
			continue
		}

		all.add(result.Wait, j.Wait)
		months.at(j.Submit).add(result.Wait, j.Wait)
		sample.add(result.Wait, j.Wait)
		if j.Wait > job.Hour {
			long++
			if result.Wait <= 2*j.Wait && j.Wait <= 2*result.Wait {
				matched++
			}
		}
	}
	if all.jobs == 0 {
		return nil
	}

	return &Agreement{
		Waits:            all.means(),
		RankedJobs:       len(sample.replayed),
		RankCorrelation:  sample.rankCorrelation(),
		LongWaitsMatched: ratio(float64(matched), float64(long)),
		CopiedShare:      ratio(copied, untrimmed),
		Months:           months.means(),
	}
}

// sums add up waits, in milliseconds.
type sums struct {
	jobs               int
	replayed, recorded float64
}

func (s *sums) add(replayed, recorded job.Time) {
	s.jobs++
	s.replayed += float64(replayed)
	s.recorded += float64(recorded)
}

func (s *sums) means() Waits {
	divisor := float64(s.jobs) * float64(job.Second)
	return Waits{Jobs: s.jobs, Replayed: s.replayed / divisor, Recorded: s.recorded / divisor}
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}

// Mean averages the agreements of several replays of one log. Months are matched by name, and the
// counts of jobs are those of the first replay. It returns nil if any of them is nil.
func Mean(list []*Agreement) *Agreement {
	var mean Agreement
	n := float64(len(list))
	byMonth := map[string][]Waits{}
	var overall []Waits
	for _, a := range list {
		if a == nil {
			return nil
		}
		overall = append(overall, a.Waits)
		mean.RankCorrelation += a.RankCorrelation / n
		mean.LongWaitsMatched += a.LongWaitsMatched / n
		mean.CopiedShare += a.CopiedShare / n
		for _, month := range a.Months {
			byMonth[month.Name] = append(byMonth[month.Name], month.Waits)
		}
	}

	mean.Waits = meanWaits(overall)
	mean.RankedJobs = list[0].RankedJobs
	for _, month := range list[0].Months {
		mean.Months = append(mean.Months, Month{Name: month.Name, Waits: meanWaits(byMonth[month.Name])})
	}
	return &mean
}

func meanWaits(list []Waits) Waits {
	mean := Waits{Jobs: list[0].Jobs}
	for _, w := range list {
		mean.Replayed += w.Replayed / float64(len(list))
		mean.Recorded += w.Recorded / float64(len(list))
	}
	return mean
}

package replay

import (
	"math"

	"tracekit/job"
)

// Prediction says how good the run times were that a predictor gave on arrival, beside the
// requested times of the same jobs. It is zero without a predictor.
type Prediction struct {
	Estimates, Requests EstimateError
	TooShort            float64 // the share of jobs that outlasted their estimates
}

// EstimateError compares estimates with run times.
type EstimateError struct {
	Mean     float64 // of the absolute difference, in seconds
	Accuracy float64 // the mean of the smaller over the larger; 1 is exact
}

func (e *EstimateError) add(estimate, run job.Time, weight float64) {
	smaller := min(estimate, run)
	larger := max(estimate, run)
	e.Mean += weight * (larger - smaller).Seconds()
	e.Accuracy += weight * float64(smaller) / float64(larger)
}

// throughput returns how many of the jobs end in a day of the window's period.
func (s *Schedule) throughput(w window, jobs selection) float64 {
	if w.to <= w.from {
		return math.NaN()
	}
	ended := 0
	for k := range jobs.size {
		if r := &s.Results[jobs.at(k)]; r.Ran() && r.End > w.from && r.End <= w.to {
			ended++
		}
	}
	return float64(ended) * float64(job.Day) / float64(w.to-w.from)
}

// addLatenessAndPrediction sets the lateness and the prediction, given m.Jobs.
func (s *Schedule) addLatenessAndPrediction(m *Measures, w window, jobs selection) {
	if s.Submits == nil && s.Estimates == nil {
		return
	}
	weight := 1 / float64(m.Jobs)
	for k := range jobs.size {
		i := jobs.at(k)
		if !w.includes(i) || !s.Results[i].Ran() {
			continue
		}
		j := s.Workload.Job(i)
		if s.Submits != nil {
			m.MeanLateness += weight * (s.Submits[i] - j.Submit).Seconds()
		}
		if s.Estimates == nil {
			continue
		}
		m.Prediction.Estimates.add(s.Estimates[i], j.Run, weight)
		m.Prediction.Requests.add(j.Requested, j.Run, weight)
		if s.Estimates[i] < j.Run {
			m.Prediction.TooShort += weight
		}
	}
}

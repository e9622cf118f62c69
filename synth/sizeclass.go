package synth

import (
	"math"
	"math/rand/v2"

	"tracekit/job"
)

// What a preset assumes of its jobs.
const (
	runRange         = 1000            // the longest run time over the shortest, at one size
	maxRequestFactor = 3               // the requested time over the run time
	requestStep      = 15 * job.Minute // requested times are multiples of it
	users            = 50              // who share the jobs evenly
)

// jobFacts is what the mix of a preset must match. Times are in seconds.
type jobFacts struct {
	smallestSize                int
	meanSize, meanRun, meanArea float64
}

// sizeClass is the jobs of one size.
type sizeClass struct {
	procs   int
	share   float64 // of all jobs
	meanRun float64 // in seconds
}

// sizeClasses is the mix of a preset.
type sizeClasses []sizeClass

// newSizeClasses doubles the size from class to class, up to the machine's. Shares go as a
// power of the size, whose exponent is chosen to give the mean size. Mean run times go as
// another power, chosen to give the mean area.
func newSizeClasses(facts jobFacts, machine int) sizeClasses {
	var s sizeClasses
	for procs := facts.smallestSize; procs <= machine; procs *= 2 {
		s = append(s, sizeClass{procs: procs})
	}

	shareExponent := bisect(facts.meanSize, func(exponent float64) float64 {
		return s.withShares(exponent).meanSize()
	})
	s = s.withShares(shareExponent)

	runExponent := bisect(facts.meanArea, func(exponent float64) float64 {
		return s.withRuns(exponent, facts.meanRun).Work(machine)
	})
	return s.withRuns(runExponent, facts.meanRun)
}

// bisect returns the exponent, between −4 and 4, at which a rising function gives the target.
func bisect(target float64, f func(float64) float64) float64 {
	low, high := -4.0, 4.0
	var middle float64
	for high-low > 1e-13 {
		middle = (low + high) / 2
		if f(middle) < target {
			low = middle
		} else {
			high = middle
		}
	}
	return middle
}

// withShares returns classes whose shares go as size^exponent, and add up to 1.
func (s sizeClasses) withShares(exponent float64) sizeClasses {
	classes := make(sizeClasses, len(s))
	var total float64
	for i, c := range s {
		c.share = math.Pow(float64(c.procs), exponent)
		total += c.share
		classes[i] = c
	}
	for i := range classes {
		classes[i].share *= 1 / total
	}
	return classes
}

// withRuns returns classes whose run times go as size^exponent, with the given mean over all jobs.
func (s sizeClasses) withRuns(exponent, meanRun float64) sizeClasses {
	classes := make(sizeClasses, len(s))
	var mean float64
	for i, c := range s {
		c.meanRun = math.Pow(float64(c.procs), exponent)
		mean += c.share * c.meanRun
		classes[i] = c
	}
	for i := range classes {
		classes[i].meanRun *= meanRun / mean
	}
	return classes
}

func (s sizeClasses) meanSize() float64 {
	var mean float64
	for _, c := range s {
		mean += c.share * float64(c.procs)
	}
	return mean
}

func (s sizeClasses) Work(machine int) float64 {
	var mean float64
	for _, c := range s {
		if c.procs <= machine {
			mean += c.share * float64(c.procs) * c.meanRun
		}
	}
	return mean
}

func (s sizeClasses) Draw(r *rand.Rand, j *job.Job) {
	class := s.pick(r.Float64())

	// A log-uniform value from a to a·R has the mean a·(R − 1)/ln R.
	logRange := math.Log(runRange)
	shortest := class.meanRun * logRange / (runRange - 1)
	seconds := math.Round(shortest * math.Exp(logRange*r.Float64()))
	run := job.Time(seconds) * job.Second

	factor := 1 + (maxRequestFactor-1)*r.Float64()
	requested := job.Time(float64(run) * factor)

	*j = job.New()
	j.Run = run
	j.RequestedTime = (requested + requestStep - 1) / requestStep * requestStep
	j.Procs = int32(class.procs)
	j.RequestedProcs = int32(class.procs)
	j.Status = job.Completed
	j.User = job.Name(1 + r.IntN(users))
}

// pick returns the class at the quantile u of the shares.
func (s sizeClasses) pick(u float64) sizeClass {
	for _, c := range s {
		if u < c.share {
			return c
		}
		u -= c.share
	}
	return s[len(s)-1] // the shares may add up to just below 1
}

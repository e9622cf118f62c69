package synth

import (
	"fmt"
	"math"
	"math/rand/v2"

	"tracekit/job"
)

// Preset stands in for a log that is not public. It matches the published means.
type Preset struct {
	Name  string
	Procs int // the machine's size
	Jobs  int // in the real log
	Gaps  Gaps
	Mix   Mix
	// Published and Assumed say which parts come from the paper, and which are ours.
	Published, Assumed []string
}

// Presets returns the two machines of Kleban and Clearwater (SC 2003): first
// "blue-mountain", then "blue-pacific".
func Presets() []Preset {
	// The x0 that the paper gives for Blue Pacific describes only its largest jobs.
	pacific, _ := Stretched(1, 0.61).WithMean(391)
	return []Preset{
		newPreset(Preset{Name: "blue-mountain", Procs: 5418, Jobs: 8171, Gaps: Stretched(524, 0.57)},
			"x0 = 524 s and beta = 0.57", 32, 415, 8920, 3.3e6),
		newPreset(Preset{Name: "blue-pacific", Procs: 972, Jobs: 57430, Gaps: pacific},
			"a mean gap of 391 s, and beta = 0.61 (fitted to the largest 15% of jobs)", 4, 71, 3511, 3.72e5),
	}
}

const (
	runRange  = 1000            // of the longest run to the shortest, at one size
	timeSlice = 15 * job.Minute // requests are multiples of it
	users     = 50              // who share the jobs evenly
	maxExcess = 3               // of a request over the run
)

func newPreset(p Preset, gaps string, narrowest int, meanProcs, meanRun, meanArea float64) Preset {
	var classes sizeClasses
	for procs := narrowest; procs <= p.Procs; procs *= 2 {
		classes = append(classes, sizeClass{procs: procs})
	}
	// Shares, and mean runs, go as powers of the size. The means settle the exponents.
	solve(meanProcs, func(exponent float64) float64 {
		classes.spread(
			1,
			exponent,
			func(c *sizeClass) *float64 { return &c.share },
			func(c sizeClass) float64 { return c.share },
		)
		return classes.sum(func(c sizeClass) float64 { return c.share * float64(c.procs) })
	})
	solve(meanArea, func(exponent float64) float64 {
		classes.spread(
			meanRun,
			exponent,
			func(c *sizeClass) *float64 { return &c.run },
			func(c sizeClass) float64 { return c.share * c.run },
		)
		return classes.Work(p.Procs)
	})
	p.Mix = classes
	p.Published = []string{
		fmt.Sprintf("%d processors; %s", p.Procs, gaps),
		fmt.Sprintf("per job, means of %g processors, %g s and %g processor-seconds", meanProcs, meanRun, meanArea),
	}
	p.Assumed = []string{
		fmt.Sprintf(
			"sizes are the powers of two from %d to %d; their shares and mean run times go as powers of the size",
			narrowest,
			classes[len(classes)-1].procs,
		),
		fmt.Sprintf("at each size, run times are log-uniform over a factor of %d", runRange),
		fmt.Sprintf(
			"requests are 1 to %d times the run, rounded up to %g minutes; %d equal users; all jobs are independent",
			maxExcess,
			timeSlice.Seconds()/60,
			users,
		),
	}
	return p
}

// solve calls a rising function until it gives the target, and so leaves its effects.
func solve(target float64, f func(float64) float64) {
	for lo, hi := -4.0, 4.0; hi-lo > 1e-13; {
		if mid := (lo + hi) / 2; f(mid) < target {
			lo = mid
		} else {
			hi = mid
		}
	}
}

type sizeClass struct {
	procs      int
	share, run float64 // run is the mean, in seconds
}

// sizeClasses is the mix of a preset.
type sizeClasses []sizeClass

func (s sizeClasses) sum(of func(sizeClass) float64) (sum float64) {
	for _, c := range s {
		sum += of(c)
	}
	return sum
}

// spread makes a field go as a power of the size, scaled so that term adds up to total.
func (s sizeClasses) spread(total, exponent float64, field func(*sizeClass) *float64, term func(sizeClass) float64) {
	for i := range s {
		*field(&s[i]) = math.Pow(float64(s[i].procs), exponent)
	}
	scale := total / s.sum(term)
	for i := range s {
		*field(&s[i]) *= scale
	}
}

func (s sizeClasses) Work(machine int) float64 {
	return s.sum(func(c sizeClass) float64 {
		if c.procs > machine {
			return 0
		}
		return c.share * float64(c.procs) * c.run
	})
}

func (s sizeClasses) Draw(r *rand.Rand, j *job.Job) {
	i := 0
	for u := r.Float64(); i < len(s)-1 && u >= s[i].share; i++ {
		u -= s[i].share
	}
	logRange := math.Log(runRange)
	shortest := s[i].run * logRange / (runRange - 1)
	*j = job.New()
	j.Run = job.Time(math.Round(shortest*math.Exp(logRange*r.Float64()))) * job.Second
	wished := job.Time(float64(j.Run) * (1 + (maxExcess-1)*r.Float64()))
	j.RequestedTime = (wished + timeSlice - 1) / timeSlice * timeSlice
	j.Procs = int32(s[i].procs)
	j.RequestedProcs = int32(s[i].procs)
	j.Status = job.Completed
	j.User = job.Name(1 + r.IntN(users))
}

package synth

import "fmt"

// Preset is a workload from a paper: a model, or the published means of a log that is not public.
type Preset struct {
	Name  string
	Procs int // the machine's size
	Jobs  int // in the real log
	Gaps  Gaps
	Mix   Mix
	Paper string // its authors, and where it appeared
	// Published and Assumed say which parts come from the paper, and which are ours.
	Published, Assumed []string
}

// Presets returns the two machines of Kleban and Clearwater (SC 2003): first
// "blue-mountain", then "blue-pacific".
func Presets() []Preset { return []Preset{blueMountain(), bluePacific()} }

func blueMountain() Preset {
	p := Preset{Name: "blue-mountain", Procs: 5418, Jobs: 8171, Gaps: Stretched(524, 0.57)}
	jobs := jobFacts{smallestSize: 32, meanSize: 415, meanRun: 8920, meanArea: 3.3e6}
	return p.withJobs(jobs, "x0 = 524 s and beta = 0.57")
}

func bluePacific() Preset {
	// The x0 that the paper gives for Blue Pacific describes only its largest jobs.
	gaps, _ := Stretched(1, 0.61).WithMean(391)
	p := Preset{Name: "blue-pacific", Procs: 972, Jobs: 57430, Gaps: gaps}
	jobs := jobFacts{smallestSize: 4, meanSize: 71, meanRun: 3511, meanArea: 3.72e5}
	return p.withJobs(jobs, "a mean gap of 391 s, and beta = 0.61 (fitted to the largest 15% of jobs)")
}

// withJobs gives a preset its mix, and says where each part comes from.
func (p Preset) withJobs(jobs jobFacts, publishedGaps string) Preset {
	classes := newSizeClasses(jobs, p.Procs)
	largestSize := classes[len(classes)-1].procs
	p.Mix = classes
	p.Paper = "Kleban and Clearwater (SC 2003)"
	p.Published = []string{
		fmt.Sprintf("%d processors; %s", p.Procs, publishedGaps),
		fmt.Sprintf("per job, means of %g processors, %g s and %g processor-seconds",
			jobs.meanSize, jobs.meanRun, jobs.meanArea),
	}
	p.Assumed = []string{
		fmt.Sprintf("sizes are the powers of two from %d to %d; "+
			"their shares and mean run times follow powers of the size", jobs.smallestSize, largestSize),
		fmt.Sprintf("at each size, run times are log-uniform over a factor of %d", runRange),
		fmt.Sprintf("requests are 1 to %d times the run, rounded up to %g minutes; "+
			"%d equal users; all jobs are independent", maxRequestFactor, requestStep.Seconds()/60, users),
	}
	return p
}

//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

// pair is a piece of work, with what to measure it against.
type pair struct {
	work, against string
	ours, theirs  recipe
	brief         bool // whether a rough figure will do
	wall          bool // whether to compare wall time, not CPU time
}

// recipe makes a command, and first whatever that needs.
type recipe func() (command, error)

func (w *workshop) pairs() []pair {
	blue := w.log("SDSC-BLUE")
	pairs := []pair{
		{
			work:    "fit SDSC-BLUE.swf.gz",
			against: "gzip -dc",
			ours:    w.tracekit("fit", blue),
			theirs:  w.program("gzip", "-dc", blue),
		},
		{
			work:    "fit SDSC-BLUE.swf.gz",
			against: "pandas, scipy",
			ours:    w.tracekit("fit", blue),
			theirs:  w.script("python", "fit.py", blue),
		},
		{
			work:    "fit SDSC-BLUE.swf.gz",
			against: "fitdistrplus",
			ours:    w.tracekit("fit", blue),
			theirs:  w.script("Rscript", "fit.R", blue),
		},
		{work: "fit --bootstrap 1000", against: "gzip -dc", theirs: w.program("gzip", "-dc", blue),
			ours: w.tracekit("fit", blue, "--models=stretched-exponential", "--bootstrap=1000")},
		w.replayPair("CEA-Curie", "easy"),
	}
	for _, log := range []string{"SDSC-BLUE", "CEA-Curie"} {
		for _, policy := range []string{"mfifo", "mlifo", "ju", "jd", "pu", "pd"} {
			pairs = append(pairs, w.replayPair(log, policy))
		}
	}

	squeezed := w.naive(w.cleaned("KTH-SP2", 0.7), "mfifo")
	overloaded := func(factor float64, what, flag string) pair {
		return pair{work: fmt.Sprintf("replay KTH-SP2 × %g %s", factor, what), against: "naive.c × 0.7",
			ours: w.tracekitOn(w.cleaned("KTH-SP2", factor), "replay", flag), theirs: squeezed}
	}
	sweep := []string{"sweep", "--repeats=100"}
	return slices.Concat(pairs, []pair{
		overloaded(0.7, "mfifo", "--policy=mfifo"),
		overloaded(0.4, "mfifo", "--policy=mfifo"),
		overloaded(0.4, "conservative", "--policy=conservative"),
		overloaded(0.4, "--preempt", "--preempt"),
		{work: "replay RICC mfifo", against: "naive.c × 0.7", theirs: squeezed,
			ours: w.tracekit("replay", w.log("RICC"), "--procs=8192", "--policy=mfifo")},
		{
			work:    "netcap sources, 5M packets",
			against: "capinfos -c",
			ours:    w.tracekitOn(w.capture(5e6), "netcap", "sources"),
			theirs:  w.on(w.capture(5e6), w.program("capinfos", "-c")),
		},
		{
			work:    "sweep, 2 cores (wall)",
			against: "1 core",
			wall:    true,
			ours:    w.pinned("0,1", w.tracekit(sweep...)),
			theirs:  w.pinned("0", w.tracekit(sweep...)),
		},
	}, w.featurePairs(), w.scalePairs())
}

// replayPair gives both simulators the same plain file.
func (w *workshop) replayPair(log, policy string) pair {
	return pair{work: "replay " + log + " " + policy, against: "naive.c",
		ours: w.tracekitOn(w.cleaned(log, 1), "replay", "--policy="+policy), theirs: w.naive(w.cleaned(log, 1), policy)}
}

// featurePairs measure what promises and interruption cost.
func (w *workshop) featurePairs() []pair {
	var pairs []pair
	for i, flags := range [][]string{{"--max-wait=4h"}, {"--preempt"}, {"--max-wait=4h", "--preempt"}} {
		name := []string{"--max-wait", "--preempt", "both"}[i]
		for _, policy := range []string{"mfifo", "mlifo", "mrs", "ju", "jd", "pu", "pd", "wtr", "itr"} {
			plain := []string{"replay", w.log("SDSC-BLUE"), "--policy=" + policy}
			pairs = append(pairs, pair{work: "feature " + policy + " with " + name, against: "without", brief: true,
				ours: w.tracekit(append(plain, flags...)...), theirs: w.tracekit(plain...)})
		}
	}
	return pairs
}

// scalePairs measure how time grows with the input.
func (w *workshop) scalePairs() []pair {
	var pairs []pair
	for _, args := range [][]string{{"info"}, {"fit"}, {"replay"}, {"convert"}} {
		at := func(jobs string) recipe {
			r := w.tracekitOn(w.generated(jobs), args...)
			if args[0] == "convert" {
				return w.on(func() (string, error) { return filepath.Join(w.scratch, "out.parquet"), nil }, r)
			}
			return r
		}
		pairs = append(
			pairs,
			pair{work: "scale " + args[0] + ", 10M jobs", against: "1M jobs", ours: at("1e7"), theirs: at("1e6")},
		)
	}
	for _, policy := range []string{"fcfs", "easy", "mfifo", "mrs", "jd"} {
		pairs = append(pairs, pair{
			work:    "scale array of 100,000, " + policy,
			against: "25,000",
			ours:    w.tracekitOn(w.array(100_000), "replay", "--policy="+policy),
			theirs:  w.tracekitOn(w.array(25_000), "replay", "--policy="+policy),
		})
	}
	return append(pairs, pair{
		work:    "scale netcap sources, 5M packets",
		against: "0.5M packets",
		ours:    w.tracekitOn(w.capture(5e6), "netcap", "sources"),
		theirs:  w.tracekitOn(w.capture(5e5), "netcap", "sources"),
	})
}

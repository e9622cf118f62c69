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
	ours, theirs  command
	brief         bool // whether a rough figure will do
	wall          bool // whether to compare wall time, not CPU time
}

// pairs returns the rows of the table, in order.
func (w *workspace) pairs() []pair {
	return slices.Concat(
		w.fitPairs(), w.replayPairs(), w.overloadPairs(), w.explainPairs(),
		w.ownPolicyPairs(), w.sitePairs(), w.otherPairs(), w.featurePairs(), w.scalePairs())
}

func (w *workspace) fitPairs() []pair {
	const work = "fit SDSC-BLUE.swf.gz"
	log := w.log("SDSC-BLUE")
	fit := w.tracekit("fit", log)
	bootstrap := fit.with("--models=stretched-exponential", "--bootstrap=1000")
	gzip := installed("gzip", "-dc", log)
	return []pair{
		{work: work, against: "gzip -dc", ours: fit, theirs: gzip},
		{work: work, against: "pandas, scipy", ours: fit, theirs: w.script("python", "fit.py").with(log)},
		{work: work, against: "fitdistrplus", ours: fit, theirs: w.script("Rscript", "fit.R").with(log)},
		{work: "fit --bootstrap 1000", against: "gzip -dc", ours: bootstrap, theirs: gzip},
	}
}

// replayPairs give both simulators the same plain file.
func (w *workspace) replayPairs() []pair {
	replay := func(log, policy string) pair {
		return pair{
			work:    "replay " + log + " " + policy,
			against: "naive.c",
			ours:    w.tracekit("replay", "--policy="+policy).on(w.cleaned(log, 1)),
			theirs:  w.naive(w.cleaned(log, 1), policy),
		}
	}
	pairs := []pair{replay("CEA-Curie", "easy")}
	for _, log := range []string{"SDSC-BLUE", "CEA-Curie"} {
		for _, policy := range []string{"mfifo", "mlifo", "ju", "jd", "pu", "pd"} {
			pairs = append(pairs, replay(log, policy))
		}
	}
	return pairs
}

// overloadPairs replay logs with very long queues. All are measured against one run of naive.c.
func (w *workspace) overloadPairs() []pair {
	const against = "naive.c × 0.7"
	naive := w.naive(w.cleaned("KTH-SP2", 0.7), "mfifo")
	overloaded := func(factor float64, what, flag string) pair {
		return pair{
			work:    fmt.Sprintf("replay KTH-SP2 × %g %s", factor, what),
			against: against,
			ours:    w.tracekit("replay", flag).on(w.cleaned("KTH-SP2", factor)),
			theirs:  naive,
		}
	}
	ricc := w.tracekit("replay", w.log("RICC"), "--procs=8192")
	tasks := func(n int) command { return w.tracekit("replay", "--policy=conservative").on(w.dayLongTasks(n)) }
	return []pair{
		overloaded(0.7, "mfifo", "--policy=mfifo"),
		overloaded(0.4, "mfifo", "--policy=mfifo"),
		overloaded(0.4, "conservative", "--policy=conservative"),
		overloaded(0.4, "--preempt", "--preempt"),
		{work: "replay RICC mfifo", against: against, ours: ricc.with("--policy=mfifo"), theirs: naive},
		{work: "replay RICC all", against: against, ours: ricc.with("--policy=all"), theirs: naive},
		{work: "replay 20,000 tasks conservative", against: against, ours: tasks(20_000), theirs: naive},
		{work: "replay 40,000 tasks conservative", against: "20,000", ours: tasks(40_000), theirs: tasks(20_000)},
	}
}

// explainPairs take the first 168 days of CEA-Curie, which have half of its jobs.
func (w *workspace) explainPairs() []pair {
	const work = "explain CEA-Curie.swf.gz"
	log := w.log("CEA-Curie")
	explain := w.tracekit("explain", log)
	half := w.madeBy("half.swf.gz", w.tracekit("convert", log, "--to=168d"))
	return []pair{
		{work: work, against: "replay easy", ours: explain, theirs: w.tracekit("replay", log, "--policy=easy")},
		{work: work, against: "half the log", ours: explain, theirs: w.tracekit("explain").on(half)},
	}
}

func (w *workspace) otherPairs() []pair {
	sweep := w.tracekit("sweep", "--repeats=100")
	return []pair{
		{
			work:    "usage --by month,user --json, 10M jobs",
			against: "info",
			ours:    w.tracekit("usage", "--by=month,user", "--json").on(w.recorded("1e7")),
			theirs:  w.tracekit("info").on(w.recorded("1e7")),
		},
		{
			work:    "netcap sources, 5M packets",
			against: "capinfos -c",
			ours:    w.tracekit("netcap", "sources").on(w.capture(5e6)),
			theirs:  installed("capinfos", "-c").on(w.capture(5e6)),
		},
		{
			work:    "sweep, 2 cores (wall)",
			against: "1 core",
			ours:    sweep.onCores("0,1"),
			theirs:  sweep.onCores("0"),
			wall:    true,
		},
	}
}

// featurePairs measure what promises and interruption cost.
func (w *workspace) featurePairs() []pair {
	features := []struct {
		name  string
		flags []string
	}{
		{"--max-wait", []string{"--max-wait=4h"}},
		{"--preempt", []string{"--preempt"}},
		{"both", []string{"--max-wait=4h", "--preempt"}},
	}
	var pairs []pair
	for _, feature := range features {
		for _, policy := range []string{"mfifo", "mlifo", "mrs", "ju", "jd", "pu", "pd", "wtr", "itr"} {
			plain := w.tracekit("replay", w.log("SDSC-BLUE"), "--policy="+policy)
			pairs = append(pairs, pair{
				work:    "feature " + policy + " with " + feature.name,
				against: "without",
				ours:    plain.with(feature.flags...),
				theirs:  plain,
				brief:   true,
			})
		}
	}
	return pairs
}

// scalePairs measure how time grows with the input.
func (w *workspace) scalePairs() []pair {
	var pairs []pair
	for _, name := range []string{"info", "fit", "replay", "convert"} {
		var output []string
		if name == "convert" {
			output = []string{filepath.Join(w.scratch, "out.parquet")}
		}
		pairs = append(pairs, pair{
			work:    "scale " + name + ", 10M jobs",
			against: "1M jobs",
			ours:    w.tracekit(name).on(w.generated("1e7")).with(output...),
			theirs:  w.tracekit(name).on(w.generated("1e6")).with(output...),
		})
	}

	for _, policy := range []string{"fcfs", "easy", "mfifo", "mrs", "jd"} {
		replay := w.tracekit("replay", "--policy="+policy)
		pairs = append(pairs, pair{
			work:    "scale array of 100,000, " + policy,
			against: "25,000",
			ours:    replay.on(w.array(100_000)),
			theirs:  replay.on(w.array(25_000)),
		})
	}

	sources := w.tracekit("netcap", "sources")
	return append(pairs, pair{
		work:    "scale netcap sources, 5M packets",
		against: "0.5M packets",
		ours:    sources.on(w.capture(5e6)),
		theirs:  sources.on(w.capture(5e5)),
	})
}

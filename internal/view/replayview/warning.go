// Package replayview shows comparisons of policies and of arrivals: as sentences, tables,
// JSON, CSV and figures.
package replayview

import (
	"fmt"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/compare"
	"tracekit/internal/view/fitview"
	"tracekit/replay"
)

// Warning puts a warning into words. One about the input is a clause, to follow the file's
// name. A note on the results is whole sentences.
func Warning(warning compare.Warning) string {
	switch w := warning.(type) {
	case compare.SkippedJobs:
		return Skipped(w.Skipped)
	case compare.Overload:
		if w.OtherProcs > 0 {
			return "on " + units.Plural(w.OtherProcs, "processor") + ", " + Overload(w.Load)
		}
		return Overload(w.Load)
	case compare.UnusedShares:
		return unusedShares(w)
	case compare.EmptyStream:
		return fmt.Sprintf("the stream %q matches no job that an earlier stream has not taken", w.Name)
	case compare.ExcessAllocation:
		return "Jobs were allocated " + units.Significant(w.Ratio, 2) + " times the processors that they requested, " +
			"as when nodes are not shared. A replay takes the requests, so its load is too low. " +
			"For sacct, add --column requested_procs=AllocCPUS."
	case compare.UnknownRequestedTimes:
		return "The requested time is unknown for " + units.Percent(w.Share) + " of the jobs. " +
			"They are planned with their real run times, which no scheduler knows."
	case compare.OnlySelectedJobs:
		return "Only the selected jobs are replayed, with all " + units.Plural(w.Procs, "processor") +
			" to themselves. To see their waits among the rest, select nothing and use replay --by."
	case compare.IgnoredGPUs:
		return "The log has " + units.Plural(w.Jobs, "job") + " with GPUs. This replay ignores GPUs: " +
			"jobs wait for processors only."
	case compare.IgnoredPartitions:
		return "The jobs are in " + units.Plural(w.Partitions, "partition") + ". This replay ignores partitions: " +
			"any job may use any processor. To replay one alone, give --partition and its --procs."
	case compare.JobsWithoutUser:
		return jobsWithoutUser(w)
	case compare.SessionsWithoutWaits:
		return sessionsWithoutWaits(w)
	case compare.RecordedPeriod:
		return "The utilization of recorded counts all jobs that ran in the selected period, whenever they were " +
			"submitted. A simulated policy starts with an empty machine, and is measured until its last job ends."
	case compare.NoRecordedWaits:
		return "The log records no waits, so there is no row for recorded."
	case compare.RecordedDiffers:
		return "recorded is the log's own schedule. A replay knows nothing of outages, per-user limits, " +
			"dependencies or partitions, so compare policies with a simulated one, never with recorded."
	case compare.UnrecordedJobs:
		return "recorded leaves out " + units.Plural(w.Jobs, "job") + " with no recorded wait."
	case compare.SameAsArrivalOrder:
		return "No job has a maximum wait or a minimum delay, so the order of " + words.Enumerate(w.Policies) +
			" equals mfifo."
	case compare.SameLimitForAll:
		return "All jobs have the same limits, so the order of " + words.Enumerate(w.Policies) + " equals mfifo. " +
			"A multiple of the requested time, as in --max-wait 3x, gives each job its own."
	case compare.OneSeed:
		return "The ranks of " + words.Enumerate(w.Policies) + " are random, and this is one draw of them. " +
			"Another --seed can change the ranking; --resample 40 gives intervals."
	case compare.OutsideDraws:
		return "Under " + words.Enumerate(w.Policies) + ", the log's own mean wait lies outside the interval of its " +
			"draws. A draw cuts up what lasts longer than a block, such as a queue that grows for months."
	case compare.BackfillIgnored:
		return "Under --preempt only the order matters, not the backfill rule of " + words.Enumerate(w.Policies) + "."
	case compare.FittedMeanDiffers:
		return fmt.Sprintf("The fitted %s has %s times the log's mean gap, and is scaled to that. "+
			"Where fitted and shuffled differ, it is the model that misses the gaps.",
			fitview.Spoken(w.Model), units.Significant(w.Ratio, 2))
	case compare.LogOrderSavesWaiting:
		return whyOrderSavesWaiting(w)
	case compare.EffectUnreliable:
		return effectUnreliable(w)
	case compare.SizeMayBeChanged:
		return sizeMayBeChanged(w)
	case compare.OneDraw:
		return oneDraw(w)
	}
	return ""
}

func unusedShares(w compare.UnusedShares) string {
	const most = 5
	var names []string
	for _, member := range w.Names[:min(len(w.Names), most)] {
		names = append(names, member.String())
	}
	text := "no job belongs to " + strings.Join(names, ", ")
	if len(w.Names) > most {
		text += fmt.Sprintf(" or %s more", units.Count(len(w.Names)-most))
	}
	return text
}

func whyOrderSavesWaiting(w compare.LogOrderSavesWaiting) string {
	if w.JobsShuffled {
		return "A log's own order can save waiting, as its users submit less while the machine is full. " +
			"In a random order, none does."
	}
	return "A log's gaps can be tied to its jobs, as when small jobs come quickly and large ones slowly. " +
		"With other gaps, a run of large jobs then comes at the mean rate, and overloads the machine. " +
		"--shuffle-jobs breaks up such runs too."
}

func oneDraw(w compare.OneDraw) string {
	gaps := "exponential"
	switch w.Kind {
	case arrivals.Shuffled:
		gaps = "shuffled"
	case arrivals.Fitted:
		gaps = "drawn from the fitted " + fitview.Spoken(w.Model)
	}
	return fmt.Sprintf("The gaps are %s, at the log's mean rate, and the jobs come %s. "+
		"This is one draw; another --seed gives another.", gaps, jobOrder(w.JobsShuffled))
}

func jobOrder(shuffled bool) string {
	if shuffled {
		return "in a random order"
	}
	return "in the log's order"
}

// Warnings puts each warning into words. The list is never nil.
func Warnings(warnings []compare.Warning) []string {
	texts := make([]string, len(warnings))
	for i, w := range warnings {
		texts[i] = Warning(w)
	}
	return texts
}

// Slow tells of a replay that makes little headway.
func Slow(run compare.SlowRun) string {
	return fmt.Sprintf("%s is slow here, with %s of the jobs done; Ctrl-C prints the results that are ready",
		run.Name, units.Percent(run.Done))
}

// Overload says what an offered load of 1 or more means for the waits.
func Overload(load float64) string {
	if load > 1e6 {
		return "the jobs come all at once, so waits grow with their number"
	}
	return fmt.Sprintf("the offered load is %s, so waits grow with the length of the log", units.Percent(load))
}

// Skipped counts the jobs that cannot be replayed, by reason. It is empty if there are none.
func Skipped(s replay.Skipped) string {
	jobs := s.NoRun + s.ZeroRun + s.NoProcs
	if jobs == 0 {
		return ""
	}
	return units.Plural(jobs, "job") + " skipped: " + listReasons([]reason{
		{jobs: s.NoRun, text: "with no run time"},
		{jobs: s.ZeroRun, text: "with a run time of 0"},
		{jobs: s.NoProcs, text: "with no processor count"},
	})
}

// reason is why some jobs did not run.
type reason struct {
	jobs int
	text string
}

// listReasons lists the reasons that apply to any job, each after its count.
func listReasons(reasons []reason) string {
	var parts []string
	for _, r := range reasons {
		if r.jobs > 0 {
			parts = append(parts, units.Count(r.jobs)+" "+r.text)
		}
	}
	return strings.Join(parts, ", ")
}

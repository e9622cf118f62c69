package compare

import (
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/discipline"
	"tracekit/replay"
)

// Warning is one of the types in this file.
type Warning interface{ warning() }

// SkippedJobs cannot be replayed.
type SkippedJobs struct{ replay.Skipped }

// Overload is an offered load of 1 or more.
type Overload struct {
	Load       float64
	OtherProcs int // the size of the baseline's own machine, if the load is that on it; else 0
}

// UnusedShares are members of the tree of shares that no job belongs to.
type UnusedShares struct{ Names []discipline.Member }

// EmptyStream is a stream that gets no job.
type EmptyStream struct{ Name string }

// ExcessAllocation says that jobs were allocated clearly more processors than they requested.
type ExcessAllocation struct{ Ratio float64 }

// UnknownRequestedTimes is the share of the jobs that are planned with their real run times.
type UnknownRequestedTimes struct{ Share float64 }

// OnlySelectedJobs says that a part of the jobs has the whole machine.
type OnlySelectedJobs struct{ Procs int }

// IgnoredGPUs counts the jobs with GPUs, for which a replay lets none of them wait.
type IgnoredGPUs struct{ Jobs int }

// IgnoredPartitions counts the partitions that a replay treats as one pool of processors.
type IgnoredPartitions struct{ Partitions int }

// NoRecordedWaits says that Recorded was asked for, but is left out.
type NoRecordedWaits struct{}

// RecordedDiffers says that the recorded schedule cannot be compared with simulated ones.
type RecordedDiffers struct{}

// RecordedPeriod says that the recorded utilization is that of the selected period, unlike a simulated one.
type RecordedPeriod struct{}

// UnrecordedJobs have no wait in the log, so the recorded schedule lacks them.
type UnrecordedJobs struct{ Jobs int }

// SameAsArrivalOrder names policies that order jobs by limits, when no job has one.
type SameAsArrivalOrder struct{ Policies []string }

// SameLimitForAll is SameAsArrivalOrder when all jobs have the same limits.
type SameLimitForAll struct{ Policies []string }

// BackfillIgnored names policies whose backfill rule has no effect, as jobs are interrupted.
type BackfillIgnored struct{ Policies []string }

// FittedMeanDiffers says that the fitted model's mean gap was far from the log's, before it was scaled.
type FittedMeanDiffers struct {
	Model string
	Ratio float64 // over the log's mean gap
}

// LogOrderSavesWaiting says that shuffling makes the mean wait clearly longer.
type LogOrderSavesWaiting struct{ JobsShuffled bool }

// OneDraw says that the results come from a single draw of other arrivals.
type OneDraw struct {
	Kind         arrivals.Kind
	Model        string // of fitted gaps
	JobsShuffled bool
}

// EffectUnreliable says that the machine is changed, but on the recorded one the replay agrees badly with the log.
type EffectUnreliable struct {
	TooLong bool // whether its waits are too long there
}

// SizeMayBeChanged is EffectUnreliable for a log that does not state its machine's size.
type SizeMayBeChanged struct{ Peak, Procs int }

// OneSeed names policies with random ranks, which are compared on a single draw of them.
type OneSeed struct{ Policies []string }

// OutsideDraws names policies whose mean wait on the log lies outside the interval of its draws.
type OutsideDraws struct{ Policies []string }

func (OneSeed) warning()               {}
func (OutsideDraws) warning()          {}
func (SizeMayBeChanged) warning()      {}
func (EffectUnreliable) warning()      {}
func (FittedMeanDiffers) warning()     {}
func (LogOrderSavesWaiting) warning()  {}
func (OneDraw) warning()               {}
func (UnusedShares) warning()          {}
func (SkippedJobs) warning()           {}
func (Overload) warning()              {}
func (EmptyStream) warning()           {}
func (ExcessAllocation) warning()      {}
func (UnknownRequestedTimes) warning() {}
func (OnlySelectedJobs) warning()      {}
func (IgnoredGPUs) warning()           {}
func (IgnoredPartitions) warning()     {}
func (RecordedPeriod) warning()        {}
func (NoRecordedWaits) warning()       {}
func (RecordedDiffers) warning()       {}
func (UnrecordedJobs) warning()        {}
func (SameAsArrivalOrder) warning()    {}
func (SameLimitForAll) warning()       {}
func (BackfillIgnored) warning()       {}

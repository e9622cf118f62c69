package site

import (
	"tracekit/job"
	"tracekit/replay"
)

// Limit caps a resource. A job that would pass a limit waits, and blocks no other job.
type Limit struct {
	Jobs     Filter // that count towards it
	Per      Scope
	Resource Resource
	Max      float64

	// ForProcs, if above 0, is the size of the machine for which Max is stated. On another, Max
	// changes in proportion. That suits a limit which stands for the size of a partition.
	ForProcs int

	// From and To bound the period in which it holds. The zero value sets no bound.
	From, To Moment

	// Strict refuses a job that alone is over the limit. Otherwise such a job may run while
	// nothing else counts towards the limit.
	Strict bool

	// Of the limits of one Kind that cover a job, only those of the lowest Level bind it. It
	// still counts towards the others. So a limit for one user, at level 0, can replace that
	// for all users, at level 1. Limits without a Kind always bind.
	Kind  string
	Level int
}

// Scope says whose jobs are added up.
type Scope string

// The scopes.
const (
	AllJobs        Scope = ""
	PerJob         Scope = "job"
	PerUser        Scope = "user"
	PerGroup       Scope = "group"
	PerAccount     Scope = "account"
	PerAssociation Scope = "association" // a user in one account
)

// Resource is what a limit counts.
type Resource string

// The resources.
const (
	Jobs   Resource = "jobs"
	Procs  Resource = "procs"
	Nodes  Resource = "nodes" // the fewest that each job needs
	GPUs   Resource = "gpus"
	Memory Resource = "memory" // in MiB
	Time   Resource = "time"   // requested, in seconds
)

// Filter picks jobs. A job must meet every condition that is set, and may match any entry of
// a list. The zero value picks all jobs.
type Filter struct {
	Users, Groups, Queues, Partitions, QOS []string
	Accounts                               []string // each with the accounts below it

	// Bounds on what a job requests, both included. 0 sets none.
	MinProcs, MaxProcs int
	MinTime, MaxTime   job.Time
}

// Multifactor is Slurm's priority: a sum of factors from 0 to 1, each times its weight, cut to
// a whole number. It is set when a job becomes eligible, and for all waiting jobs once a Period.
type Multifactor struct {
	// The weights.
	Age, FairShare, Size, Partition, QOS, Association float64
	Procs, Memory, GPUs, Nodes                        float64 // of the request over the partition's total

	MaxAge   job.Time // at which the age factor reaches 1
	Period   job.Time
	HalfLife job.Time // of usage; 0 for no decay
	// Reset is "daily", "weekly", "monthly", "quarterly" or "yearly", if usage is cleared then.
	Reset string
	// WarmUp, if above 0, gives each user the usage that the log's first so much time would
	// have left, had it also come before the log. It stands in for unknown [User.Usage].
	WarmUp job.Time

	AgeFromSubmit  bool // rather than from becoming eligible
	MaxAgingJobs   int  // of one user in one account; 0 for all
	FavorSmall     bool
	SizeOverTime   bool // whether the size factor is divided by the requested minutes
	RawPartition   bool // these three take a priority as it is, not over the highest of its kind
	RawQOS         bool
	RawAssociation bool
}

// Scheduler says when jobs are looked at, and which may pass others.
type Scheduler struct {
	// Policy is a name for [ParsePolicy]; empty for "easy". Its order counts only if the
	// site has no priority.
	Policy   string
	Interval job.Time // between passes; 0 for a pass at every event
	Depth    int      // the most jobs that a pass looks at; 0 for all

	// Grace is how long a job that ran past its requested time may keep its nodes after it.
	Grace job.Time
	// Cleanup is how long every job keeps its nodes after that, or after its end.
	Cleanup job.Time

	// Slurm, if not nil, replaces Policy, Interval and Depth.
	Slurm *Slurm
}

// Slurm holds the settings of Slurm's two passes. Comments give Slurm's names, and 0 turns off
// what has no default there. Start from [DefaultSlurm].
type Slurm struct {
	Interval    job.Time // sched_interval
	QueueDepth  int      // default_queue_depth
	Delay       job.Time // batch_sched_delay
	Defer       bool     // defer: srun and salloc are not tried at submit
	Epilog      bool     // whether there is an Epilog, whose end gets a pass at once
	StopAtLimit bool     // assoc_limit_stop

	Backfill         bool     // sched/backfill, rather than sched/builtin
	BackfillInterval job.Time // bf_interval
	Window           job.Time // bf_window
	WindowLinear     job.Time // bf_window_linear
	Resolution       job.Time // bf_resolution
	RoundEndUp       bool     // as Slurm does from 24.11

	MaxTests               int // bf_max_job_test
	MaxSlices              int // bf_node_space_size; 0 for MaxTests
	MaxStarts              int // bf_max_job_start
	MaxPerUser             int // bf_max_job_user
	MaxPerAssociation      int // bf_max_job_assoc
	MaxPerPartition        int // bf_max_job_part
	MaxPerUserAndPartition int // bf_max_job_user_part
	MaxPlannedPerArray     int // bf_max_job_array_resv
	MaxPlannedPerPartition int // bf_job_part_count_reserve

	MinAgeToPlan      job.Time // bf_min_age_reserve
	MinPriorityToPlan float64  // bf_min_prio_reserve

	PackSerialAtEnd bool // pack_serial_at_end
	BusyNodes       bool // bf_busy_nodes
}

// DefaultSlurm returns Slurm's defaults.
func DefaultSlurm() *Slurm {
	return &Slurm{
		Interval:           60 * job.Second,
		QueueDepth:         100,
		Delay:              3 * job.Second,
		Backfill:           true,
		BackfillInterval:   30 * job.Second,
		Window:             job.Day,
		Resolution:         60 * job.Second,
		MaxTests:           500,
		MaxPlannedPerArray: 20,
	}
}

// DefaultMultifactor returns Slurm's defaults, in which all weights are 0.
func DefaultMultifactor() *Multifactor {
	return &Multifactor{MaxAge: 7 * job.Day, Period: 5 * job.Minute, HalfLife: 7 * job.Day}
}

// HasTimers reports whether a replay depends on [Options.Phase].
func (s *Site) HasTimers() bool {
	return s.Scheduler.Slurm != nil || s.Scheduler.Interval > 0 || s.Multifactor != nil
}

// policy returns the order and the backfill rule of a scheduler that is not Slurm.
func (s Scheduler) policy() (replay.Policy, error) {
	if s.Policy == "" {
		return replay.Policy{Backfill: replay.Easy}, nil
	}
	return ParsePolicy(s.Policy)
}

// Package site replays a log on a real machine, under a site's real rules: nodes with cores,
// memory and GPUs, partitions, outages, limits, a priority with a clock, and a scheduler's passes.
//
// A [Site] is plain data. [Run] gives the same kind of schedule as package replay does, so the
// same measures and figures apply. On one pool with default parts, the two agree job for job.
// The rules are set out in docs/methods/sites.md.
package site

import (
	"slices"
	"time"

	"tracekit/job"
)

// Site is a machine and its rules. The zero value of every rule is the plainest: no limits,
// jobs in order of arrival, and EASY backfilling at each event.
type Site struct {
	// Procs and GPUs describe a machine that is one pool. They count only if there are no
	// Nodes. A pool with 0 GPUs takes no notice of GPUs.
	Procs, GPUs int
	Nodes       []NodeClass // in the order of the node table

	Partitions []Partition
	Outages    []Outage
	Accounts   []Account
	QOS        []QOS
	Limits     []Limit

	Multifactor *Multifactor // the priority; nil for the order of arrival
	Score       *Score       // another kind of priority, in place of Multifactor
	Scheduler   Scheduler
	Holds       Holds

	// NotModelled names settings of the real site that this description leaves out.
	NotModelled []string
}

// NodeClass is a row of identical nodes.
type NodeClass struct {
	Name    string
	Count   int
	Procs   int // of each node
	Threads int // processors to a core, if jobs get whole cores; 0 means 1
	Memory  int // in MiB; 0 if memory is not allocated
	GPUs    int
	GPUType string
	Weight  int // nodes of lower weight are taken first
}

// Partition is a set of nodes to which jobs are submitted. Partitions may overlap.
type Partition struct {
	Name    string
	Classes []string // of its nodes; empty for all
	Default bool     // for jobs that name no partition, or one that the site lacks

	Tier     int     // the jobs of a higher tier go first, whatever their priority
	Priority float64 // for [Multifactor.Partition]

	// A job beyond these never starts. 0 sets no bound.
	MaxTime            job.Time
	MinNodes, MaxNodes int

	DefaultTime   job.Time // for a job without a requested time; 0 for MaxTime
	DefaultMemory int      // in MiB a processor, for a job that requests none
	Exclusive     bool     // whether every job gets whole nodes
	LeastLoaded   bool     // whether jobs go to the nodes with the most idle processors
	Billing       Billing
}

// Billing weighs what a job holds, for fair share. The zero value counts processors.
type Billing struct {
	Procs, GPUs, Nodes float64
	Memory             float64 // for each GiB
	Largest            bool    // whether the largest term counts, in place of the sum
}

// Outage is a time in which some or all of the machine starts no job.
type Outage struct {
	Name       string // jobs that ask for a reservation of this name run inside it
	Start, End Moment

	// At most one of these says what is out. With none, it is the whole machine.
	Nodes []NodeRange
	Procs int     // of a pool
	Jobs  *Filter // the machine is up, but these jobs do not start

	// Drain says that the outage is known in advance, as a reservation is: no job starts whose
	// requested time reaches into it. Otherwise jobs start right up to it, and run on through it.
	Drain bool
}

// NodeRange is some nodes of a class, numbered from 1. A Last of 0 means the whole class.
type NodeRange struct {
	Class       string
	First, Last int
}

// Moment is an instant: a date, or else a time on the log's own clock.
type Moment struct {
	Date time.Time
	// Local says that the date names no zone, and shows the wall clock of the log's.
	Local bool
	Clock job.Time // if Date is zero
}

// Account is a branch of the tree of shares.
type Account struct {
	Name   string
	Parent string  // empty at the top
	Shares float64 // against its siblings
	// PassUp says that the account has no share of its own, and its children count as its parent's.
	PassUp bool
	Users  []User
}

// User is a user's place in one account. The account "root" holds the users at the top.
type User struct {
	Name     string
	Shares   float64
	Priority float64 // for [Multifactor.Association]
	Usage    float64 // at the log's first submit, in billed seconds
}

// QOS is a quality of service. Its limits are among [Site.Limits].
type QOS struct {
	Name        string
	Priority    float64 // for [Multifactor.QOS]
	UsageFactor float64 // how much its jobs count in fair share
	// These lift the bounds of the partition.
	AnyTime, AnyMinNodes, AnyMaxNodes bool
}

// Holds says which delays a replay copies from the log. No change of the site can shorten
// those. Dependencies and start times that users asked for are not holds, and always apply.
type Holds string

// The kinds of holds.
const (
	NoHolds       Holds = ""
	EligibleHolds Holds = "eligible" // the recorded eligible time, where nothing else explains it
	InferredHolds Holds = "inferred" // those of [Options.Holds], which must be given
)

// TotalProcs returns the size of the machine.
func (s *Site) TotalProcs() int {
	total := 0
	for _, class := range s.classes() {
		total += class.Count * class.Procs
	}
	return total
}

// classes returns the machine's nodes. A pool is one node that has everything.
func (s *Site) classes() []NodeClass {
	if len(s.Nodes) > 0 {
		return s.Nodes
	}
	return []NodeClass{{Name: "pool", Count: 1, Procs: s.Procs, GPUs: s.GPUs}}
}

func (s *Site) qos(name string) (QOS, bool) {
	i := slices.IndexFunc(s.QOS, func(q QOS) bool { return q.Name == name })
	if i < 0 {
		return QOS{UsageFactor: 1}, false
	}
	return s.QOS[i], true
}

// On puts m on the clock of t. It reports false for a date, if the log has none.
func (m Moment) On(t *job.Table) (job.Time, bool) {
	if m.Date.IsZero() {
		return m.Clock, true
	}
	origin, ok := t.Date(0)
	date := m.Date
	if m.Local {
		hour, minute, second := date.Clock()
		year, month, day := date.Date()
		date = time.Date(year, month, day, hour, minute, second, date.Nanosecond(), origin.Location())
	}
	return job.Time(date.UnixMilli() - origin.UnixMilli()), ok
}

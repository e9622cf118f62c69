package site

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"tracekit/job"
)

// maxNodes is several times the largest machines.
const maxNodes = 1_000_000

// Validate returns the first fault that keeps the site from being run.
func (s *Site) Validate() error {
	return cmp.Or(
		s.validateMachine(),
		s.validatePartitions(),
		s.validateOutages(),
		s.validateAccounts(),
		s.validateLimits(),
		s.Multifactor.validate(),
		s.Score.validate(s.Multifactor),
		s.Scheduler.validate(),
		oneOf("holds", s.Holds, NoHolds, EligibleHolds, InferredHolds),
	)
}

func oneOf[T ~string](what string, value T, valid ...T) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, but must be one of %q", what, value, valid)
}

func areCounts(values ...int) bool {
	return slices.Min(values) >= 0 && slices.Max(values) <= math.MaxInt32
}

func areTimes(values ...job.Time) bool {
	return slices.Min(values) >= 0 && slices.Max(values) <= job.MaxTime
}

// areAmounts refuses NaN too.
func areAmounts(values ...float64) bool {
	return slices.Min(values) >= 0 && slices.Max(values) <= 1e18
}

func (s *Site) validateMachine() error {
	var nodes, procs int
	names := map[string]bool{}
	for _, c := range s.classes() {
		if c.Procs < 1 || !areCounts(c.Count, c.Procs, c.Threads, c.Memory, c.GPUs, c.Weight) {
			return fmt.Errorf("the nodes %q need at least one processor each, and no number below 0", c.Name)
		}
		if names[c.Name] {
			return fmt.Errorf("two classes of nodes are named %q", c.Name)
		}
		names[c.Name] = true
		nodes += c.Count
		procs += c.Count * c.Procs
		if nodes > maxNodes || procs > math.MaxInt32 {
			return fmt.Errorf("a machine may have %d nodes and %d processors at most", maxNodes, math.MaxInt32)
		}
	}
	if nodes == 0 {
		return errors.New("the machine has no nodes")
	}
	return nil
}

func (s *Site) class(name string) (NodeClass, bool) {
	i := slices.IndexFunc(s.Nodes, func(c NodeClass) bool { return c.Name == name })
	if i < 0 {
		return NodeClass{}, false
	}
	return s.Nodes[i], true
}

func (s *Site) validatePartitions() error {
	names := map[string]bool{}
	for _, p := range s.Partitions {
		if p.Name == "" || names[p.Name] {
			return fmt.Errorf("each partition needs a name of its own, which %q is not", p.Name)
		}
		names[p.Name] = true
		for _, name := range p.Classes {
			if _, ok := s.class(name); !ok {
				return fmt.Errorf("the partition %q has the nodes %q, which the machine lacks", p.Name, name)
			}
		}
		b := p.Billing
		if !areCounts(p.Tier, p.MinNodes, p.MaxNodes, p.DefaultMemory) || !areTimes(p.MaxTime, p.DefaultTime) ||
			!areAmounts(p.Priority, b.Procs, b.GPUs, b.Nodes, b.Memory) {
			return fmt.Errorf("the partition %q has a number below 0, or one that is far too large", p.Name)
		}
	}
	return nil
}

func (s *Site) validateOutages() error {
	for i, o := range s.Outages {
		name := cmp.Or(o.Name, fmt.Sprint(i+1))
		switch {
		case !areCounts(o.Procs) || !areTimes(o.Start.Clock, o.End.Clock):
			return fmt.Errorf("outage %s has a number below 0, or one that is far too large", name)
		case o.Procs > 0 && len(s.Nodes) > 0:
			return fmt.Errorf("outage %s counts processors, but the machine has nodes; name those", name)
		case o.Jobs != nil && (o.Procs > 0 || len(o.Nodes) > 0):
			return fmt.Errorf("outage %s may pick jobs or a part of the machine, but not both", name)
		}
		for _, r := range o.Nodes {
			class, ok := s.class(r.Class)
			if !ok || r.Last != 0 && (r.First < 1 || r.First > r.Last) {
				return fmt.Errorf("outage %s has nodes %d to %d of %q, but the machine has %d of that class",
					name, r.First, r.Last, r.Class, class.Count)
			}
		}
	}
	return nil
}

func (s *Site) validateAccounts() error {
	parents := map[string]string{}
	for _, a := range s.Accounts {
		if _, twice := parents[a.Name]; twice || a.Name == "" {
			return fmt.Errorf("each account needs a name of its own, which %q is not", a.Name)
		}
		parents[a.Name] = a.Parent
		amounts := []float64{a.Shares}
		for _, u := range a.Users {
			amounts = append(amounts, u.Shares, u.Priority, u.Usage)
		}
		if !areAmounts(amounts...) {
			return fmt.Errorf("the account %q has shares, a priority or usage below 0", a.Name)
		}
	}

	const maxDepth = 100
	for _, a := range s.Accounts {
		for name, depth := a.Parent, 0; name != ""; depth++ {
			parent, known := parents[name]
			if !known && name != rootAccount {
				return fmt.Errorf("the account %q is below %q, which the site lacks", a.Name, name)
			}
			if depth == maxDepth {
				return fmt.Errorf("the account %q is below itself, or over %d levels deep", a.Name, maxDepth)
			}
			name = parent
		}
	}
	for _, q := range s.QOS {
		if !areAmounts(q.Priority, q.UsageFactor) {
			return fmt.Errorf("the QOS %q has a priority or a usage factor below 0", q.Name)
		}
	}
	return nil
}

func (s *Site) validateLimits() error {
	for i, l := range s.Limits {
		err := cmp.Or(
			oneOf("its scope", l.Per, AllJobs, PerJob, PerUser, PerGroup, PerAccount, PerAssociation),
			oneOf("its resource", l.Resource, Jobs, Procs, Nodes, GPUs, Memory, Time),
		)
		if err == nil && !areAmounts(l.Max, float64(l.ForProcs)) {
			err = errors.New("its maximum must be a number from 0 up")
		}
		if err != nil {
			return fmt.Errorf("limit %d: %w", i+1, err)
		}
	}
	return nil
}

func (m *Multifactor) validate() error {
	switch {
	case m == nil:
		return nil
	case !areAmounts(m.Age, m.FairShare, m.Size, m.Partition, m.QOS, m.Association, m.Procs, m.Memory, m.GPUs, m.Nodes):
		return errors.New("the weights of the priority must be numbers from 0 up")
	case !areTimes(m.MaxAge, m.Period, m.HalfLife, m.WarmUp) || min(m.MaxAge, m.Period) < job.Second:
		return errors.New("the priority's period and its maximum age must be at least 1 s")
	case m.HalfLife > 0 && m.HalfLife < job.Second:
		return errors.New("the half-life of usage must be 0, or at least 1 s")
	}
	return oneOf("the reset of usage", m.Reset, "", "daily", "weekly", "monthly", "quarterly", "yearly")
}

func (s Scheduler) validate() error {
	if !areTimes(s.Interval, s.Grace, s.Cleanup) || !areCounts(s.Depth) {
		return errors.New("the scheduler's interval, depth, grace and cleanup may not be below 0")
	}
	if _, err := s.policy(); err != nil {
		return fmt.Errorf("the scheduler's policy %q: %w", s.Policy, err)
	}
	c := s.Slurm
	if c == nil {
		return nil
	}
	counts := areCounts(c.QueueDepth, c.MaxTests, c.MaxSlices, c.MaxStarts, c.MaxPerUser, c.MaxPerAssociation,
		c.MaxPerPartition, c.MaxPerUserAndPartition, c.MaxPlannedPerArray, c.MaxPlannedPerPartition)
	times := areTimes(c.Interval, c.Delay, c.BackfillInterval, c.Window, c.WindowLinear, c.Resolution, c.MinAgeToPlan)
	if !counts || !times || !areAmounts(c.MinPriorityToPlan) {
		return errors.New("a setting of Slurm's scheduler is below 0, or far too large")
	}
	if min(c.Interval, c.BackfillInterval, c.Resolution, c.Window) < job.Second || c.MaxTests < 1 {
		return errors.New("the intervals, window and resolution of Slurm must be at least 1 s, " +
			"and its tests at least 1")
	}
	return nil
}

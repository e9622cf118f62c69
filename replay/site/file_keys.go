package site

import (
	"errors"
	"slices"

	"tracekit/internal/render/words"
	"tracekit/replay/site/internal/schema"
)

// These are the keys of a site file. Read, Write, Set, Clone and Keys all work from them, so a new
// field needs one line here, a row in docs/reference/site-file.md, and a value in testdata.

// Where 0 sets no bound, "none" may be written for it.
var (
	countOrNone    = schema.OrNone(schema.Count)
	durationOrNone = schema.OrNone(schema.Duration)
)

// Keys returns the keys that [Site.Set] takes, with NAME for the name or number of an entry.
func Keys() []string { return new(Site).keys().Paths() }

func (s *Site) keys() schema.Keys { return s.keysWith(new(shortLimits)) }

// fileKeys has the version too, which is no part of a site.
func (s *Site) fileKeys() schema.Keys {
	return append(s.keys(), schema.Value("version", new(int), schema.Count))
}

func (s *Site) keysWith(short *shortLimits) schema.Keys {
	return schema.Keys{
		schema.Value("procs", &s.Procs, schema.CountFrom(1)).Or("cores"),
		schema.Value("gpus", &s.GPUs, schema.Count),
		s.shortLimitKey(Jobs, &short.jobs),
		s.shortLimitKey(Procs, &short.procs),
		s.shortLimitKey(GPUs, &short.gpus),
		schema.Value("holds", &s.Holds, schema.Choice(schema.None, EligibleHolds, InferredHolds)),
		schema.List("not_modelled", &s.NotModelled, schema.Text),
		schema.Rows("nodes", &s.Nodes, NodeClass{Name: "node", Count: 1}, nodeKeys),
		schema.Rows("partitions", &s.Partitions, Partition{}, s.partitionKeys),
		schema.Section("scheduler", &s.Scheduler, schedulerKeys),
		schema.Optional("multifactor", &s.Multifactor, *DefaultMultifactor(), multifactorKeys),
		schema.Optional("score", &s.Score, Score{}, scoreKeys),
		schema.Rows("qos", &s.QOS, QOS{UsageFactor: 1}, qosKeys),
		schema.Rows("limits", &s.Limits, Limit{}, limitKeys),
		schema.Rows("outages", &s.Outages, Outage{}, s.outageKeys),
		schema.Rows("accounts", &s.Accounts, Account{Shares: 1}, accountKeys),
	}
}

func nodeKeys(c *NodeClass) schema.Keys {
	return schema.Keys{
		schema.Value("name", &c.Name, schema.Text),
		schema.Value("count", &c.Count, schema.Count),
		schema.Value("procs", &c.Procs, schema.CountFrom(1)).Or("cores").Required(),
		schema.Value("threads", &c.Threads, schema.Count),
		schema.Value("memory", &c.Memory, schema.OrNone(schema.Memory)),
		schema.Value("gpus", &c.GPUs, schema.Count),
		schema.Value("gpu_type", &c.GPUType, schema.Text),
		schema.Value("weight", &c.Weight, schema.Count),
	}
}

// className is the name of one of the site's classes of nodes.
func (s *Site) className() schema.Type[string] {
	parse := func(name string) (string, error) {
		names := s.classNames()
		switch {
		case len(names) == 0:
			return "", errors.New("the machine is a pool, and has no classes of nodes")
		case !slices.Contains(names, name):
			return "", errors.New("no class of nodes has this name; " + words.Suggest(name, names))
		}
		return name, nil
	}
	return schema.Type[string]{Parse: parse, Format: schema.Text.Format}
}

func (s *Site) classNames() []string {
	names := make([]string, len(s.Nodes))
	for i, c := range s.Nodes {
		names[i] = c.Name
	}
	return names
}

func (s *Site) partitionKeys(p *Partition) schema.Keys {
	return schema.Keys{
		schema.Value("name", &p.Name, schema.Text).Required(),
		schema.List("classes", &p.Classes, s.className()).Or("nodes"),
		schema.Value("default", &p.Default, schema.Switch),
		schema.Value("tier", &p.Tier, schema.Count),
		schema.Value("priority", &p.Priority, schema.Amount),
		schema.Value("max_time", &p.MaxTime, durationOrNone),
		schema.Value("min_nodes", &p.MinNodes, countOrNone),
		schema.Value("max_nodes", &p.MaxNodes, countOrNone),
		schema.Value("default_time", &p.DefaultTime, durationOrNone),
		schema.Value("default_memory", &p.DefaultMemory, schema.OrNone(schema.Memory)),
		schema.Value("exclusive", &p.Exclusive, schema.Switch),
		schema.Value("least_loaded", &p.LeastLoaded, schema.Switch),
		schema.Section("billing", &p.Billing, billingKeys).Inline(),
	}
}

func billingKeys(b *Billing) schema.Keys {
	return schema.Keys{
		schema.Value("procs", &b.Procs, schema.Amount),
		schema.Value("gpus", &b.GPUs, schema.Amount),
		schema.Value("nodes", &b.Nodes, schema.Amount),
		schema.Value("memory", &b.Memory, schema.Amount),
		schema.Value("largest", &b.Largest, schema.Switch),
	}
}

func (s *Site) outageKeys(o *Outage) schema.Keys {
	endsLater := func() error { return checkOrder(o.Start, o.End) }
	return schema.Keys{
		schema.Value("name", &o.Name, schema.Text),
		schema.Value("start", &o.Start, moment).Required(),
		schema.Value("end", &o.End, moment).Required().Then(endsLater),
		schema.Rows("nodes", &o.Nodes, NodeRange{}, s.nodeRangeKeys).Inline(),
		schema.Value("procs", &o.Procs, schema.CountFrom(1)),
		schema.Optional("jobs", &o.Jobs, Filter{}, filterKeys).Inline(),
		schema.Value("drain", &o.Drain, schema.Switch),
	}
}

func (s *Site) nodeRangeKeys(r *NodeRange) schema.Keys {
	return schema.Keys{
		schema.Value("class", &r.Class, s.className()).Required(),
		schema.Value("first", &r.First, schema.Count),
		schema.Value("last", &r.Last, schema.Count),
	}
}

func accountKeys(a *Account) schema.Keys {
	return schema.Keys{
		schema.Value("name", &a.Name, schema.Text).Required(),
		schema.Value("parent", &a.Parent, schema.Text),
		schema.Value("shares", &a.Shares, schema.Amount),
		schema.Value("pass_up", &a.PassUp, schema.Switch),
		schema.Rows("users", &a.Users, User{Shares: 1}, userKeys).Inline(),
	}
}

func userKeys(u *User) schema.Keys {
	return schema.Keys{
		schema.Value("name", &u.Name, schema.Text).Required(),
		schema.Value("shares", &u.Shares, schema.Amount),
		schema.Value("priority", &u.Priority, schema.Amount),
		schema.Value("usage", &u.Usage, schema.Amount),
	}
}

func qosKeys(q *QOS) schema.Keys {
	return schema.Keys{
		schema.Value("name", &q.Name, schema.Text).Required(),
		schema.Value("priority", &q.Priority, schema.Amount),
		schema.Value("usage_factor", &q.UsageFactor, schema.Amount),
		schema.Value("any_time", &q.AnyTime, schema.Switch),
		schema.Value("any_min_nodes", &q.AnyMinNodes, schema.Switch),
		schema.Value("any_max_nodes", &q.AnyMaxNodes, schema.Switch),
	}
}

func schedulerKeys(c *Scheduler) schema.Keys {
	isPolicy := func() error {
		_, err := c.policy()
		return err
	}
	return schema.Keys{
		schema.Value("policy", &c.Policy, schema.Text).Then(isPolicy),
		schema.Value("interval", &c.Interval, durationOrNone),
		schema.Value("depth", &c.Depth, countOrNone),
		schema.Value("grace", &c.Grace, durationOrNone),
		schema.Value("cleanup", &c.Cleanup, durationOrNone),
		schema.Optional("slurm", &c.Slurm, *DefaultSlurm(), slurmKeys),
	}
}

func slurmKeys(c *Slurm) schema.Keys {
	return schema.Keys{
		schema.Value("interval", &c.Interval, schema.Period),
		schema.Value("queue_depth", &c.QueueDepth, schema.Count),
		schema.Value("delay", &c.Delay, schema.Duration),
		schema.Value("defer", &c.Defer, schema.Switch),
		schema.Value("epilog", &c.Epilog, schema.Switch),
		schema.Value("stop_at_limit", &c.StopAtLimit, schema.Switch),
		schema.Value("backfill", &c.Backfill, schema.Switch),
		schema.Value("backfill_interval", &c.BackfillInterval, schema.Period),
		schema.Value("window", &c.Window, schema.Period),
		schema.Value("window_linear", &c.WindowLinear, durationOrNone),
		schema.Value("resolution", &c.Resolution, schema.Period),
		schema.Value("round_end_up", &c.RoundEndUp, schema.Switch),
		schema.Value("max_tests", &c.MaxTests, schema.CountFrom(1)),
		schema.Value("max_slices", &c.MaxSlices, schema.Count),
		schema.Value("max_starts", &c.MaxStarts, countOrNone),
		schema.Value("max_per_user", &c.MaxPerUser, countOrNone),
		schema.Value("max_per_association", &c.MaxPerAssociation, countOrNone),
		schema.Value("max_per_partition", &c.MaxPerPartition, countOrNone),
		schema.Value("max_per_user_and_partition", &c.MaxPerUserAndPartition, countOrNone),
		schema.Value("max_planned_per_array", &c.MaxPlannedPerArray, schema.Count),
		schema.Value("max_planned_per_partition", &c.MaxPlannedPerPartition, countOrNone),
		schema.Value("min_age_to_plan", &c.MinAgeToPlan, durationOrNone),
		schema.Value("min_priority_to_plan", &c.MinPriorityToPlan, schema.Amount),
		schema.Value("pack_serial_at_end", &c.PackSerialAtEnd, schema.Switch),
		schema.Value("busy_nodes", &c.BusyNodes, schema.Switch),
	}
}

func multifactorKeys(m *Multifactor) schema.Keys {
	resets := schema.Choice(schema.None, "daily", "weekly", "monthly", "quarterly", "yearly")
	return schema.Keys{
		schema.Value("age", &m.Age, schema.Amount),
		schema.Value("fair_share", &m.FairShare, schema.Amount),
		schema.Value("size", &m.Size, schema.Amount),
		schema.Value("partition", &m.Partition, schema.Amount),
		schema.Value("qos", &m.QOS, schema.Amount),
		schema.Value("association", &m.Association, schema.Amount),
		schema.Value("procs", &m.Procs, schema.Amount),
		schema.Value("memory", &m.Memory, schema.Amount),
		schema.Value("gpus", &m.GPUs, schema.Amount),
		schema.Value("nodes", &m.Nodes, schema.Amount),
		schema.Value("max_age", &m.MaxAge, schema.Period),
		schema.Value("period", &m.Period, schema.Period),
		schema.Value("half_life", &m.HalfLife, durationOrNone),
		schema.Value("reset", &m.Reset, resets),
		schema.Value("warm_up", &m.WarmUp, durationOrNone),
		schema.Value("age_from_submit", &m.AgeFromSubmit, schema.Switch),
		schema.Value("max_aging_jobs", &m.MaxAgingJobs, countOrNone),
		schema.Value("favor_small", &m.FavorSmall, schema.Switch),
		schema.Value("size_over_time", &m.SizeOverTime, schema.Switch),
		schema.Value("raw_partition", &m.RawPartition, schema.Switch),
		schema.Value("raw_qos", &m.RawQOS, schema.Switch),
		schema.Value("raw_association", &m.RawAssociation, schema.Switch),
	}
}

func scoreKeys(s *Score) schema.Keys {
	return schema.Keys{
		schema.Value("age", &s.Age, schema.Weight),
		schema.Value("log_age", &s.LogAge, schema.Weight),
		schema.Value("size", &s.Size, schema.Weight),
		schema.Value("log_size", &s.LogSize, schema.Weight),
		schema.Value("log_time", &s.LogTime, schema.Weight),
		schema.Value("usage", &s.Usage, schema.Weight),
		schema.Value("half_life", &s.HalfLife, schema.Duration),
		schema.Map("queues", &s.Queues, schema.Weight),
		schema.Map("partitions", &s.Partitions, schema.Weight),
		schema.Map("qos", &s.QOS, schema.Weight),
	}
}

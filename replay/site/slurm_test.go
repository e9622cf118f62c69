package site_test

import (
	"testing"

	"tracekit/job"
	"tracekit/replay/site"
)

// In these examples the full main pass runs at 0, 60, 120 s and so on, and the first backfill
// pass at 0 s. Nodes have 4 processors.

func slurm(changes ...func(*site.Slurm)) site.Scheduler {
	settings := site.DefaultSlurm()
	for _, change := range changes {
		change(settings)
	}
	return site.Scheduler{Slurm: settings}
}

func builtin(c *site.Slurm) { c.Backfill = false }

func cluster(count int, changes ...func(*site.Slurm)) site.Site {
	return site.Site{Nodes: nodes(count), Scheduler: slurm(changes...)}
}

func TestMainPass(t *testing.T) {
	limited := func(changes ...func(*site.Slurm)) site.Site {
		s := cluster(1, append(changes, builtin)...)
		s.Limits = []site.Limit{{Per: site.PerUser, Resource: site.Jobs, Max: 1}}
		return s
	}
	overlapping := site.Site{
		Nodes: []site.NodeClass{{Name: "a", Count: 1, Procs: 4}, {Name: "b", Count: 1, Procs: 4}},
		Partitions: []site.Partition{
			{Name: "a", Classes: []string{"a"}, Tier: 1},
			{Name: "b", Classes: []string{"b"}},
			{Name: "both"},
		},
		Scheduler: slurm(builtin),
	}
	reserved := cluster(1, builtin)
	reserved.Outages = []site.Outage{{Name: "class", Start: at(100), End: at(200), Drain: true}}
	atLimit := []spec{{run: 100}, {run: 10}, {run: 10, user: "ben"}}
	interactive := []spec{{run: 99}, {at: 1, run: 9, options: "interactive"}}

	checkExamples(t, map[string]example{
		"it never backfills": {cluster(1, builtin), []spec{{run: 100}, {run: 10, procs: 4}, {run: 1}}, "0 100 110"},
		"a request is served 3 s after the last pass": {cluster(1, builtin),
			[]spec{{run: 99}, {at: 1, run: 99}, {at: 10, run: 99}, {at: 61, run: 9}}, "0 3 10 63"},
		"srun is tried at submit":    {cluster(1, builtin), interactive, "0 1"},
		"unless deferred":            {cluster(1, builtin, func(c *site.Slurm) { c.Defer = true }), interactive, "0 3"},
		"an end waits for the delay": {cluster(1, builtin), []spec{{run: 1, procs: 4}, {run: 1}}, "0 3"},
		"but an Epilog gets a pass at once": {cluster(1, builtin, func(c *site.Slurm) { c.Epilog = true }),
			[]spec{{run: 1, procs: 4}, {run: 1}}, "0 1"},
		"a begin time asks for no pass": {cluster(1, builtin), []spec{{run: 1, begin: 10}}, "60"},
		"a short pass has a depth": {cluster(1, builtin, func(c *site.Slurm) { c.QueueDepth = 1 }),
			[]spec{{run: 999}, {at: 10, run: 999}, {at: 10, run: 999}}, "0 10 60"},
		"a job at a limit is skipped": {limited(), atLimit, "0 100 0"},
		"unless assoc_limit_stop": {limited(func(c *site.Slurm) { c.StopAtLimit = true }),
			atLimit, "0 100 100"},
		"a job that only a reservation stops is skipped": {reserved, []spec{{run: 150}, {run: 50}}, "200 0"},
		"those that name a reservation go first": {reserved,
			[]spec{{at: 100, run: 10, procs: 4}, {at: 100, run: 10, procs: 4, reservation: "class"}}, "200 100"},
		"a blocked job closes its nodes to other partitions": {overlapping,
			[]spec{
				{run: 100, partition: "a"},
				{run: 10, procs: 4, partition: "a"},
				{run: 500, procs: 4, partition: "both"},
				{run: 10, partition: "both"},
			}, "0 100 0 110"},
		"a higher tier goes first": {overlapping,
			[]spec{{run: 10, procs: 8, partition: "both"}, {run: 10, procs: 4, partition: "a"}}, "10 0"},
		"a job that lists two partitions has an entry in each": {overlapping,
			[]spec{{run: 100, procs: 4, partition: "a"}, {run: 10, options: "partition=a,b"}}, "0 0"},
		"a young job closes nothing": {cluster(1, builtin, func(c *site.Slurm) { c.MinAgeToPlan = job.Minute }),
			[]spec{{run: 100}, {run: 10, procs: 4}, {run: 1}, {at: 70, run: 1}}, "0 100 0 110"},
	})
}

// blocked has a job on each of two nodes, which leave one processor of the first and end at 600 s,
// and a job that then needs both nodes.
func blocked(further ...spec) []spec {
	return append([]spec{{run: 600, procs: 3}, {run: 600, procs: 4}, {run: 600, procs: 8}}, further...)
}

func TestBackfillPass(t *testing.T) {
	checkExamples(t, map[string]example{
		"a job passes if it ends before the plan begins": {cluster(2), blocked(spec{run: 540}), "0 0 600 0"},
		"but not if it ends just then":                   {cluster(2), blocked(spec{run: 600}), "0 0 600 1200"},
		"it runs 30 s after the last one":                {cluster(2), blocked(spec{at: 5, run: 60}), "0 0 600 30"},
		"or at the next change, if there was none by then": {cluster(2),
			blocked(spec{at: 100, run: 60}), "0 0 600 100"},
		"the plan holds whole nodes": {cluster(1),
			[]spec{{run: 600, procs: 3}, {run: 600, procs: 2}, {run: 900}}, "0 600 600"},
		"a planned start is rounded down": {cluster(1),
			[]spec{{run: 650, procs: 3}, {run: 600, procs: 4}, {run: 620}}, "0 650 1250"},
		"to the resolution": {cluster(1, func(c *site.Slurm) { c.Resolution = 10 * job.Second }),
			[]spec{{run: 650, procs: 3}, {run: 600, procs: 4}, {run: 620}}, "0 650 0"},
		"a start beyond the window gets no place": {cluster(2, func(c *site.Slurm) { c.Window = 5 * job.Minute }),
			blocked(spec{run: 900}), "0 0 900 0"},
		"the pass ends after so many tests": {cluster(2, func(c *site.Slurm) { c.MaxTests = 1; c.MaxSlices = 9 }),
			blocked(spec{run: 60}), "0 0 600 1200"},
		"or when the plan is full": {cluster(2, func(c *site.Slurm) { c.MaxSlices = 3 }),
			blocked(spec{run: 60, procs: 8}, spec{run: 60}), "0 0 600 1200 1260"},
		"or after so many starts": {cluster(3, func(c *site.Slurm) { c.MaxStarts = 1 }),
			[]spec{{run: 600}, {run: 60, procs: 12}, {run: 100}, {run: 100}}, "0 600 0 30"},
		"a job that is too young gets no place": {cluster(2, func(c *site.Slurm) { c.MinAgeToPlan = job.Hour }),
			blocked(spec{run: 900}), "0 0 900 0"},
		"nor one of too low a priority": {cluster(2, func(c *site.Slurm) { c.MinPriorityToPlan = 5 }),
			blocked(spec{run: 900}), "0 0 900 0"},
	})
}

func TestBackfillSkipsJobsPastACount(t *testing.T) {
	jobs := blocked(spec{run: 60}, spec{run: 60, user: "ben"})
	examples := map[string]example{"none": {cluster(2), jobs, "0 0 600 0 60"}}
	for name, c := range map[string]struct {
		change func(*site.Slurm)
		starts string
	}{
		"user":               {func(c *site.Slurm) { c.MaxPerUser = 1 }, "0 0 600 1200 0"},
		"association":        {func(c *site.Slurm) { c.MaxPerAssociation = 1 }, "0 0 600 1200 0"},
		"user and partition": {func(c *site.Slurm) { c.MaxPerUserAndPartition = 1 }, "0 0 600 1200 0"},
		"partition":          {func(c *site.Slurm) { c.MaxPerPartition = 1 }, "0 0 600 1200 1200"},
	} {
		examples[name] = example{site: cluster(2, c.change), jobs: jobs, starts: c.starts}
	}
	checkExamples(t, examples)
}

// Three nodes: the first is full until 600 s, and the others have one idle processor each, until
// 1,200 and 1,800 s. Three waiting jobs want a whole node each, and a last one a single processor.
func TestEveryTestedJobGetsAPlace(t *testing.T) {
	jobs := []spec{
		{run: 600, procs: 4}, {run: 1200, procs: 3, nodes: 1}, {run: 1800, procs: 3, nodes: 1},
		{id: "9_0", run: 6000, procs: 4, nodes: 1},
		{id: "9_1", run: 6000, procs: 4, nodes: 1},
		{id: "9_2", run: 6000, procs: 4, nodes: 1},
		{run: 3000, user: "ben"},
	}
	limited := cluster(3)
	limited.Limits = []site.Limit{{Resource: site.Jobs, Max: 3, Jobs: site.Filter{Users: []string{"ana"}}}}

	checkExamples(t, map[string]example{
		"all": {cluster(3), jobs, "0 0 0 600 1200 1800 6600"},
		"so many tasks of an array": {cluster(3, func(c *site.Slurm) { c.MaxPlannedPerArray = 2 }),
			jobs, "0 0 0 600 1200 3000 0"},
		"so many of a partition": {cluster(3, func(c *site.Slurm) { c.MaxPlannedPerPartition = 2 }),
			jobs, "0 0 0 600 1200 3000 0"},
		"none that stands at a limit": {limited, jobs, "0 0 0 600 1800 3000 0"},
	})
}

// A waiting job would fit when the first running job ends, at 600 s. A second one ends soon after.
// If both are in one batch, the job is planned for the later end, which lets a last job pass.
func TestRunningJobsEndInBatches(t *testing.T) {
	jobs := func(secondEnd int) []spec {
		return []spec{{run: 600, procs: 2}, {run: secondEnd}, {run: 600, procs: 3}, {run: 610}}
	}
	exact := func(c *site.Slurm) { c.Resolution = job.Second }
	// Here the first end is not enough, and the second is. The third lies in the second batch only
	// if the width has doubled twice, to 120 s, and not if it has grown to 70 s.
	widening := []spec{{run: 600}, {run: 665}, {run: 700}, {run: 600, procs: 3}, {run: 680}}
	linear := func(c *site.Slurm) { c.WindowLinear = 20 * job.Second }

	checkExamples(t, map[string]example{
		"within 30 s": {cluster(1, exact), jobs(630), "0 0 610 0"},
		"later":       {cluster(1, exact), jobs(631), "0 0 600 631"},
		"doubling":    {cluster(1, exact), widening, "0 0 0 680 0"},
		"linear":      {cluster(1, exact, linear), widening, "0 0 0 665 700"},
	})
}

func TestMemoryOfZeroIsAll(t *testing.T) {
	s := site.Site{Nodes: []site.NodeClass{{Name: "n", Count: 1, Procs: 4, Memory: 1000}}, Scheduler: slurm()}
	checkExamples(t, map[string]example{"": {s, []spec{{run: 10, memory: -1}, {run: 10, memory: 1}}, "0 10"}})
}

package site_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"tracekit/replay/site"
)

// The sites of this file make a pass at every event, so that the starts show the rule alone.

func TestEligibility(t *testing.T) {
	pool := site.Site{Procs: 8}
	checkExamples(t, map[string]example{
		"begin":    {pool, []spec{{run: 10, begin: 40}}, "40"},
		"afterok":  {pool, []spec{{run: 10}, {run: 10, after: "afterok:1"}}, "0 10"},
		"afterany": {pool, []spec{{run: 10, failed: true}, {run: 10, after: "afterany:1"}}, "0 10"},
		"afterok of a failed job, and what depends on that": {pool,
			[]spec{{run: 10, failed: true}, {run: 10, after: "afterok:1"}, {run: 10, after: "afterany:2"}},
			"0 unmet-dependency unmet-dependency"},
		"afternotok": {pool,
			[]spec{{run: 10, failed: true}, {run: 5}, {run: 1, after: "afternotok:1"}, {run: 1, after: "afternotok:2"}},
			"0 0 10 unmet-dependency"},
		"after, with minutes": {pool, []spec{{run: 500, begin: 5}, {run: 10, after: "after:1+2"}}, "5 125"},
		"all of two": {pool,
			[]spec{{run: 10}, {run: 30}, {run: 1, after: "afterok:1,afterany:2"}}, "0 0 30"},
		"any of two": {pool,
			[]spec{{run: 10}, {run: 30}, {run: 1, after: "afterok:1?afterok:2"}}, "0 0 10"},
		"a job that has ended":  {pool, []spec{{run: 10}, {at: 50, run: 1, after: "afterok:1"}}, "0 50"},
		"a job outside the log": {pool, []spec{{run: 10, after: "afterok:77"}}, "0"},
		"a cycle": {pool,
			[]spec{{run: 10, after: "afterany:2"}, {run: 10, after: "afterany:1"}, {run: 1}},
			"unmet-dependency unmet-dependency 0"},
		"a whole array": {pool,
			[]spec{{id: "7_0", run: 10}, {id: "7_1", run: 30}, {run: 1, after: "afterok:7"}}, "0 0 30"},
		"aftercorr": {pool,
			[]spec{{id: "7_0", run: 10}, {id: "7_1", run: 30}, {id: "9_0", run: 1, after: "aftercorr:7"}}, "0 0 10"},
		"singleton": {pool,
			[]spec{
				{run: 10, name: "a", after: "singleton"},
				{run: 10, name: "a", after: "singleton"},
				{run: 10, name: "b", after: "singleton"},
			}, "0 10 0"},
		"the throttle of an array": {pool,
			[]spec{
				{id: "7_0", run: 10, throttle: 2}, {id: "7_1", run: 30, throttle: 2}, {id: "7_2", run: 10, throttle: 2},
				{id: "8_0", run: 10, throttle: 2},
			}, "0 0 10 0"},
		"the recorded eligible time is not copied": {pool, []spec{{run: 10, eligible: 40}}, "0"},
		"unless asked, and nothing else explains it": {site.Site{Procs: 8, Holds: site.EligibleHolds},
			[]spec{{run: 10, eligible: 40}, {run: 10, eligible: 90, after: "afterok:1"}}, "40 50"},
	})
}

func TestLimits(t *testing.T) {
	tree := []site.Account{
		{Name: "science", Shares: 1},
		{Name: "bio", Parent: "science", Shares: 1},
		{Name: "chem", Parent: "science", Shares: 1},
	}
	with := func(limits ...site.Limit) site.Site {
		return site.Site{Procs: 8, GPUs: 4, Accounts: tree, Limits: limits}
	}
	oneJob := site.Limit{Per: site.PerUser, Resource: site.Jobs, Max: 1}
	twoJobs := func(f site.Filter, level int) site.Limit {
		return site.Limit{Per: site.PerUser, Resource: site.Jobs, Max: 2, Jobs: f, Kind: "MaxJobs", Level: level}
	}
	replaceable := oneJob
	replaceable.Kind = "MaxJobs"
	replaceable.Level = 1
	fourProcs := site.Limit{Per: site.PerUser, Resource: site.Procs, Max: 4}
	strict := fourProcs
	strict.Strict = true
	inPeriod := oneJob
	inPeriod.From = at(5)
	inPeriod.To = at(30)

	checkExamples(t, map[string]example{
		"a job at a limit blocks nobody": {with(oneJob),
			[]spec{{run: 10}, {run: 10, procs: 8}, {run: 99, procs: 7, user: "ben"}}, "0 99 0"},
		"a lone job may pass a limit": {with(fourProcs),
			[]spec{{run: 10}, {run: 10, procs: 6}, {at: 11, run: 1}}, "0 10 20"},
		"but not a strict one": {with(strict), []spec{{run: 10}, {run: 10, procs: 6}}, "0 over-limit"},
		"the first level decides, even if a later one is tighter": {
			with(twoJobs(site.Filter{QOS: []string{"high"}}, 0), replaceable),
			[]spec{{run: 10, qos: "high"}, {run: 20, qos: "high"}, {run: 10, qos: "high"}}, "0 0 10"},
		"a job counts towards a limit that does not bind it": {
			with(twoJobs(site.Filter{QOS: []string{"high"}}, 0), replaceable),
			[]spec{{run: 10, qos: "high"}, {run: 10}}, "0 10"},
		"an account's limit covers those below it": {
			with(site.Limit{Resource: site.Procs, Max: 4, Jobs: site.Filter{Accounts: []string{"science"}}}),
			[]spec{{run: 10, procs: 3, account: "bio"}, {run: 10, procs: 2, account: "chem"}, {run: 10, procs: 2}},
			"0 10 0"},
		"for each account": {with(site.Limit{Per: site.PerAccount, Resource: site.GPUs, Max: 1}),
			[]spec{
				{run: 10, gpus: 1, account: "bio"},
				{run: 9, gpus: 1, account: "bio"},
				{run: 9, gpus: 1, account: "chem"},
			},
			"0 10 0"},
		"on one job": {with(site.Limit{Per: site.PerJob, Resource: site.Time, Max: 60}),
			[]spec{{run: 60}, {run: 60}, {run: 61}}, "0 0 over-limit"},
		"in a period": {with(inPeriod), []spec{{run: 50}, {at: 1, run: 50}, {at: 10, run: 50}}, "0 1 30"},
		"an exclusive job counts with its whole node": {site.Site{Nodes: nodes(2), Limits: []site.Limit{fourProcs}},
			[]spec{{run: 10, nodes: 1, options: "exclusive"}, {run: 10}}, "0 10"},
		"a partition's bounds, unless the QOS lifts them": {
			site.Site{
				Nodes:      nodes(4),
				Partitions: []site.Partition{{Name: "p", Default: true, MaxTime: seconds(60), MaxNodes: 2}},
				QOS:        []site.QOS{{Name: "long", AnyTime: true}},
			},
			[]spec{{run: 61}, {run: 61, qos: "long"}, {run: 1, procs: 3, nodes: 3, qos: "long"}},
			"over-limit 0 over-limit"},
	})
}

func TestCapacity(t *testing.T) {
	mixed := site.Site{Nodes: []site.NodeClass{
		{Name: "thin", Count: 1, Procs: 4, Memory: 1000},
		{Name: "gpu", Count: 1, Procs: 4, Memory: 1000, GPUs: 2, GPUType: "a100"},
	}}
	checkExamples(t, map[string]example{
		"GPUs":           {mixed, []spec{{run: 10, gpus: 1}, {run: 20, gpus: 1}, {run: 10, gpus: 1}}, "0 0 10"},
		"GPUs of a pool": {site.Site{Procs: 8, GPUs: 1}, []spec{{run: 10, gpus: 1}, {run: 10, gpus: 1}}, "0 10"},
		"a type of GPU": {mixed,
			[]spec{{run: 10, gpus: 1, gpuType: "a100"}, {run: 10, gpus: 1, gpuType: "v100"}}, "0 no-node"},
		"memory":    {mixed, []spec{{run: 10, memory: 600}, {run: 20, memory: 600}, {run: 10, memory: 600}}, "0 0 10"},
		"too large": {mixed, []spec{{run: 1}, {run: 1, procs: 5, nodes: 1}, {run: 1, procs: 9}}, "0 no-node too-wide"},
		"whole cores": {site.Site{Nodes: []site.NodeClass{{Name: "n", Count: 1, Procs: 4, Threads: 2}}},
			[]spec{{run: 10}, {run: 20}, {run: 10}}, "0 0 10"},
		"an exclusive job holds the GPUs too": {mixed,
			[]spec{{run: 10, gpus: 1, options: "exclusive"}, {run: 10, gpus: 1}}, "0 10"},
		"idle processors on two nodes do not make one node": {site.Site{Nodes: nodes(2)},
			[]spec{
				{run: 10, procs: 3, nodes: 1}, {run: 20, procs: 3, nodes: 1},
				{run: 5, procs: 2, nodes: 1}, {run: 5, procs: 2},
			}, "0 0 10 0"},
		"a job that overruns keeps its nodes for the grace": {
			site.Site{Procs: 1, Scheduler: site.Scheduler{Grace: seconds(30)}},
			[]spec{{run: 70, limit: 60}, {run: 900, limit: 60}, {run: 1}}, "0 70 160"},
		"every job keeps its nodes for the cleanup": {
			site.Site{Procs: 1, Scheduler: site.Scheduler{Grace: seconds(30), Cleanup: seconds(5)}},
			[]spec{{run: 20, limit: 60}, {run: 900, limit: 60}, {run: 1}}, "0 25 120"},
	})
}

func TestOutages(t *testing.T) {
	with := func(o site.Outage) site.Site {
		o.Start = at(100)
		o.End = at(200)
		return site.Site{Nodes: nodes(2), Outages: []site.Outage{o}}
	}
	first := []site.NodeRange{{Class: "n", First: 1, Last: 1}}
	checkExamples(t, map[string]example{
		"jobs run into an outage, and none starts in it": {with(site.Outage{}),
			[]spec{{at: 90, run: 50}, {at: 100, run: 1}}, "90 200"},
		"nodes drain before a reservation": {with(site.Outage{Drain: true}),
			[]spec{{at: 50, run: 10, limit: 51}, {at: 50, run: 50}}, "200 50"},
		"of some nodes": {with(site.Outage{Nodes: first}),
			[]spec{{at: 100, run: 10, procs: 4}, {at: 100, run: 10, procs: 4}, {at: 100, run: 1, procs: 5}},
			"100 110 200"},
		"of some jobs": {with(site.Outage{Jobs: &site.Filter{MinProcs: 2}}),
			[]spec{{at: 100, run: 10, procs: 2}, {at: 100, run: 10}}, "200 100"},
		"of a part of a pool": {site.Site{Procs: 8, Outages: []site.Outage{{Start: at(0), End: at(50), Procs: 6}}},
			[]spec{{run: 99, procs: 2}, {run: 10}}, "0 50"},
		"a job that names a reservation runs inside it": {with(site.Outage{Name: "class", Nodes: first, Drain: true}),
			[]spec{
				{run: 60, procs: 4, reservation: "class"},
				{run: 10, procs: 4, reservation: "class"},
				{run: 10, procs: 5, reservation: "class"},
				{at: 300, run: 10, reservation: "class"},
			}, "100 160 no-node no-node"},
	})
}

func TestPasses(t *testing.T) {
	checkExamples(t, map[string]example{
		"an interval": {site.Site{Procs: 1, Scheduler: site.Scheduler{Interval: seconds(60)}},
			[]spec{{run: 10}, {at: 1, run: 61}, {at: 2, run: 1}}, "0 60 180"},
		"a depth": {site.Site{Procs: 4, Scheduler: site.Scheduler{Depth: 2}},
			[]spec{{run: 50, procs: 3}, {at: 1, run: 10, procs: 4}, {at: 1, run: 10, procs: 4}, {at: 1, run: 1}},
			"0 50 60 70"},
		"a blocked partition leaves another alone": {
			site.Site{
				Nodes:      []site.NodeClass{{Name: "a", Count: 1, Procs: 1}, {Name: "b", Count: 1, Procs: 1}},
				Partitions: []site.Partition{{Name: "a", Classes: []string{"a"}}, {Name: "b", Classes: []string{"b"}}},
				Scheduler:  site.Scheduler{Policy: "fcfs"},
			},
			[]spec{{run: 10, partition: "a"}, {run: 10, partition: "a"}, {run: 99, partition: "b"}}, "0 10 0"},
	})
}

func TestNodeChoice(t *testing.T) {
	// Jobs of a partition of their own leave each node so many idle processors.
	choose := func(idle []int, change func(*site.Site), j spec) string {
		s := site.Site{Partitions: []site.Partition{{Name: "all", Default: true}}}
		var jobs []spec
		for i, procs := range idle {
			name := string(rune('a' + i))
			s.Nodes = append(s.Nodes, site.NodeClass{Name: name, Count: 1, Procs: 16})
			s.Partitions = append(s.Partitions, site.Partition{Name: name, Classes: []string{name}})
			if procs < 16 {
				jobs = append(jobs, spec{run: 999, procs: 16 - procs, partition: name})
			}
		}
		if change != nil {
			change(&s)
		}
		j.at = 10
		j.run = 1
		return replayed(t, s, append(jobs, j)).Nodes[len(jobs)]
	}
	twoRuns := []int{4, 16, 0, 8, 8, 8}
	heavyStart := func(s *site.Site) { s.Nodes[0].Weight = 5 }
	leastLoaded := func(s *site.Site) { s.Partitions[0].LeastLoaded = true }
	packSerial := slurm(func(c *site.Slurm) { c.PackSerialAtEnd = true })

	for name, c := range map[string]struct{ got, want string }{
		"the smallest run that is enough": {choose(twoRuns, nil, spec{procs: 18}), "0:4 1:14"},
		"the only run that is enough":     {choose(twoRuns, nil, spec{procs: 22}), "3:8 4:8 5:6"},
		"else the largest first":          {choose(twoRuns, nil, spec{procs: 27}), "3:8 4:8 5:8 0:3"},
		"the first on a tie":              {choose([]int{8, 0, 8}, nil, spec{procs: 8}), "0:8"},
		"the fullest node for the last":   {choose([]int{16, 9, 5, 2}, nil, spec{procs: 4, nodes: 1}), "2:4"},
		"a node count": {choose([]int{16, 16, 16, 6}, nil, spec{procs: 16, nodes: 3}),
			"0:6 1:6 3:4"},
		"the lowest weight":          {choose([]int{4, 16}, heavyStart, spec{procs: 4}), "1:4"},
		"an idle node, if exclusive": {choose([]int{15, 16}, nil, spec{options: "exclusive"}), "1:16"},
		"the least loaded":           {choose([]int{4, 12, 8}, leastLoaded, spec{procs: 14}), "1:12 2:2"},
		"serial jobs at the end": {
			choose([]int{4, 16, 16}, func(s *site.Site) { s.Scheduler = packSerial }, spec{}), "2:1"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", name, c.got, c.want)
		}
	}
}

func TestReasons(t *testing.T) {
	s := site.Site{
		Procs: 4,
		Limits: []site.Limit{
			{Per: site.PerUser, Resource: site.Jobs, Max: 1, Jobs: site.Filter{Users: []string{"ana"}}},
		},
		Outages: []site.Outage{{Start: at(1000), End: at(1064)}},
	}
	r := replayed(t, s, []spec{
		{run: 8, procs: 3},
		{run: 1}, // waits for ana's first job
		{at: 100, run: 16, procs: 3, user: "ben"},
		{at: 100, run: 2, procs: 4, user: "ben"}, // lacks room
		{at: 114, run: 50, user: "ben"},          // would delay that one, and then lacks room
		{at: 200, run: 1, begin: 32, user: "ben"},
		{at: 200, run: 1, after: "afterok:6", user: "ben"},
		{at: 1000, run: 1},
	})
	want := map[site.Reason]float64{
		site.AtLimit: 8, site.NoRoom: 16 + 2, site.Behind: 2, site.Held: 32, site.Dependency: 33, site.InOutage: 64,
	}
	if !maps.Equal(r.Waited, want) {
		t.Errorf("got %v, want %v", r.Waited, want)
	}
	var names []string
	for _, reason := range r.Reasons {
		names = append(names, reason.String())
	}
	if got := strings.Join(names, " "); got != "none limit none no-room no-room held dependency outage" {
		t.Errorf("got %s", got)
	}
}

func TestAPrecedingJobCountsUnlessTheLogBreaksIt(t *testing.T) {
	r := replayed(t, site.Site{Procs: 5}, []spec{
		{run: 10, preceding: "2"},
		{run: 10, wait: 1, preceding: "2"},
		{run: 10, wait: 5, preceding: "2"},
		{run: 10, wait: 11, preceding: "2"},
		{run: 10, preceding: "4"},
	})
	want := []site.Mismatch{{Kind: site.BrokenDependency, Jobs: 3}}
	if got := startsOf(r.Replay); got != "0 0 0 10 20" || !slices.Equal(r.Mismatches, want) {
		t.Errorf("starts %s, and mismatches %v", got, r.Mismatches)
	}
}

func TestWhatTheSiteLacksIsCountedAndNamed(t *testing.T) {
	s := site.Site{
		Procs:      4,
		Partitions: []site.Partition{{Name: "main", Default: true}},
		Accounts:   []site.Account{{Name: "bio", Shares: 1, Users: []site.User{{Name: "ana", Shares: 1}}}},
		QOS:        []site.QOS{{Name: "normal"}},
	}
	r := replayed(t, s, []spec{
		{run: 1, partition: "old"},
		{run: 1, partition: "old", account: "art"},
		{run: 1, account: "bio", user: "ben", qos: "high"},
		{run: 1, reservation: "class", after: "afterok:99"},
	})
	want := []site.Mismatch{
		{Kind: site.UnknownDependency, Jobs: 1},
		{Kind: site.UnknownPartition, Name: "old", Jobs: 2},
		{Kind: site.UnknownAccount, Name: "art", Jobs: 1},
		{Kind: site.UnknownQOS, Name: "high", Jobs: 1},
		{Kind: site.UnknownUser, Name: "ben", Jobs: 1},
		{Kind: site.UnknownReservation, Name: "class", Jobs: 1},
	}
	if got := startsOf(r.Replay); got != "0 0 0 0" || !slices.Equal(r.Mismatches, want) {
		t.Errorf("starts %s, and mismatches %v", got, r.Mismatches)
	}
}

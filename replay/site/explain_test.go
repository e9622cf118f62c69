package site_test

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// causesOf returns the seconds of each cause for each job, given their recorded waits.
func causesOf(t tester, s site.Site, jobs []spec, waits []int) []map[string]int {
	unstarted := tableOf(t, jobs)
	table := unstarted.Empty()
	causes := make([]map[string]int, len(jobs))
	for i, original := range unstarted.All() {
		j := *original
		j.Wait = seconds(waits[i])
		if err := table.Add(&j); err != nil {
			t.Fatalf("%v", err)
		}
		causes[i] = map[string]int{}
	}
	w, err := replay.NewWorkload(table, replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		t.Fatalf("%v", err)
	}

	_, err = site.Explain(t.Context(), w, &s, func(spell site.Spell) {
		causes[spell.Job][string(spell.Cause)+" "+string(spell.Resource)] += int((spell.End - spell.Start) / job.Second)
	})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return causes
}

func TestExplainNamesWhatWasLacking(t *testing.T) {
	s := site.Site{
		Nodes: []site.NodeClass{
			{Name: "thin", Count: 2, Procs: 4, Memory: 1000},
			{Name: "gpu", Count: 1, Procs: 4, Memory: 1000, GPUs: 1},
		},
		Partitions: []site.Partition{
			{Name: "cpu", Classes: []string{"thin"}, Default: true},
			{Name: "gpu", Classes: []string{"gpu"}},
		},
		Outages: []site.Outage{
			{Start: at(500), End: at(600), Nodes: []site.NodeRange{{Class: "thin", First: 1, Last: 1}}},
		},
	}
	jobs := []spec{
		{run: 10, gpus: 1, partition: "gpu"}, {run: 1, gpus: 1, partition: "gpu"},
		{at: 100, run: 20, procs: 8}, {at: 100, run: 1}, // though the other partition is idle
		{at: 200, run: 30, procs: 2, memory: 2000}, {at: 200, run: 1, memory: 1},
		{at: 300, run: 40, id: "9_0", throttle: 1}, {at: 300, run: 1, id: "9_1", throttle: 1},
		{at: 500, run: 50, procs: 4}, {at: 500, run: 1}, {at: 500, run: 1, procs: 5},
	}
	got := causesOf(t, s, jobs, []int{0, 10, 0, 20, 0, 30, 0, 40, 0, 50, 100})
	for i, want := range map[int]map[string]int{
		1:  {"no-room gpus": 10},
		3:  {"no-room procs": 20},
		5:  {"no-room memory": 30},
		7:  {"not-eligible ": 40},
		9:  {"no-room procs": 50},
		10: {"outage ": 100},
	} {
		if !maps.Equal(got[i], want) {
			t.Errorf("job %d: got %v, want %v", i, got[i], want)
		}
	}
}

// recordedPool finds the causes in the slow and obvious way, second by second.
type recordedPool struct {
	procs, maxJobs int
	outage         site.Outage
	jobs           []spec
	waits          []int
}

func (p recordedPool) inUse(second int, user string) (procs, jobsOfUser int) {
	for i, j := range p.jobs {
		if start := j.at + p.waits[i]; start <= second && second < start+j.run {
			procs += max(j.procs, 1)
			if j.user == user {
				jobsOfUser++
			}
		}
	}
	return procs, jobsOfUser
}

func (p recordedPool) causeAt(i, second int) string {
	j := p.jobs[i]
	outFrom := int(p.outage.Start.Clock / job.Second)
	if p.outage.Drain {
		outFrom -= j.limit
	}
	procs, jobsOfUser := p.inUse(second, j.user)
	switch {
	case second < j.at+j.eligible:
		return "not-eligible "
	case second >= outFrom && seconds(second) < p.outage.End.Clock:
		return "outage "
	case jobsOfUser >= p.maxJobs:
		return "limit jobs"
	case procs+j.procs > p.procs:
		return "no-room procs"
	}
	for later := second; later <= second+j.limit && later < j.at+p.waits[i]; later++ {
		if procs, _ := p.inUse(later, ""); procs+j.procs > p.procs {
			return "reserved "
		}
	}
	return "unexplained "
}

func TestExplainEqualsALookAtEachSecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := recordedPool{
			procs:   rapid.IntRange(6, 30).Draw(t, "procs"),
			maxJobs: rapid.IntRange(1, 6).Draw(t, "max jobs"),
			outage:  site.Outage{Start: at(40), End: at(50), Drain: rapid.Bool().Draw(t, "drain")},
		}
		for i := range rapid.IntRange(1, 60).Draw(t, "jobs") {
			p.jobs = append(p.jobs, spec{
				at:       2 * i,
				run:      rapid.IntRange(1, 20).Draw(t, "run"),
				limit:    rapid.IntRange(1, 20).Draw(t, "limit"),
				procs:    rapid.IntRange(1, 6).Draw(t, "size"),
				eligible: rapid.IntRange(0, 3).Draw(t, "eligible"),
				user:     rapid.SampledFrom([]string{"ana", "ben", "cho"}).Draw(t, "user"),
			})
			p.waits = append(p.waits, rapid.IntRange(0, 80).Draw(t, "wait"))
		}
		s := site.Site{
			Procs:   p.procs,
			Outages: []site.Outage{p.outage},
			Limits:  []site.Limit{{Per: site.PerUser, Resource: site.Jobs, Max: float64(p.maxJobs)}},
		}

		for i, got := range causesOf(t, s, p.jobs, p.waits) {
			want := map[string]int{}
			for second := range p.waits[i] {
				want[p.causeAt(i, p.jobs[i].at+second)]++
			}
			if !maps.Equal(got, want) {
				t.Fatalf("job %d: got %v, want %v", i, got, want)
			}
		}
	})
}

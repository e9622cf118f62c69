package site_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// spec is a job of a test. Times are seconds, and memory is MiB in all.
type spec struct {
	at, run, limit             int // limit is the run time if 0
	procs, nodes, gpus, memory int // procs is 1 if 0
	begin, eligible, throttle  int
	wait                       int // as recorded; unknown if 0
	failed                     bool

	id, name, user, account, qos, partition string // id is the job's number from 1 if empty
	gpuType, after, reservation, options    string
	preceding                               string
}

func seconds(n int) job.Time { return job.Time(n) * job.Second }

func at(n int) site.Moment { return site.Moment{Clock: seconds(n)} }

// known turns 0 into job.Unknown.
func known[T ~int32 | ~int64](v T) T { return cmp.Or(v, job.Unknown) }

func tableOf(t tester, specs []spec) *job.Table {
	table := new(job.Table)
	intern := table.Names().Intern
	for i, s := range specs {
		j := job.New()
		j.ID = intern(cmp.Or(s.id, fmt.Sprint(i+1)))
		j.Submit = seconds(s.at)
		j.Run = seconds(s.run)
		j.RequestedTime = seconds(cmp.Or(s.limit, s.run))
		j.RequestedProcs = int32(max(s.procs, 1))
		j.User = intern(cmp.Or(s.user, "ana"))
		j.Executable = intern(s.name)
		j.Partition = intern(s.partition)
		j.Preceding = intern(s.preceding)
		j.Wait = known(seconds(s.wait))
		if s.memory != 0 {
			j.RequestedMemory = max(float64(s.memory)*1024/float64(j.RequestedProcs), 0)
		}
		if s.failed {
			j.Status = job.Failed
		}

		d := job.NewDetails()
		d.Begin = known(seconds(s.begin))
		d.Eligible = known(seconds(s.eligible))
		d.Nodes = known(int32(s.nodes))
		d.GPUs = known(int32(s.gpus))
		d.ArrayLimit = known(int32(s.throttle))
		d.GPUType = intern(s.gpuType)
		d.Account = intern(s.account)
		d.QOS = intern(s.qos)
		d.Dependency = intern(s.after)
		d.Reservation = intern(s.reservation)
		d.Options = intern(s.options)
		if err := table.AddWithDetails(&j, &d); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return table
}

func workloadOf(t tester, procs int, specs []spec) *replay.Workload {
	w, err := replay.NewWorkload(tableOf(t, specs), replay.Options{Procs: procs})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

// replayed replays the jobs with every timer starting at the first submit, and checks the schedule.
func replayed(t tester, s site.Site, specs []spec) site.Trace {
	result, err := site.RunTraced(t.Context(), workloadOf(t, s.TotalProcs(), specs), &s)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

// startsOf lists when each job starts, or why it never does.
func startsOf(r *site.Replay) string {
	var starts []string
	for _, result := range r.Results {
		if result.Ran() {
			starts = append(starts, fmt.Sprint(result.Start.Seconds()))
		} else {
			starts = append(starts, result.Denial.String())
		}
	}
	return strings.Join(starts, " ")
}

// example is a small schedule that is worked out by hand.
type example struct {
	site   site.Site
	jobs   []spec
	starts string
}

func checkExamples(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			if got := startsOf(replayed(t, e.site, e.jobs).Replay); got != e.starts {
				t.Errorf("got %s, want %s", got, e.starts)
			}
		})
	}
}

// nodes is a machine of so many nodes, with 4 processors each.
func nodes(count int) []site.NodeClass { return []site.NodeClass{{Name: "n", Count: count, Procs: 4}} }

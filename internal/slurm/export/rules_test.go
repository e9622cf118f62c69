package export_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tracekit/internal/slurm/export"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

var accounting = files{
	"slurm.conf": `ClusterName=demo
AccountingStorageEnforce=safe
NodeName=c CPUs=100 RealMemory=100000
PartitionName=open Nodes=c Default=YES
PartitionName=capped Nodes=c QOS=part
`,
	"sacctmgr-assoc.txt": `Cluster|Account|User|Par Name|Partition|Share|GrpTRES|MaxJobs|MaxSubmit|QOS
demo|root||||1||||normal
demo|science||root||10|cpu=7|3||normal
demo|bio||science||parent|cpu=9|3||normal
demo|bio|ana|||2||3||normal
demo|bio|ben|||1||5|50|normal
demo|bio|cho|||1||8||normal
demo|art||root||5|mem=2G|||normal
demo|art|dev||open|1||1||normal
demo|art|dev|||1||||normal
other|root||||1|cpu=1|||normal
`,
	"sacctmgr-qos.txt": `Name|Priority|Flags|UsageFactor|MaxJobsPU|GrpTRES|MaxWall
normal|0||1.000000|||
four|10||2.000000|4||
over|0|OverPartQOS,PartitionTimeLimit|1.000000|6||
brief|0||1.000000|||00:05:00
part|0||1.000000|2|billing=5|
`,
	"sshare-start.txt": "Account|User|RawUsage\nroot||900\n  bio|ana|600\n art|dev|100\n art|dev|200\n",
}

// logOf reads rows of JobID|User|Account|Partition|QOS|Eligible|SubmitLine. Each job is submitted
// at 08:00, and needs one processor and 512 MiB for ten minutes.
func logOf(t *testing.T, rows ...string) *job.Table {
	t.Helper()
	text := "Submit|Start|End|Timelimit|NCPUS|ReqMem|State|JobID|User|Account|Partition|QOS|Eligible|SubmitLine\n"
	for _, row := range rows {
		text += "2026-03-02T08:00:00|2026-03-02T09:00:00|2026-03-02T09:10:00|00:20:00|1|512M|COMPLETED|" + row + "\n"
	}
	log, err := trace.Read(t.Context(), strings.NewReader(text), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// runningAtOnce replays ten equal jobs, and returns how many start before the first ends.
func runningAtOnce(t *testing.T, s *site.Site, owner string) int {
	t.Helper()
	var rows []string
	for i := range 10 {
		rows = append(rows, fmt.Sprintf("%d|%s||", i+1, owner))
	}
	w, err := replay.NewWorkload(logOf(t, rows...), replay.Options{Procs: s.TotalProcs()})
	if err != nil {
		t.Fatal(err)
	}
	r, err := site.Run(t.Context(), w, s, site.Options{Check: true})
	if err != nil {
		t.Fatal(err)
	}
	isLater := func(r replay.Result) bool { return !r.Ran() || r.Wait >= 10*job.Minute }
	return len(slices.DeleteFunc(r.Results, isLater))
}

func TestTheFirstLevelThatSetsALimitDecides(t *testing.T) {
	s, _ := readSite(t, accounting.folder())
	for owner, want := range map[string]int{
		"ana|bio|open|normal":   3, // inherited from the account two levels up
		"ben|bio|open|normal":   5, // the user's own, though the account's is tighter
		"cho|bio|open|normal":   7, // every account on the way up must have room
		"ana|bio|open|four":     4, // the job's QOS
		"ana|bio|capped|four":   2, // the partition's QOS
		"ana|bio|capped|over":   6, // OverPartQOS
		"ana|bio|open|brief":    0, // over MaxWall
		"dev|art|open|normal":   1, // the association for that partition
		"dev|art|capped|normal": 2,
		"dev|art|capped|over":   4, // 2 GiB
	} {
		if got := runningAtOnce(t, s, owner); got != want {
			t.Errorf("%s: %d jobs run at once, want %d", owner, got, want)
		}
	}

	lax := strings.Replace(accounting["slurm.conf"], "=safe", "=associations,qos", 1)
	s, _ = readSite(t, accounting.with("slurm.conf", lax).folder())
	check(t, runningAtOnce(t, s, "ana|bio|capped|brief"), 10)
}

func TestAccountsAndUsage(t *testing.T) {
	s, _ := readSite(t, accounting.with("sshare.txt", "Account|User|RawUsage\nbio|ben|5\n").folder())
	check(t, s.Accounts, []site.Account{
		{Name: "root", Shares: 1},
		{Name: "science", Parent: "root", Shares: 10},
		{Name: "bio", Parent: "science", Shares: 1, PassUp: true, Users: []site.User{
			{Name: "ana", Shares: 2, Usage: 600}, {Name: "ben", Shares: 1}, {Name: "cho", Shares: 1},
		}},
		{Name: "art", Parent: "root", Shares: 5, Users: []site.User{{Name: "dev", Shares: 1, Usage: 300}}},
	})
	check(t, s.QOS[1:3], []site.QOS{
		{Name: "four", Priority: 10, UsageFactor: 2},
		{Name: "over", UsageFactor: 1, AnyTime: true},
	})
}

var outages = files{
	"scontrol-reservations.txt": `ReservationName=now StartTime=2026-03-02T10:00:00 EndTime=2026-03-02T12:00:00
   Nodes=c[1-2],c4 Flags=MAINT,MAGNETIC TRES=cpu=24
ReservationName=float StartTime=2026-03-02T10:00:00 EndTime=2026-03-02T12:00:00 Nodes=c1 Flags=TIME_FLOAT
ReservationName=cores StartTime=2026-03-02T10:00:00 EndTime=2026-03-02T12:00:00 Nodes=c1 TRES=cpu=2
`,
	"sacctmgr-reservations.txt": `Name|TRES|TimeStart|TimeEnd|NodeNames
now|cpu=24|2026-03-02T10:00:00|2026-03-02T12:00:00|c[1-2,4]
changed|cpu=8|2026-03-02T01:00:00|2026-03-02T02:00:00|c3
changed|cpu=8|2026-03-02T02:00:00|2026-03-02T03:00:00|c3
all|cpu=32|2026-03-02T04:00:00|2026-03-02T05:00:00|
some|cpu=8|2026-03-02T04:00:00|2026-03-02T05:00:00|
`,
	"sacctmgr-events.txt": `NodeName|TimeStart|TimeEnd|State
|2026-03-02T00:00:00|Unknown|
c2|2026-03-02T06:00:00|2026-03-02T07:00:00|DOWN*
c1|2026-03-02T06:00:00|2026-03-02T07:00:00|IDLE+DRAIN
c3|2026-03-02T06:00:00|2026-03-02T07:00:00|IDLE+POWERED_DOWN
old|2026-03-02T06:00:00|2026-03-02T08:00:00|DOWN
c4|2026-03-02T09:00:00|Unknown|DRAIN
`,
	"date.txt": "2026-03-02T11:00:00\n",
}

func TestReservationsAndEvents(t *testing.T) {
	s, warnings := readSite(t, outages.with("slurm.conf", smallConf).folder())
	var got []string
	for _, o := range s.Outages {
		got = append(got, fmt.Sprint(o.Name, " ", o.Start.Date.Hour(), o.End.Date.Hour(), o.Nodes, o.Drain))
	}
	check(t, got, []string{
		"now 10 12 [{c 1 2} {c 4 4}] true",
		"changed 1 3 [{c 3 3}] true",
		"all 4 5 [] true",
		" 6 7 [{c 1 2}] false",
		" 9 11 [{c 4 4}] false",
	})
	check(t, s.NotModelled, []string{
		"Flags=MAGNETIC in reservation now", "Flags=TIME_FLOAT in reservation float",
		"ReservationOfCores in reservation cores", "ReservationWithoutNodes in reservation some",
	})
	check(t, warningsOf(warnings, export.UnknownNodes), []export.Warning{
		{Kind: export.UnknownNodes, At: export.Place{File: "sacctmgr-events.txt"}, Name: "old", Count: 1},
	})
}

func TestWhatIsNotModelledComesWithItsJobs(t *testing.T) {
	more := `PreemptType=preempt/qos
Licenses=matlab:2
BurstBufferType=burst_buffer/lua
PriorityWeightFairshare=1
SchedulerParameters=bf_max_time=9,kill_invalid_depend
PartitionName=shared Nodes=c OverSubscribe=FORCE:4
`
	changed := accounting.with("slurm.conf", accounting["slurm.conf"]+more).with("sshare-start.txt", "")
	s, _ := readSite(t, changed.folder())
	log := logOf(t,
		"11|ana|bio|capped|normal||sbatch -C fast -L matlab --nice=5 a.sh",
		"12|ben|bio|capped|normal|2026-03-02T08:30:00|sbatch a.sh",
		"13|ben|bio|open|normal|2026-03-02T08:30:00|sbatch -d afterok:11 a.sh",
		"14|ben|bio|open|normal||sbatch a.sh")
	var got []string
	for _, item := range export.NotModelled(s, log) {
		got = append(got, fmt.Sprintf("%s %v %s: %d of %d", item.Name, item.Where, item.Topic, item.Jobs, item.Total))
	}
	check(t, got, []string{
		"UsageBeforeLog [] earlier_usage: 4 of 4",
		"MaxSubmit [association ben@bio] limits: 3 of 4",
		"GrpTRES=billing [partition capped qos part] limits: 2 of 4",
		"Licenses [] licenses: 1 of 4",
		"--constraint [] node_choice: 1 of 4",
		"--licenses [] licenses: 1 of 4",
		"LateEligible [] holds: 1 of 4",
		"BurstBufferType [] burst_buffers: -1 of 4",
		"PreemptType [] preemption: -1 of 4",
		"SchedulerParameters=bf_max_time [] controller_speed: -1 of 4",
		"OverSubscribe=FORCE [partition shared] node_sharing: 0 of 4",
		"SharesByPartition [association dev@art] fair_share: 0 of 4",
	})
}

func TestSetEqualsTheSameLineInSlurmConf(t *testing.T) {
	const base = "PriorityFlags=NO_FAIR_TREE,MAX_TRES\nSchedulerParameters=bf_window=60,bf_continue\n" +
		"PreemptMode=CANCEL\n"
	for change, line := range map[string]string{
		"PriorityType=priority/basic":                "",
		"priorityflags=accrue_always,NO_NORMAL_ALL":  "",
		"PriorityDecayHalfLife=01:00:00":             "",
		"PriorityUsageResetPeriod=MONTHLY":           "",
		"PriorityWeightTRES=CPU=5,GRES/gpu=7,bb/x=1": "",
		"SchedulerParameters=bf_max_job_test=5":      "",
		"OverTimeLimit=2":                            "",
		"PreemptMode=OFF":                            "",
		"BF_MAX_JOB_TEST=5":                          "SchedulerParameters=bf_window=60,bf_continue,bf_max_job_test=5",
		"bf_continue=no":                             "SchedulerParameters=bf_window=60",
		"defer=yes":                                  "SchedulerParameters=defer,bf_window=60,bf_continue",
	} {
		if line == "" {
			line = change
		}
		before, _ := readSite(t, conf(base).folder())
		got, _ := readSite(t, conf(base).folder())
		want, _ := readSite(t, conf(base+line).folder())
		set(t, got, change)
		check(t, got, want)
		if reflect.DeepEqual(got, before) {
			t.Errorf("%s changes nothing", change)
		}
	}
}

func TestUnitsOfSettings(t *testing.T) {
	s, _ := readSite(t, conf("").folder())
	set(t, s, "bf_window=90", "bf_resolution=90", "OverTimeLimit=2", "PriorityMaxAge=2-3", "PriorityCalcPeriod=2")
	c, m := s.Scheduler.Slurm, s.Multifactor
	check(t, []job.Time{c.Window, c.Resolution, s.Scheduler.Grace, m.MaxAge, m.Period},
		[]job.Time{90 * job.Minute, 90 * job.Second, 150 * job.Second, 51 * job.Hour, 2 * job.Minute})
}

func TestSetRefusesWhatWouldHaveNoEffect(t *testing.T) {
	for change, want := range map[string]string{
		"PriorityWeightAge=1":            "set PriorityType=priority/multifactor first",
		"SchedulerType=sched/backfil":    `did you mean "sched/backfill"?`,
		"SchedulerParameters=bf_windw=5": "did you mean bf_window?",
		"SlurmdPort=1":                   "a replay does not depend on it",
		"SelectType=select/linear":       "a copy of the export's folder",
	} {
		s, _ := readSite(t, conf("PriorityType=priority/basic").folder())
		key, value, _ := strings.Cut(change, "=")
		if known, err := export.Set(s, key, value); !known || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: known is %t, and the error %v", change, known, err)
		}
	}
	if known, err := export.Set(new(site.Site), "procs", "1"); known || err != nil {
		t.Errorf("for a key that is not Slurm's, known is %t, and the error %v", known, err)
	}
}

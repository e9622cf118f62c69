package trace_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

// describeDetails lists the known details of job i. Times are in seconds.
func describeDetails(table *job.Table, i int) string {
	d := table.Details(table.At(i))
	var known []string
	number := func(label string, v float64) {
		if v >= 0 {
			known = append(known, label+"="+strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	name := func(label string, n job.Name) {
		if n != job.Unknown {
			known = append(known, label+"="+table.Names().Text(n))
		}
	}

	number("nodes", float64(d.Nodes))
	number("least", float64(d.RequestedNodes))
	number("gpus", float64(d.GPUs))
	name("type", d.GPUType)
	name("account", d.Account)
	name("qos", d.QOS)
	number("eligible", d.Eligible.Seconds())
	number("begin", d.Begin.Seconds())
	number("priority", d.Priority)
	number("energy", d.Energy)
	name("on", d.NodeList)
	name("reservation", d.Reservation)
	name("after", d.Dependency)
	number("limit", float64(d.ArrayLimit))
	name("options", d.Options)
	return strings.Join(known, " ")
}

func allDetails(table *job.Table) []string {
	var list []string
	for i := range table.All() {
		list = append(list, describeDetails(table, i))
	}
	return list
}

const detailedSacct = "JobID|User|Account|QOS|Partition|Submit|Eligible|Start|End|State|NNodes|ReqTRES|AllocTRES|" +
	"NodeList|Priority|Reservation|ConsumedEnergy|SubmitLine\n" +

	"7_0|ann|physics|high|volta|2024-03-13T09:00:00|2024-03-13T09:10:00|2024-03-13T09:20:00|2024-03-13T10:20:00|" +
	"COMPLETED|2|cpu=8,gres/gpu=4,mem=16G,node=1|cpu=8,gres/gpu:a100=4,gres/gpu=4,mem=16G,node=2|tern[01-02]|500|" +
	"course|1.50K|sbatch --array 0-1%1 -b 2024-03-13T09:10 -p volta,spare --exclusive run.sh -d 3\n" +

	"8|bob|botany|low|main|2024-03-13T09:01:00|Unknown|None|Unknown|" +
	"PENDING|1|cpu=2,license/matlab=1,mem=1G,node=1||None assigned|7||0|" +
	"sbatch -d afterok:7:3 --nice=5 --begin=now+1hour run.sh\n" +

	"7_1|ann|physics|high|volta|2024-03-13T09:00:00|2024-03-13T09:00:00|2024-03-13T10:20:00|2024-03-13T10:30:00|" +
	"COMPLETED|1|cpu=8,gres/gpu:a100=1,node=1|cpu=8,gres/gpu:a100=1,node=1|tern02|400||0|srun --pty bash\n"

func TestSacctGivesDetails(t *testing.T) {
	table := read(t, detailedSacct, trace.Options{Zone: zone(t, "Asia/Tokyo")})
	equal(t, []string{
		"nodes=2 least=1 gpus=4 type=a100 account=physics qos=high eligible=600 begin=600 priority=500 energy=1500 " +
			"on=tern[01-02] reservation=course limit=1 options=exclusive partition=volta,spare",
		"nodes=1 least=1 gpus=0 account=botany qos=low begin=3600 priority=7 after=afterok:7:3 options=licenses nice=5",
		"nodes=1 least=1 gpus=1 type=a100 account=physics qos=high eligible=0 priority=400 on=tern02 " +
			"options=interactive",
	}, allDetails(table))
	equal(t, 2.0*1024*1024, table.At(0).RequestedMemory)
	equal(t, "physics", table.Names().Text(table.At(0).Group))

	arrived := read(t, detailedSacct, trace.Options{Eligible: true})
	equal(t, job.Time(0), arrived.Details(arrived.At(0)).Eligible)
	equal(t, job.Time(0), arrived.Details(arrived.At(0)).Begin)
}

const (
	databaseHeader = "id_job,state,timelimit,time_submit,time_start,time_end,time_suspended,tres_alloc,tres_req\n"
	databaseGPUJob = databaseHeader + `1,3,1,1700000000,1700000001,1700000002,0,"1=4,4=1,1001=2",` + "\n"
)

func TestDetailsOfOtherExports(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{
			name: "GRES of the whole job",
			text: "JobID|Submit|NNodes|AllocGRES|ReqGRES\n1|1700000000|2|gpu:4|gpu:k80:2\n",
			want: "nodes=2 gpus=4 type=k80",
		},
		{
			name: "GRES of each node",
			text: "JobID|Submit|NNodes|ReqGRES\n1|1700000000|3|mic:1,gpu:2\n",
			want: "nodes=3 gpus=6",
		},
		{
			name: "a date in an unknown zone",
			text: "JobID|Submit|Eligible|State|SubmitLine\n1|1700000000|1700000090|CD|sbatch -b 2023-11-14T17:14 a\n",
			want: "eligible=90 begin=90",
		},
		{
			name: "options in columns",
			text: "JobID|Submit|Partition|Constraints|State\n1+0|1700000000|a,b|zen3|REQUEUED\n",
			want: "options=constraint hetjob partition=a,b requeued",
		},
		{name: "a limit in the ID", text: "JobID|Submit|State\n1_[3%2]|1700000000|PENDING\n", want: "limit=2"},
		{name: "names under nodes", text: "submit,nodes\n1,c[1-2]\n", want: "on=c[1-2]"},
		{name: "TRES in any table", text: "submit_time,req_tres\n1,\"cpu=1,gres/gpu=2\"\n", want: "gpus=2"},
		{name: "numbered TRES", text: databaseGPUJob, want: "nodes=1"},
		{
			name: "Supercloud",
			text: "id_job,time_submit,gres_used,job_type,tres_req\n1,1700000000,,OTHER,\"1=4,1002=2\"\n",
			want: "gpus=2 type=volta",
		},
		{
			name: "JSON",
			text: `{"jobs": [{"job_id": 2, "account": "x", "priority": {"set": true, "number": 9},
				"submit_line": "sbatch -d 1 a", "reservation": {"name": "r"},
				"time": {"submission": 1700000000, "eligible": 1700000005, "limit": "Infinity"},
				"tres": {"requested": [{"type": "cpu", "count": 1},
					{"type": "gres", "name": "gpu:t4", "count": 2}]}}]}`,
			want: "gpus=2 type=t4 account=x eligible=5 priority=9 reservation=r after=afterany:1",
		},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, c.want, describeDetails(read(t, c.text, trace.Options{}), 0)) })
	}

	named := read(t, databaseGPUJob, trace.Options{Columns: map[string]string{"gpus": "tres_alloc:1001"}})
	equal(t, "nodes=1 gpus=2", describeDetails(named, 0))
}

func TestDetailsGoThroughJobTables(t *testing.T) {
	table := read(t, detailedSacct, trace.Options{})
	for _, format := range []string{"csv", "parquet", "arrow"} {
		sameJobs(t, table, through(t, table, format))
	}

	stored, err := trace.Open(t.Context(), "testdata/details-v1.parquet", trace.Options{})
	must(t, err)
	sameJobs(t, table, stored)

	_, notes := write(t, table, trace.WriteOptions{Format: "swf"})
	if !strings.Contains(notes, "SWF has no place for nodes, requested_nodes, gpus") {
		t.Errorf("the notes do not say what is lost: %s", notes)
	}
}

func TestDetailsAreAnonymized(t *testing.T) {
	options := trace.WriteOptions{Format: "csv", Anonymize: true}
	content, notes := write(t, read(t, detailedSacct, trace.Options{}), options)
	for _, name := range strings.Fields("ann physics high volta spare tern course a100 matlab 7_") {
		if strings.Contains(string(content), name) {
			t.Errorf("%s is left in:\n%s", name, content)
		}
	}
	equal(t, []string{
		"nodes=2 least=1 gpus=4 type=1 account=1 qos=1 eligible=600 begin=600 priority=500 energy=1500 " +
			"on=n[1-2] reservation=1 limit=1 options=exclusive partition=1,p1",
		"nodes=1 least=1 gpus=0 account=2 qos=2 begin=3600 priority=7 after=afterok:1:3 options=licenses nice=5",
		"nodes=1 least=1 gpus=1 type=1 account=1 qos=1 eligible=0 priority=400 on=n2 options=interactive",
	}, allDetails(read(t, string(content), trace.Options{})))
	if !strings.Contains(notes, "not in the log, or on too many, is left out for 1 job") {
		t.Errorf("the notes do not count the dependency on job 3: %s", notes)
	}
	if !strings.Contains(notes, "a replay ignores the array_limit of 1 job") {
		t.Errorf("the notes do not say that the array is lost: %s", notes)
	}
}

func TestAnonymousDependencies(t *testing.T) {
	const log = "id,submit,dependency\n5_0,1,\n5_1,1,\n6_1,2,aftercorr:5\n7,3,after:5_0+30?afterany:6\n" +
		"8,4,\"singleton,secret:7\"\n"
	content, _ := write(t, read(t, log, trace.Options{}), trace.WriteOptions{Format: "arrow", Anonymize: true})
	want := []string{"", "", "after=afterok:2", "after=after:1+30?afterany:3", "after=singleton"}
	equal(t, want, allDetails(read(t, string(content), trace.Options{})))
}

func TestAMovedJobKeepsOnlyWhatItAskedFor(t *testing.T) {
	table := read(t, detailedSacct, trace.Options{})
	moved := table.Empty()
	j := *table.At(1)
	j.DetailsKey = j.DetailsKey.Moved().Moved()
	must(t, moved.Add(&j))
	equal(t, "nodes=1 least=1 gpus=0 account=botany qos=low options=licenses nice=5", describeDetails(moved, 0))
}

var publicSamples = []sample{
	{
		name: "Slurm's database",
		text: databaseHeader +
			"1,3,2,1700000000,1700000010,1700000110,30,\"1=48,4=1\",\n" +
			"2,4,4294967295,1700000000,1700000020,1700000020,0,NULL,1=8\n" +
			"3,1,4294967294,1700000000,1700000030,0,0,1=2,1=1\n",
		jobs: "1 1700000000 10 70 48 120\n2 1700000000 -1 -1 8 -1\n3 1700000000 30 -1 2 -1",
	},
	{
		name: "pending tasks in Slurm's database",
		text: "id_job\tstate\ttime_submit\ttime_start\tcpus_req\tarray_task_str\n4\t0\t1700000000\t0\t1\t0x0C\n",
		jobs: "4_2 1700000000 -1 -1 1 -1\n4_3 1700000000 -1 -1 1 -1",
	},
	{
		name: "Batsim's processor IDs",
		text: "jobID,submission_time,requested_number_of_processors,starting_time,execution_time," +
			"allocated_processors\n0,0,1,0,5,31\n1,1,4,2,5,0-3 7\n",
		jobs: "0 0 0 5 1 -1\n1 1 1 5 5 -1",
	},
	{
		name: "SWF's names are not Batsim's",
		text: "submission_time,requested_number_of_processors,allocated_processors\n0,1,31\n",
		jobs: "0 -1 -1 31 -1",
	},
	{
		name: "Acme, whose duration includes the wait",
		text: "job_id,user,node_num,gpu_num,cpu_num,state,submit_time,start_time,end_time,duration,queue\n" +
			"a,u,1,8,96,FAILED,2023-11-14 22:13:20+00:00,2023-11-14 22:13:30+00:00,2023-11-14 22:13:38+00:00,18,10.0\n",
		jobs: "a 1700000000 10 8 96 -1 u",
	},
	{
		name: "Helios without its start",
		text: "job_id,gpu_num,cpu_num,submit_time,duration,queue\n1,1,4,100,60,7\n",
		jobs: "1 100 7 60 4 -1",
	},
	{
		name: "Eagle",
		text: "job_id,wallclock_req,processors_req,submit_time,run_time\n1,3600.0,36,5,60.0\n",
		jobs: "1 5 -1 60 36 3600",
	},
	{
		name: "nodes where the processors are all 0",
		text: "submit,cpu_num,node_num\n1,0,2\n2,0,3\n",
		jobs: "1 -1 -1 2 -1\n2 -1 -1 3 -1",
	},
	{
		name: "names as pandas writes them",
		text: "Job X;submit;user\n4;1;7,0\n",
		jobs: "4 1 -1 -1 -1 -1 7",
	},
	{name: "records in JSON", text: `[{"submit": 1, "state": "done"}]`, fail: "save it as CSV"},
	{name: "lines of JSON", text: "{\"submit\": 1}\n{\"submit\": 2}\n", fail: "save it as CSV"},
	{
		name: "other JSON of Slurm's",
		text: `{"meta": {"Slurm": {}}, "jobs": [{"submit_time": 1}]}`,
		fail: "not the output of sacct --json",
	},
}

func TestPublicDataSets(t *testing.T) { check(t, publicSamples) }

func statuses(table *job.Table) string {
	counts := map[string]int{}
	for _, j := range table.All() {
		counts[j.Status.String()]++
	}
	return fmt.Sprint(counts)
}

func TestStatusColumns(t *testing.T) {
	for text, want := range map[string]string{
		"submit,state\n1,0\n2,0.0\n3,\n":                     "map[unknown:3]",
		"submit,state\n1,0\n2,1\n":                           "map[completed:1 failed:1]",
		"submit,state\n1,Failed\n":                           "map[failed:1]",
		"submit,state,new_status\n1,0,Pass\n2,0,Killed\n":    "map[completed:1 failed:1]",
		"id_job,time_submit,state\n1,9,4\n2,9,6\n3,9,1024\n": "map[cancelled:1 failed:2]",
	} {
		table := read(t, text, trace.Options{})
		equal(t, want, statuses(table))
		equal(t, want, statuses(through(t, table, "csv")))
	}
}

func TestUnusedColumns(t *testing.T) {
	table := read(t, ",submit,run,cpus_taken,gpu_time,wall_limit,colour\n0,1,2,3,4,5,red\n", trace.Options{})
	equal(t, []job.UnusedColumn{
		{Name: "cpus_taken", Field: "procs"},
		{Name: "gpu_time"},
		{Name: "wall_limit", Field: "requested_time"},
		{Name: "colour"},
	}, table.UnusedColumns)
}

func TestReportedTables(t *testing.T) {
	wantStatuses := map[string]string{
		"batsim_old_serial.csv":    "map[completed:4]",
		"slurmdb_job_table.csv":    "map[completed:2 failed:1]",
		"table_processors_req.csv": "map[completed:3]",
		"sacct_complex.json":       "map[completed:2]",
	}
	for _, row := range testenv.Rows(t, "faults", "expected.tsv") {
		want, listed := wantStatuses[row["file"]]
		if !listed {
			continue
		}
		delete(wantStatuses, row["file"])
		table, err := trace.Open(t.Context(), testenv.Data(t, "faults", row["file"]), trace.Options{})
		must(t, err)

		sums := map[string]float64{"jobs": float64(table.Len())}
		for _, j := range table.All() {
			sums["sum_run"] += j.Run.Seconds()
			sums["sum_wait"] += j.Wait.Seconds()
			sums["sum_procs"] += float64(j.Width())
		}
		for column, sum := range sums {
			testenv.Close(t, row["file"]+" "+column, sum, row.Float(column), 0)
		}
		equal(t, want, statuses(table))
	}
	equal(t, 0, len(wantStatuses))
}

func TestABadRangeOfPendingTasksNamesItsColumn(t *testing.T) {
	for _, id := range []string{"id_job", "unknown"} {
		text := id + "\tstate\ttime_submit\ttime_start\tcpus_req\tarray_task_str\n4\t0\t1700000000\t0\t1\tx\n"
		_, err := trace.Read(t.Context(), strings.NewReader(text), trace.Options{})
		if err == nil || !strings.Contains(err.Error(), `in column "array_task_str", "x" is not a range`) {
			t.Errorf("with the column %s: %v", id, err)
		}
	}
}

func FuzzDetails(f *testing.F) {
	f.Add(detailedSacct)
	for _, s := range publicSamples {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := trace.Read(t.Context(), strings.NewReader(text), trace.Options{})
		if err != nil || table.Len() > 1000 {
			return
		}
		content, _ := write(t, table, trace.WriteOptions{Format: "csv", Anonymize: true})
		equal(t, table.Len(), read(t, string(content), trace.Options{}).Len())
	})
}

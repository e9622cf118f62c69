package trace_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracekit/job"
	"tracekit/trace"
)

// with returns text with each old part, the first of a pair, replaced by the second.
func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func before(text, part string) string {
	start, _, _ := strings.Cut(text, part)
	return start
}

// details lists the known details of the only job in text.
func details(t *testing.T, text string) string {
	t.Helper()
	table := read(t, text, trace.Options{})
	equal(t, 1, table.Len())
	d := table.Details(table.At(0))

	var list []string
	number := func(key string, v float64) {
		if v >= 0 {
			list = append(list, fmt.Sprintf("%s=%g", key, v))
		}
	}
	name := func(key string, n job.Name) {
		if n != job.Unknown {
			list = append(list, key+"="+table.Names().Text(n))
		}
	}
	number("eligible", d.Eligible.Seconds())
	number("begin", d.Begin.Seconds())
	number("nodes", float64(d.Nodes))
	number("gpus", float64(d.GPUs))
	number("joules", d.Energy)
	name("type", d.GPUType)
	name("account", d.Account)
	name("qos", d.QOS)
	name("on", d.NodeList)
	name("reservation", d.Reservation)
	name("dependency", d.Dependency)
	name("options", d.Options)
	return strings.Join(list, " ")
}

const (
	sgeOne = "all.q:n1:lab:ann:a:1:sge:0:1700000000:1700000010:1700000070:0:0:60:0.1:0.1:2048.0:" +
		"0:0:0:0:9:0:0:0.0:8:0:0:0:10:2:NONE:defaultdepartment:smp:4:0:120.0:1.0:0.01:" +
		"-pe smp 4:0.000000:NONE:8192000.0:0:0\n"
	univaEnd = ":0:0:NONE:NONE:4096000:0:login:/home:qsub run.sh:60.2:0\n"
	sgeJSON  = `{"job_number":1,"task_number":0,"start_time":1700000010000000,"end_time":1700000070000000,` +
		`"owner":"ann","qname":"all.q","slots":4,"submission_time":1700000000000000,"failed":0,"exit_status":0,` +
		`"usage":{"rusage":{"ru_wallclock":60},"eusage":{"cpu":120.0,"maxrss":4096000.0}}}` + "\n"
)

var univaOne = with(sgeOne, ":1700000000:1700000010:1700000070:", ":1700000000000:1700000010000:1700000070000:",
	":0:0\n", univaEnd)

var sgeFailedStart = with(sgeOne, "1700000000:1700000010:1700000070:0", "0:0:0:9")

var sgeSamples = []sample{
	{name: "comments", text: "# Version: 8.1.9\n#\n" + sgeOne, jobs: jobOne},
	{name: "version 6.1", text: with(sgeOne, ":0:0\n", "\n"), jobs: jobOne},
	{
		name: "milliseconds",
		text: with(univaOne, "1700000010000", "1700000010250"),
		jobs: "1 1700000000 10.25 59.75 4 -1 ann",
	},
	{name: "JSON", text: sgeJSON, jobs: jobOne},
	{name: "an upgrade", text: sgeOne + univaOne + sgeJSON, jobs: jobOne, problems: "repeated×2@2"},
	{name: "a task of an array", text: with(sgeOne, "smp:4:0", "smp:4:7"), jobs: "1.7 1700000000 10 60 4 -1 ann"},
	{
		name:     "a part of a parallel job",
		text:     with(sgeOne, "NONE:8192", "1.n2:8192") + sgeOne,
		jobs:     jobOne,
		problems: "not-a-job×1@1",
	},
	{
		name: "colons in the category",
		text: with(sgeOne, "-pe", "-l h_rt=1:30:00 -soft -l h_rt=5 -pe"),
		jobs: "1 1700000000 10 60 4 5400 ann",
	},
	{name: "a limit last", text: with(sgeOne, "-pe smp 4", "-l h_rt=2::"), jobs: "1 1700000000 10 60 4 7200 ann"},
	{name: "suspended", text: with(univaOne, "1700000070000", "1700009000000"), jobs: "1 1700000000 10 60.2 4 -1 ann"},
	{name: "a command of three lines", text: with(univaOne, "run.sh", "a\nb\nc"), jobs: jobOne},
	{
		name:     "a failed start and a rescheduled run",
		text:     sgeFailedStart + with(sgeOne, "70:0", "12:25") + sgeOne,
		jobs:     jobOne,
		problems: "no-submit×1@1 rerun×1@2",
	},
	{
		name: "never started",
		text: with(sgeOne, "1700000010:1700000070:0", "0:0:26", "smp:4:0", "NONE:0:0"),
		jobs: "1 1700000000 -1 -1 4 -1 ann",
	},
	{name: "cut off", text: sgeOne + sgeOne[:90], jobs: jobOne, problems: "cut-off×1@2"},
	{name: "cut off in JSON", text: sgeJSON + sgeJSON[:90], jobs: jobOne, problems: "cut-off×1@2"},
	{name: "a bad number", text: sgeOne + with(sgeOne, "smp:4", "smp:x"), fail: `line 2: field 35, "x"`},
	{name: "a wrong type", text: with(sgeJSON, `"slots":4`, `"slots":"4"`), fail: "line 1: its slots is not"},
}

func TestGridEngine(t *testing.T) { check(t, sgeSamples) }

func TestGridEngineFields(t *testing.T) {
	const request = "-l gpu=2,gpu_type=a100,h_vmem=2G,excl=true -pe smp 2-8"
	text := with(univaOne, "-pe smp 4", request, "NONE:default", "chem:default", "qsub", "qsub -hold_jid 5,6")
	equal(t, "gpus=2 type=a100 account=chem dependency=afterany:5:6 options=exclusive", details(t, text))
	equal(t, "nodes=1 account=bio on=n1", details(t, with(sgeOne, "smp:4", "NONE:1", ":sge:", ":bio:")))
	equal(t, "gpus=1", details(t, with(sgeOne, "-pe", "-l gpus=0.25 -pe")))

	j := onlyJob(t, text)
	equal(t, 2, j.RequestedProcs)
	equal(t, 2<<20, j.RequestedMemory)
	for _, text := range []string{univaOne, sgeJSON} {
		equal(t, 1000, onlyJob(t, text).Memory)
		equal(t, 30*job.Second, onlyJob(t, text).CPUTime)
	}

	killed := with(univaOne, "70000:0:0", "70000:100:137")
	equal(t, job.Completed, j.Status)
	equal(t, job.Failed, onlyJob(t, killed).Status)
	equal(t, job.Cancelled, onlyJob(t, with(killed, "NONE:4096", "ann@login:4096")).Status)
}

const jobcompOne = "JobId=1 UserId=ann(7) GroupId=lab(5) Name=a JobState=COMPLETED Partition=p TimeLimit=UNLIMITED " +
	"StartTime=2023-11-14T22:13:30 EndTime=2023-11-14T22:14:30 NodeList=n[1-2] NodeCnt=2 ProcCnt=4 WorkDir=/home " +
	"ReservationName= Tres=cpu=4,node=2 Account=chem QOS=high WcKey= Cluster=c SubmitTime=2023-11-14T22:13:20 " +
	"EligibleTime=2023-11-14T22:13:25 DerivedExitCode=0:0 ExitCode=0:0 \n"

var jobcompSamples = []sample{
	{name: "minutes", text: with(jobcompOne, "UNLIMITED", "5"), jobs: "1 1700000000 10 60 4 300 ann"},
	{
		name: "pairs in the name and the folder",
		text: with(jobcompOne, "Name=a", "Name=a b UserId=bo(8) JobState=X", "/home", "/my ProcCnt=9 ArrayTaskId=3"),
		jobs: jobOne,
	},
	{name: "line breaks", text: with(jobcompOne, "Name=a", "Name=a\n\nb", "/home", "/x\ny"), jobs: jobOne},
	{
		name: "a task of an array",
		text: with(jobcompOne, " Derived", " ArrayJobId=9 ArrayTaskId=0 Derived"),
		jobs: "9_0 1700000000 10 60 4 -1 ann",
	},
	{
		name: "cancelled in the queue",
		text: with(jobcompOne, "n[1-2]", "(null)", "ProcCnt=4", "ProcCnt=0", "COMPLETED", "CANCELLED"),
		jobs: "1 1700000000 -1 -1 4 -1 ann",
	},
	{name: "cut off", text: jobcompOne + jobcompOne[:200], jobs: jobOne, problems: "cut-off×1@2"},
	{name: "a cut record", text: jobcompOne[:50] + "\n" + jobcompOne, fail: "line 1: it ends too early"},
	{name: "an old version", text: before(jobcompOne, "Reserv") + "\n", fail: "no SubmitTime"},
}

func TestJobcomp(t *testing.T) { check(t, jobcompSamples) }

func TestJobcompFields(t *testing.T) {
	const want = "eligible=5 nodes=2 gpus=4 type=v100 account=chem qos=high on=n[1-2]"
	equal(t, want, details(t, with(jobcompOne, "node=2", "node=2,gres/gpu=4,gres/gpu:v100=4")))
	equal(t, want, details(t, with(jobcompOne, "Tres=cpu=4,node=2", "Gres=gpu:v100:2")))
}

// The files are of one run of Slurm 22.05. In the export, job 10 has bars and line breaks in its SubmitLine.
func TestTheExportsOfOneRunAgree(t *testing.T) {
	open := func(name string, options trace.Options) []string {
		table, err := trace.Open(t.Context(), filepath.Join("testdata", "exports", name), options)
		must(t, err)
		return strings.Split(strings.TrimSpace(brief(table)), "\n")
	}
	export := open("sacct.txt", trace.Options{})
	equal(t, 17, len(export))

	var onlyInJobcomp []string
	for _, line := range open("jobcomp.log", trace.Options{}) {
		if !slices.Contains(export, line) {
			onlyInJobcomp = append(onlyInJobcomp, strings.Fields(line)[0])
		}
	}
	equal(t, []string{"1", "12"}, onlyInJobcomp) // one ended before the period; one stands for four pending tasks

	fixed := open("fixed-no-header.txt", listed("JobID,jobname%25,user,submit,start,end,ncpus,state"))
	equal(t, len(export), len(fixed))
	equal(t, export[0], fixed[0])
}

const pbsArray = "11/14/2023 17:13:20;Q;1[].s;user=ann ctime=1700000000 array_indices=1-5:2 Resource_List.ncpus=4\n"

var pbsTask = with(pbsOne, "1.s", "1[3].s")

func TestPBSArraysAndSuspension(t *testing.T) { check(t, pbsArraySamples) }

var pbsArraySamples = []sample{
	{
		name: "tasks that never started",
		text: pbsArray + pbsTask,
		jobs: "1[3] 1700000000 10 60 4 -1 ann\n1[1] 1700000000 -1 -1 4 -1 ann\n1[5] 1700000000 -1 -1 4 -1 ann",
	},
	{
		name:     "an array that was queued before the log",
		text:     pbsTask + with(pbsOne, "1.s;", "1[].s;array_indices=1-5:2 "),
		jobs:     "1[3] 1700000000 10 60 4 -1 ann",
		problems: "not-a-job×1@2",
	},
	{name: "a huge array", text: with(pbsArray, "1-5:2", "1-999999999"), fail: "over 5 million"},
	{name: "a prologue", text: with(pbsOne, "\n", " resources_used.walltime=00:00:40\n"), jobs: jobOne},
	{
		name: "a short suspension",
		text: "11/14/2023 17:13:40;z;1.s;requestor=x\n" + with(pbsOne, "\n", " resources_used.walltime=00:00:40\n"),
		jobs: "1 1700000000 10 40 4 -1 ann",
	},
	{
		name: "a suspension without its record",
		text: with(pbsOne, "end=1700000070", "end=1700009000 resources_used.walltime=00:01:00"),
		jobs: jobOne,
	},
}

func TestDeletedPBSTasksAreCancelled(t *testing.T) {
	statuses := func(deleted string) (list []job.Status) {
		text := pbsArray + "11/14/2023 17:13:25;D;" + deleted + ".s;requestor=ann\n"
		for _, j := range read(t, text, trace.Options{}).All() {
			list = append(list, j.Status)
		}
		return list
	}
	equal(t, []job.Status{job.Unknown, job.Cancelled, job.Unknown}, statuses("1[3]"))
	equal(t, []job.Status{job.Cancelled, job.Cancelled, job.Cancelled}, statuses("1[]"))
}

func TestPBSDetails(t *testing.T) {
	const queued = "11/14/2023 17:13:20;Q;1.s;ctime=1700000000 depend=afterok:5.s@s:6[].s,beforeok:9.s\n"
	pro := with(pbsOne, "n/0-3", `a/0*2+b/0*2 account="chem" etime=1700000004 Resource_List.place=scatter:excl `+
		"Resource_List.select=2:ncpus=2:ngpus=3:gpu_type=a100 resources_used.energy=0.001")
	const want = "eligible=4 nodes=2 gpus=6 joules=3600 type=a100 account=chem on=a,b dependency=afterok:5:6 " +
		"options=exclusive"
	equal(t, want, details(t, queued+pro))

	torque := with(pbsOne, "n/0-3", "a/0+a/1+b/0-1 Resource_List.nodes=2:ppn=2:gpus=1 Resource_List.qos=high "+
		"Resource_List.pmem=2mb resources_used.energy_used=0")
	equal(t, "nodes=2 gpus=2 qos=high on=a,b", details(t, torque))
	equal(t, 2048, onlyJob(t, torque).RequestedMemory)
}

// lsfWhole is a record of LSF 10.1 with all its fields.
var lsfWhole = lsfRecord(`"x"`, "0", strings.Repeat(" 0", 21)+` "" "" 0 0 -1 0 0 "select[type == any] "`+
	` "" -1 "" -1 0 "" 0 0 "" 60 "/home" 0 "" 0.0 0.0 0.0 0.0 0.0 1 "4*n" -1 0 0 0`)

var lsfKilled = with(lsfWhole, " 1700000010 ", " 0 ", " 64 ", " 32 ", `"" "" 0 0 0 0`, `"" "" -1 0 0 0`,
	"-1 0 0 0\n", "-1 2 2 2 1 5 9 4 0 0\n")

var lsfTailSamples = []sample{
	{name: "whole", text: lsfWhole, jobs: jobOne},
	{name: "suspended", text: with(lsfWhole, "1700000070", "1700009000"), jobs: jobOne},
	{
		name: "suspended, with two fields fewer",
		text: with(lsfWhole, "1700000070", "1700009000", ` "" 0 0 "" 60`, ` "" "" 60`),
		jobs: jobOne,
	},
	{name: "cut in the run time", text: before(lsfWhole, `0 "/home"`), jobs: jobOne},
	{
		name: "killed ranges of tasks",
		text: lsfKilled,
		jobs: "1[2] 1700000000 -1 -1 4 -1 ann\n1[5] 1700000000 -1 -1 4 -1 ann\n1[9] 1700000000 -1 -1 4 -1 ann",
	},
	{name: "cut in them", text: lsfWhole + lsfKilled[:len(lsfKilled)-9], jobs: jobOne, problems: "cut-off×1@2"},
	{name: "a huge range", text: with(lsfKilled, "5 9 4", "5 999999999 4"), fail: "over 5 million"},
}

func TestLSFArraysAndSuspension(t *testing.T) { check(t, lsfTailSamples) }

func TestLSFDetails(t *testing.T) {
	text := with(lsfWhole, " 1 0 0 4 1700000000 0 ", " 1 0 64 4 1700000000 1700000003 ",
		`"q" "" ""`, `"q" "" "done(5) && ended(6[2])"`, ` 0 1 "4*n"`, ` 0 3 "2*a" "b" "b"`,
		"any] ", "any] rusage[mem=9.00:ngpus_physical=3.00] ", "-1 0 0 0\n", "4 0 0 0\n")
	const want = "eligible=4 begin=3 nodes=2 gpus=6 account=p on=a,b dependency=afterok:5,afterany:6[2] " +
		"options=exclusive"
	equal(t, want, details(t, text))
	equal(t, "nodes=1 gpus=4 account=p on=n", details(t, with(lsfWhole, "any] ", "any] rusage[ngpus_physical=1/task]")))
	equal(t, "nodes=1 gpus=0 account=p on=n", details(t, with(lsfWhole, `"q" "" ""`, `"q" "" "done(name)"`)))
	equal(t, job.Cancelled, onlyJob(t, lsfFinish("32", "23")).Status)
}

var sacctTextSamples = []sample{
	{
		name: "a bar after an empty text",
		text: "JobID|User|Comment|AllocCPUS|Constraints|Submit|Start|End\n" +
			"1|ann||4|2|zen4|1700000000|1700000010|1700000070\n",
		fail: "its AllocCPUS is unclear",
	},
	{
		name: "a bar that only one column can hold",
		text: "JobID|User|Comment|AllocCPUS|AllocNodes|AllocTRES|Constraints|Submit|Start|End\n" +
			"1|ann||4|2|cpu=4|zen3|zen4|1700000000|1700000010|1700000070\n",
		jobs: jobOne,
	},
	{
		name: "a bar in one of two texts",
		text: "JobID|JobName|User|Comment|Submit\n1|a|b|ann|c|1700000000\n",
		fail: "could end in several places, so its JobName is unclear; export the log with",
	},
	{name: "a line that starts like a row", text: sacctHead + with(sacctOne, "|a|", "|for i in\n\n7|"), jobs: jobOne},
	{
		name: "bars that fill the first line",
		text: sacctHead + with(sacctOne, "|a|", "|a|b|c|d|e|f|g\nh|"),
		jobs: jobOne,
	},
	{
		name: "fixed, with an empty line",
		text: fixedHead +
			"1                  a\r\n\r\nb       ann 1700000000 1700000010         60                     4\n",
		jobs: jobOne,
	},
	{name: "no header", text: sacctOne, fail: "with --sacct-format"},
	{
		name:    "its list",
		text:    sacctOne,
		options: listed("jobid,JobName%30,user,sub,start,end,alloc,state"),
		jobs:    jobOne,
	},
	{name: "a list and a header", text: sacctHead + sacctOne, options: listed("JobID,Submit"), jobs: jobOne},
	{
		name:    "a short list",
		text:    sacctOne,
		options: listed("JobID,JobName,Submit,End,NCPUS,State"),
		fail:    "the 6 columns",
	},
	{name: "ALL", text: sacctOne, options: listed("ALL"), fail: "list the fields"},
	{
		name:    "a time first",
		text:    "2023-11-14T22:13:20|1\n",
		options: listed("Submit,JobID"),
		jobs:    "1 1700000000 -1 -1 -1 -1",
	},
}

func listed(format string) trace.Options { return trace.Options{SacctFormat: format} }

func TestSacctTexts(t *testing.T) { check(t, sacctTextSamples) }

func TestGrepPrefixesArePassedOver(t *testing.T) {
	logs := map[string]string{
		"pbs":     pbsOne,
		"lsf":     lsfWhole,
		"sge":     sgeOne,
		"json":    sgeJSON,
		"jobcomp": jobcompOne,
		"sacct":   sacctHead + sacctOne,
		"csv":     "submit,id,wait,run,procs,user\n2023-11-14 22:13:20,1,10,60,4,ann\n",
		"swf":     "; Version: 2\n1 1700000000 10 60 4 -1 -1 4 -1 -1 1 ann -1 -1 -1 -1 -1 -1\n",
	}
	for name, text := range logs {
		for _, prefix := range []string{"20231114:", "old logs/a.txt:12:", "12:", `C:\logs\a:`, "\x1b[35ma\x1b[m:"} {
			t.Run(name+"/"+prefix, func(t *testing.T) {
				prefixed := prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n--\n"+prefix) + "\n"
				equal(t, jobOne+"\n", brief(read(t, prefixed, trace.Options{})))
			})
		}
	}
}

func TestAColonInTheFirstColumnIsKept(t *testing.T) {
	equal(t, "a:1 5 -1 7 -1 -1\n", brief(read(t, "id,submit,run\na:1,5,7\n", trace.Options{})))
}

func FuzzGridEngine(f *testing.F) { fuzz(f, "sge", sgeSamples) }
func FuzzJobcomp(f *testing.F)    { fuzz(f, "jobcomp", jobcompSamples) }

package trace_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tracekit/internal/testkit/testenv"
	"tracekit/job"
	"tracekit/trace"
)

func must(t failer, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func fails(t failer, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatal(fmt.Sprintf("got the error %v, want one with %q", err, cause))
	}
}

func equal[T any](t failer, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal("want - and got +\n" + diff)
	}
}

func read(t failer, text string, options trace.Options) *job.Table {
	t.Helper()
	table, err := trace.Read(context.Background(), strings.NewReader(text), options)
	must(t, err)
	return table
}

// brief has a line for each job: ID, submit, wait, run, width, requested time, and any user.
func brief(table *job.Table) string {
	var b strings.Builder
	seconds := func(t job.Time) string {
		if t == job.Unknown {
			return "-1"
		}
		return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.3f", t.Seconds()), "0"), ".")
	}
	for _, j := range table.All() {
		fmt.Fprintln(
			&b,
			strings.TrimSpace(fmt.Sprintln(table.Names().Text(j.ID), seconds(j.Submit), seconds(j.Wait), seconds(j.Run),
				j.Width(), seconds(j.RequestedTime), table.Names().Text(j.User))),
		)
	}
	return b.String()
}

// problems lists each kind but the missing zone, as kind×count@line.
func problems(table *job.Table) string {
	var list []string
	for _, p := range table.Problems {
		if file, line := table.Locate(p.FirstLine); p.Kind != job.NoZone {
			list = append(list, fmt.Sprintf("%s×%d@%s%d", p.Kind, p.Count, file, line))
		}
	}
	return strings.Join(list, " ")
}

// sample is a text with its right reading: jobs as in [brief], or an error.
type sample struct {
	name, text           string
	options              trace.Options
	jobs, problems, fail string
}

func (s sample) judge(t *testing.T, table *job.Table, err error) {
	t.Helper()
	if s.fail != "" {
		fails(t, err, s.fail)
		return
	}
	must(t, err)
	equal(t, s.jobs, strings.TrimSpace(brief(table)))
	equal(t, s.problems, problems(table))
}

func check(t *testing.T, samples []sample) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			table, err := trace.Read(t.Context(), iotest.HalfReader(strings.NewReader(s.text)), s.options)
			s.judge(t, table, err)
		})
	}
}

// In these, 1700000000 is 2023-11-14T22:13:20Z.
const (
	sacctHead = "JobID|JobName|User|Submit|Start|End|AllocCPUS|State\n"
	sacctOne  = "1|a|ann|1700000000|1700000010|1700000070|4|COMPLETED\n"
	jobOne    = "1 1700000000 10 60 4 -1 ann"
	fixedHead = "JobID           JobName      User     Submit      Start ElapsedRaw TimelimitR      NCPUS \n" +
		"------------ ---------- --------- ---------- ---------- ---------- ---------- ---------- \n"
)

var sacctSamples = []sample{
	{name: "-p", text: strings.ReplaceAll(sacctHead+sacctOne, "\n", "|\n"), jobs: jobOne},
	{
		name: "a bar under -p",
		text: strings.ReplaceAll(sacctHead+strings.Replace(sacctOne, "|a|", "|a||b|", 1), "\n", "|\n"),
		jobs: jobOne,
	},
	{
		name: "line breaks in a name",
		text: sacctHead + strings.Replace(sacctOne, "|a|", "|a|x\n\nb\nc|d|", 1),
		jobs: jobOne,
	},
	{
		name: "a name last",
		text: "JobID|User|Submit|Start|End|NCPUS|JobName\n1|ann|1700000000|1700000010|1700000070|4|a|b\nc\n",
		jobs: jobOne,
	},
	{
		name: "a broken name after a free text",
		text: "User|Account|Group|QOS|JobName|JobID|Submit|Start|End|NCPUS|NNodes|WorkDir\n" +
			"ann|p|g|q|a|1|1700000000|1700000010|1700000070|4|1|/\n" +
			"bo|p|g|q|b\n" +
			"c|2|1700000000|1700000010|1700000070|4|1|/\n",
		jobs: jobOne + "\n2 1700000000 10 60 4 -1 bo",
	},
	{
		name: "a name first",
		text: "JobName|JobID|User|Submit|Start|End|NCPUS\na\nb|c|1|ann|1700000000|1700000010|1700000070|4\n",
		jobs: jobOne,
	},
	{
		name: "bars in two columns",
		text: "JobID|JobName|User|Submit|Constraints|Start|End|NCPUS\n" +
			"1|a|b|ann|1700000000|x|y|z|1700000010|1700000070|4\n",
		jobs: jobOne,
	},
	{name: "a cut row takes in no other", text: sacctHead + "2|b\n" + sacctOne, fail: "line 2: it ends too early"},
	{
		name:     "skipping it",
		text:     sacctHead + "2|b\n" + sacctOne,
		options:  trace.Options{SkipBad: true},
		jobs:     jobOne,
		problems: "malformed×1@2",
	},
	{name: "cut in the last row", text: sacctHead + sacctOne + "2|b|bo|17000", jobs: jobOne, problems: "cut-off×1@3"},
	{
		name:     "cut in the last cell",
		text:     sacctHead + sacctOne + "2|b|bo|1700000000|1700000010|1700000070|4|COMP",
		jobs:     jobOne,
		problems: "cut-off×1@3",
	},
	{
		name: "commas for bars",
		text: "JobID,User,Submit,Start,End,AllocTRES,State\n" +
			"1,ann,1700000000,1700000010,1700000070,billing=9,cpu=4,node=1,COMPLETED\n" +
			"1.batch,,1700000010,1700000010,1700000070,cpu=4,COMPLETED\n",
		jobs:     jobOne,
		problems: "not-a-job×1@3",
	},
	{
		name: "a spreadsheet's one cell",
		text: strings.ReplaceAll(
			sacctHead+`"1|a,""b""|ann|1700000000|1700000010|1700000070|4|COMPLETED"`+"\n",
			"\n",
			",,\n",
		),
		jobs: jobOne,
	},
	{
		name: "joined exports",
		text: sacctHead + "1|a|ann|1700000000|1700000010|Unknown|4|RUNNING\n" +
			"2_[1-2]|b|bo|1700000005|Unknown|Unknown|1|PENDING\n" +
			sacctHead + sacctOne + "JobID|Submit|User|Start|ElapsedRaw|NCPUS\n2_1|1700000005|bo|1700000100|7|1\n",
		jobs:     "2_2 1700000005 -1 -1 1 -1 bo\n" + jobOne + "\n2_1 1700000005 95 7 1 -1 bo",
		problems: "repeated×2@5",
	},
	{name: "ranges", text: sacctHead + "2_[1,4-8:4%2]|b|bo|1700000000|Unknown|Unknown|2K|PENDING\n",
		jobs: "2_1 1700000000 -1 -1 2048 -1 bo\n2_4 1700000000 -1 -1 2048 -1 bo\n2_8 1700000000 -1 -1 2048 -1 bo"},
	{name: "a shortened range", text: sacctHead + "2_[3,5,1...]|b|bo|1700000000|Unknown|Unknown|1|PENDING\n",
		jobs: "2_3 1700000000 -1 -1 1 -1 bo\n2_5 1700000000 -1 -1 1 -1 bo", problems: "shortened×1@2"},
	{
		name: "a huge range",
		text: sacctHead + "2_[0-999999999]|b|bo|1700000000|Unknown|Unknown|1|PENDING\n",
		fail: "over 5 million",
	},
	{
		name: "cancelled in the queue",
		text: sacctHead + "1|a|ann|1700000000|1700000070|1700000070|1|CANCELLED by 0\n",
		jobs: "1 1700000000 -1 -1 1 -1 ann",
	},
	{
		name: "cancelled as it started",
		text: "JobID|Submit|Start|End|NCPUS|NodeList|State\n1|1700000000|1700000070|1700000070|1|n1|CANCELLED\n",
		jobs: "1 1700000000 70 0 1 -1",
	},
	{
		name: "no IDs",
		text: "User|Submit|Start|End|NCPUS\n" +
			"ann|1700000000|1700000010|1700000070|4\n" +
			"|1700000010|1700000010|1700000070|4\n",
		jobs:     "1700000000 10 60 4 -1 ann",
		problems: "not-a-job×1@3",
	},
	{
		name: "offsets",
		text: sacctHead +
			"1|a|ann|2023-11-15T07:13:20+0900|2023-11-14T17:13:30-05:00|2023-11-14T22:14:30Z|4|COMPLETED\n",
		jobs: jobOne,
	},
	{
		name:     "a start before the submit",
		text:     sacctHead + "1|a|ann|1700000020|1700000010|1700000070|4|COMPLETED\n",
		jobs:     "1 1700000020 -1 60 4 -1 ann",
		problems: "negative×1@2",
	},
	{
		name: "eligible",
		text: "JobID|Submit|Eligible|Start|End\n" +
			"1|1700000000|1700000008|1700000010|1700000070\n" +
			"2|1700000000|Unknown|Unknown|Unknown\n",
		options:  trace.Options{Eligible: true},
		jobs:     "1 1700000008 2 60 -1 -1",
		problems: "never-eligible×1@3",
	},
	{
		name:    "no Eligible",
		text:    sacctHead + sacctOne,
		options: trace.Options{Eligible: true},
		fail:    "no Eligible column; export the log with: SLURM_TIME_FORMAT",
	},
	{
		name: "colours",
		text: "\x1b[1m" + strings.ReplaceAll(sacctHead+sacctOne, "|", "\x1b[0m|\x1b[01;31m\x1b[K") + "\x1b[m",
		jobs: jobOne,
	},
	{
		name: "relative times",
		text: sacctHead + "1|a|ann|Ystday 12:00|12:00:10|12:01:10|4|COMPLETED\n",
		fail: "export the log with SLURM_TIME_FORMAT=%s",
	},
	{
		name: "a failed export",
		text: "\nsacct: error: no database\n",
		fail: `It starts with "sacct: error: no database"`,
	},
	{name: "only a header", text: sacctHead, fail: "no jobs"},
	{name: "fixed, with shortened IDs", text: fixedHead +
		"12345678_10+ Überlauf+       ann 1700000000 1700000010         60          5          4 \n" +
		"12345678_10+      batch           1700000010 1700000010         60                     4 \n" +
		"12345678_10+        a\nb       ann 1700000000 1700000020         60          5          4 \n",
		jobs: "1700000000 10 60 4 300 ann\n1700000000 20 60 4 300 ann", problems: "shortened×2@3 not-a-job×1@4"},
	{
		name: "fixed, cut in a number",
		text: fixedHead + "1                     a       ann 1700000000 1700000010         60                     4\n" +
			"2                     a       ann 1700000000 1700000010         60          5        12",
		jobs:     jobOne,
		problems: "cut-off×1@4",
	},
	{
		name: "fixed, with shortened times",
		text: fixedHead + "1                     a       ann 2023-11-1+ 2023-11-1+         60          5          4\n",
		fail: "shortened the submit times",
	},
}

func TestSacct(t *testing.T) { check(t, sacctSamples) }

const jsonOne = `{"job_id": 1, "user": "ann", "state": {"current": "COMPLETED"}, ` +
	`"tres": {"allocated": [{"type": "cpu", "count": 4}]},
 "time": {"submission": 1700000000, "start": 1700000010, "end": 1700000070, "elapsed": 60, "limit": null}}`

var jsonSamples = []sample{
	{
		name:     "two exports",
		text:     `{"jobs": [` + jsonOne + "]}\n" + `{"meta": {}, "jobs": [` + "\n" + jsonOne + "]}",
		jobs:     jobOne,
		problems: "repeated×1@4",
	},
	{name: "a bare list", text: "[\n" + jsonOne + "]", jobs: jobOne},
	{name: "cut off", text: `{"jobs": [` + jsonOne + ",\n" + jsonOne[:40], jobs: jobOne, problems: "cut-off×1@3"},
	{
		name: "a mask of tasks",
		text: `{"jobs": [{"job_id": 7, "array": {"job_id": 7, "task": "0x12", "task_id": null}, "required": {"CPUs": 2},
		"state": {"current": ["PENDING"]}, ` +
			`"time": {"submission": 1700000000, "start": 0, "end": 0, "limit": {"set": true, "number": 5}}}]}`,
		jobs: "7_1 1700000000 -1 -1 2 300\n7_4 1700000000 -1 -1 2 300",
	},
	{
		name: "a wrong type",
		text: `{"jobs": [` + jsonOne + ",\n" + strings.Replace(jsonOne, "60", `"x"`, 1) + "]}",
		fail: "line 3: ",
	},
	{
		name:     "skipping it",
		text:     "[" + strings.Replace(jsonOne, "60", `"x"`, 1) + ",\n" + jsonOne + "]",
		options:  trace.Options{SkipBad: true},
		jobs:     jobOne,
		problems: "malformed×1@1",
	},
	{
		name: "steps",
		text: "[" + strings.Replace(
			jsonOne,
			`"user"`,
			`"steps": [{"user": "bo", "time": {"start": 5}}, {}], "wckey": {}, "user"`,
			1,
		) + "]",
		jobs: jobOne,
	},
	{name: "squeue", text: `{"jobs": [{"job_id": 1, "submit_time": 1700000000}]}`, fail: "save it as CSV"},
	{name: "something else", text: `{"nodes": []}`, fail: "a table in JSON cannot be read"},
}

func TestSacctJSON(t *testing.T) { check(t, jsonSamples) }

// The stamps are five hours behind UTC.
const pbsOne = "11/14/2023 17:14:30;E;1.s;user=ann ctime=1700000000 start=1700000010 " +
	"exec_host=n/0-3 end=1700000070 Exit_status=0\n"

var pbsSamples = []sample{
	{
		name: "queued, deleted and running",
		text: "11/14/2023 17:13:25;Q;2.s;queue=q\n" +
			"11/14/2023 17:13:26;Q;3.s;queue=q\n" +
			"11/14/2023 17:13:40;D;2.s;requestor=bo\n" +
			"11/14/2023 17:13:50;S;3.s;user=bo ctime=1700000006 start=1700000030 " +
			"Resource_List.nodes=2:ppn=3 Resource_List.walltime=1:00:00:00\n" + pbsOne,
		jobs: jobOne + "\n2 1700000005 -1 -1 -1 -1\n3 1700000006 24 -1 6 86400 bo",
	},
	{
		name:     "a rerun",
		text:     "11/14/2023 17:13:25;R;1.s;user=ann ctime=1700000000 start=1700000001 end=1700000005\n" + pbsOne,
		jobs:     jobOne,
		problems: "rerun×1@1",
	},
	{name: "an end before its start", text: pbsOne + "11/14/2023 17:13:20;Q;1.s;queue=q\n", jobs: jobOne},
	{
		name: "times in a quoted value",
		text: strings.Replace(pbsOne, " end=", ` account="a start=5" end=`, 1),
		jobs: jobOne,
	},
	{
		name:     "cut off",
		text:     pbsOne + strings.Replace(pbsOne, "1.s", "2.s", 1)[:len(pbsOne)-18],
		jobs:     jobOne,
		problems: "cut-off×1@2",
	},
	{name: "a bad number", text: strings.Replace(pbsOne, "start=17", "start=x", 1) + pbsOne, fail: "line 1: its start"},
}

func TestPBS(t *testing.T) { check(t, pbsSamples) }

func lsfRecord(command, index, tail string) string {
	return `"JOB_FINISH" "10.1" 1700000070 1 0 0 4 1700000000 0 0 1700000010 "ann" "q"` + strings.Repeat(
		` ""`,
		9,
	) + ` 0 1 "4*n" 64 1.0 "a" ` + command +
		strings.Repeat(" 0", 19) + ` "" "p" 0 4 "" "" ` + index + tail + "\n"
}

var (
	lsfTail    = strings.Repeat(" 0", 21) + ` "" ""` + " 1 7 \"x\" 0 600 0"
	lsfSamples = []sample{
		{name: "an array element", text: lsfRecord(`"x"`, "3", lsfTail), jobs: "1[3] 1700000000 10 60 4 600 ann"},
		{
			name: "three fields fewer",
			text: lsfRecord(`"x"`, "0", strings.Repeat(" 0", 19)+` "" 2 1032 "0" 1033 "0" 0 600 64 2048`),
			jobs: "1 1700000000 10 60 4 600 ann",
		},
		{
			name: "a range of sizes",
			text: strings.NewReplacer(` 1 "4*n"`, ` 3 "4*n" "m" "m"`, `"p" 0 4`, `"p" 0 16`).Replace(
				lsfRecord(`"x"`, "0", ""),
			),
			jobs: "1 1700000000 10 60 6 -1 ann",
		},
		{name: "an old version", text: lsfRecord(`"x"`, "0", " 0 0"), jobs: jobOne},
		{name: "a command of two lines", text: lsfRecord("\"x\n\"\"y\"\"\"", "0", ""), jobs: jobOne},
		{
			name:     "cut in the limit",
			text:     lsfRecord(`"x"`, "0", "") + strings.TrimSuffix(lsfRecord(`"x"`, "3", lsfTail), "0 0\n"),
			jobs:     jobOne,
			problems: "cut-off×1@2",
		},
		{
			name: "a wrong count of hosts",
			text: strings.Replace(lsfRecord(`"x"`, "0", lsfTail), ` 1 "4*n"`, ` 2 "4*n"`, 1),
			fail: "line 1: field",
		},
	}
)

func TestLSF(t *testing.T) { check(t, lsfSamples) }

var csvSamples = []sample{
	{name: "only submit", text: "submit\n0\n2.5\n", jobs: "0 -1 -1 -1 -1\n2.5 -1 -1 -1 -1"},
	{name: "blanks", text: "submit run procs\n0  60 4\n", jobs: "0 -1 60 4 -1"},
	{name: "a commented header", text: "# submit,run\n0,60\n# the end\n", jobs: "0 -1 60 -1 -1"},
	{
		name: "units in names",
		text: "Submit (ms)\tWait [min]\truntime_hours\ttimeLimitMinutes\tCPUs\n1500\t2\t0.5\t1:30\t4\n",
		jobs: "1.5 120 1800 4 90",
	},
	{
		name:    "chosen columns",
		text:    "t,used,name,submit\n5,2,ann,x\n",
		options: trace.Options{Columns: map[string]string{"submit": "T", "run": "used:min", "user": "name"}},
		jobs:    "5 -1 120 -1 -1 ann",
	},
	{
		name:    "a chosen column is missing",
		text:    "submit,run\n5,2\n",
		options: trace.Options{Columns: map[string]string{"procs": "n"}},
		fail:    `no column "n" for procs; the columns are "submit", "run"`,
	},
	{name: "unfamiliar columns", text: "a,b\n1,2\n", fail: "--column submit=NAME"},
	{name: "no header", text: "1,2,3\n4,5,6\n", fail: "no header"},
	{
		name: "SWF's fields in another order",
		text: "submit,id,run,wait,procs" + strings.Repeat(",x", 13) + "\n5,1,60,10,4" + strings.Repeat(",0", 13) + "\n",
		jobs: "1 5 10 60 4 -1",
	},
	{name: "end and run", text: "submit,end,run\n5,75,60\n", jobs: "5 10 60 -1 -1"},
	{name: "a start of 0", text: "submit,start,end\n1700000000,0,1700000070\n", jobs: "1700000000 -1 -1 -1 -1"},
	{
		name: "a later row tells the order",
		text: "submit\n11/12/2023 1:00:00 AM\n11/14/23 10:13:20 PM\n",
		jobs: "1699750800 -1 -1 -1 -1\n1700000000 -1 -1 -1 -1",
	},
	{
		name: "no row tells",
		text: "submit\n11/11/2023 01:00:00\n11/12/2023 01:00:00\n",
		fail: `line 3: in column "submit", "11/12/2023 01:00:00" is ambiguous: it could be day-first or month-first`,
	},
	{
		name:     "the user tells",
		text:     "submit\n12.11.2023 01:00\n",
		options:  trace.Options{DateOrder: "dmy"},
		jobs:     "1699750800 -1 -1 -1 -1",
		problems: "no-seconds×1@2",
	},
	{name: "rows disagree", text: "submit\n14/11/2023 01:00:00\n11/14/2023 01:00:00\n", fail: "line 3: "},
	{
		name: "named months",
		text: "submit;start;end\nTue Nov 14 22:13:20 2023;14-Nov-23 22:13:30;November 14th, 2023 10:14:30 pm\n",
		jobs: "1700000000 10 60 -1 -1",
	},
	{name: "no such day", text: "submit\n2023-02-29T00:00:00\n", fail: "is not a date"},
	{
		name: "decimal commas",
		text: "submit;run;procs\n0;3.605;1.024\n1,5;12,125;4\n",
		jobs: "0 -1 3605 1024 -1\n1.5 -1 12.125 4 -1",
	},
	{
		name: "thousands",
		text: "submit,run\n0,\"3,605\"\n\"1,234,567\",12.125\n",
		jobs: "0 -1 3605 -1 -1\n1234567 -1 12.125 -1 -1",
	},
	{name: "decimals or thousands", text: "submit;run\n0;3,605\n", fail: "could stand for decimals or for thousands"},
	{name: "hours or minutes", text: "submit,run\n0,10:30\n", fail: "could be hours and minutes"},
	{
		name: "durations in words",
		text: "submit,wait,run,time limit\n0,90s,1 days 02:03:04.5,2h\n",
		jobs: "0 90 93784.5 -1 7200",
	},
	{name: "milliseconds", text: "submit\n1700000000000\n", fail: "--column submit=submit:ms"},
	{name: "lost digits", text: "submit\n1.7E+09\n", fail: "lost its last digits"},
	{name: "day numbers", text: "submit\n45244.925926\n45244.926042\n", fail: "day numbers"},
	{name: "totals", text: "id,submit,run\n1,5,60\nTotal,5,60\n", jobs: "1 5 -1 60 -1 -1", problems: "total×1@3"},
	{name: "a lone quote", text: "user,submit\n\"ann,0\n5\" bo,1\n", jobs: "0 -1 -1 -1 -1 \"ann\n1 -1 -1 -1 -1 5\" bo"},
	{
		name:    "a quote that never ends",
		text:    "submit,user,run\n0,\"ann\n1,bo,5\n2,cy,5\n",
		options: trace.Options{SkipBad: true},
		fail:    "line 2: a quote",
	},
	{
		name: "Windows-1252",
		text: "submit,user\n0,M\xfcller\n1,M\xf6ller\n",
		jobs: "0 -1 -1 -1 -1 Müller\n1 -1 -1 -1 -1 Möller",
	},
	{name: "a cell too many", text: "submit,run\n0,1,5\n1,2\n", fail: "line 2: it has 3 cells"},
	{name: "bars do not make minutes", text: "JobID|Submit|requested_time\n1|5|60\n", jobs: "1 5 -1 -1 -1 60"},
	{
		name: "a dot does not make a step",
		text: "job_id,submit,ncpus\n7.0,5,1\n7.1,5,1\n",
		jobs: "7 5 -1 -1 1 -1\n7.1 5 -1 -1 1 -1",
	},
	{name: "a lost value is no comment", text: "submit,run\n#REF!,5\n1,5\n", fail: "line 2: "},
	{
		name: "a run in minutes",
		text: "submit,start,end,elapsed\n0,10,7210,120\n",
		fail: `"elapsed" contradicts start and end in 1 of 1 rows; give its unit, as in --column run=NAME:min`,
	},
	{name: "a run in a spreadsheet's days", text: "submit,start,end,run\n0,10,3610,0.0416667\n", fail: "run=NAME:d"},
	{name: "a wait in milliseconds", text: "submit,start,wait\n0,10,10000\n", fail: "wait=NAME:ms"},
	{
		name:    "seconds all the same",
		text:    "submit,start,end,run\n0,10,7210,120\n",
		options: trace.Options{Columns: map[string]string{"run": "run:s"}},
		jobs:    "0 10 120 -1 -1",
	},
	{
		name: "one suspended job",
		text: "submit,start,end,run\n0,0,7200,60\n0,0,60,60\n",
		jobs: "0 0 60 -1 -1\n0 0 60 -1 -1",
	},
	{
		name:    "chosen instants go first",
		text:    "submit,wait,run,a,b\n0,1,2,10,70\n",
		options: trace.Options{Columns: map[string]string{"start": "a", "end": "b"}},
		jobs:    "0 10 60 -1 -1",
	},
	{
		name:    "no such unit",
		text:    "submit,b\n0,1\n",
		options: trace.Options{Columns: map[string]string{"run": "b:weeks"}},
		fail:    `"weeks" is not a unit`,
	},
	{
		name:    "a unit for a count",
		text:    "submit,b\n0,1\n",
		options: trace.Options{Columns: map[string]string{"procs": "b:min"}},
		fail:    "takes no unit",
	},
	{name: "a start on another clock", text: "submit,start\n100,2024-03-13 09:30:00\n", fail: "not on one clock"},
	{
		name:     "a start that is no date",
		text:     "submit,start\n1700000000,100\n",
		jobs:     "1700000000 -1 -1 -1 -1",
		problems: "negative×1@2",
	},
	{name: "a capture", text: "\xd4\xc3\xb2\xa1\x02\x00", fail: "packet capture"},
	{name: "binary", text: "1|\x00|\x01|\n", fail: "binary file"},
	{
		name: "a long header",
		text: "submit," + strings.Repeat(strings.Repeat("x", 99)+",", 2000) + "run\n5," + strings.Repeat(
			",",
			2000,
		) + "60\n",
		jobs: "5 -1 60 -1 -1",
	},
	{name: "a workbook", text: "PK\x03\x04abc", fail: "save the sheet as CSV"},
}

func TestTables(t *testing.T) { check(t, csvSamples) }

func TestClockChanges(t *testing.T) {
	berlin := trace.Options{Zone: zone(t, "Europe/Berlin")}
	const head = "JobID|Submit|Start|End|ElapsedRaw\n" // 1729987200 is the first 02:00
	day := func(text string) string { return head + strings.ReplaceAll(text, "T", "2024-10-27T") }
	check(t, []sample{
		{
			name:    "a wait across it",
			text:    day("1|T02:50:00|T02:10:00|T02:11:00|60\n"),
			options: berlin,
			jobs:    "1 1729990200 1200 60 -1 -1",
		},
		{
			name:    "the run tells",
			text:    day("1|T01:50:00|T02:10:00|T03:10:00|3600\n2|T01:50:00|T02:10:00|T03:10:00|7200\n"),
			options: berlin,
			jobs:    "1 1729986600 4800 3600 -1 -1\n2 1729986600 1200 7200 -1 -1",
		},
		{
			name: "the order tells",
			text: day(
				"1|T02:55:00|T02:55:00|T02:56:00|60\n" +
					"2|T02:05:00|T02:05:00|T02:06:00|60\n" +
					"3|T02:58:00|T02:58:00|T02:59:00|60\n",
			),
			options:  berlin,
			jobs:     "1 1729990500 0 60 -1 -1\n2 1729991100 0 60 -1 -1\n3 1729994280 0 60 -1 -1",
			problems: "clock-change×3@2",
		},
		{
			name:     "a time that never was",
			text:     "submit\n2024-03-31 02:30:00\n",
			options:  berlin,
			jobs:     "1711848600 -1 -1 -1 -1",
			problems: "clock-change×1@2",
		},
	})

	// Against the time package: a reading is right, or it is counted.
	zones := []*time.Location{
		berlin.Zone,
		zone(t, "America/Chicago"),
		zone(t, "Australia/Lord_Howe"),
		zone(t, "Asia/Kolkata"),
	}
	rapid.Check(t, func(t *rapid.T) {
		location := rapid.SampledFrom(zones).Draw(t, "zone")
		at := time.Unix(rapid.Int64Range(1.6e9, 1.8e9).Draw(t, "near"), 0).In(location)
		if _, change := at.ZoneBounds(); !change.IsZero() {
			at = change
		}
		text, want := head, ""
		for i := range 5 {
			submit := at.Add(
				time.Duration(rapid.IntRange(-200, 200).Draw(t, "submit")) * time.Minute * time.Duration(1+i/3*20),
			)
			wait := rapid.IntRange(0, 9000).Draw(t, "wait")
			run := rapid.IntRange(0, 9000).Draw(t, "run")
			local := func(after int) string {
				return submit.Add(time.Duration(after) * time.Second).Format("2006-01-02T15:04:05")
			}
			row := fmt.Sprintf("%d|%s|%s|%s|%d\n", i, local(0), local(wait), local(wait+run), run)
			jobs := fmt.Sprintln(i, submit.Unix(), wait, run, -1, -1)
			if len(read(t, head+row, trace.Options{Zone: location}).Problems) == 0 {
				text, want = text+row, want+jobs
			} else if submit.Sub(at).Abs() > 4*time.Hour {
				t.Fatal("a doubt far from the change: " + row)
			}
		}
		if want != "" {
			equal(t, want, brief(read(t, text, trace.Options{Zone: location})))
		}
	})
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return folder
}

func TestFolders(t *testing.T) {
	for name, c := range map[string]struct {
		files                map[string]string
		jobs, problems, fail string
	}{
		"a job over two days": {
			files: map[string]string{
				"20231113":       "11/14/2023 17:13:20;Q;1.s;queue=q\n",
				"11/20231114.gz": string(compress(t, "gzip", pbsOne)),
				"20231115":       "",
				"20231116":       "\n" + pbsOne,
				"20231117.gz":    string(compress(t, "gzip", "")),
				".swap":          "\x00",
				"README":         "One file a day.\n",
			},
			jobs:     jobOne,
			problems: "repeated×1@202311162",
		},
		"SWF files with their own clocks": {
			files: map[string]string{
				"a": "; UnixStartTime: 1700000000\n" + line,
				"b": "; UnixStartTime: 1700086400\n" + line + "2 0",
			},
			jobs:     "1 1700000000 5 60 4 600 1\n1 1700086400 5 60 4 600 1",
			problems: "cut-off×1@b3",
		},
		"another file tells the order": {
			files: map[string]string{"a": "submit\n12/11/2023 01:00:00\n", "b": "submit\n14/11/2023 22:13:20\n"},
			jobs:  "1699750800 -1 -1 -1 -1\n1700000000 -1 -1 -1 -1",
		},
		"an error names the file": {
			files: map[string]string{"a": sacctHead + sacctOne, "b": sacctHead + "2|b\n" + sacctOne},
			fail:  string(filepath.Separator) + "b: line 2: ",
		},
		"two formats": {files: map[string]string{"a": sacctHead + sacctOne, "b": line}, fail: "b: its format is swf"},
		"no log":      {files: map[string]string{"README": "Nothing yet.\n"}, fail: "holds no job log"},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := trace.Open(t.Context(), folderOf(t, c.files), trace.Options{})
			sample{jobs: c.jobs, problems: c.problems, fail: c.fail}.judge(t, table, err)
		})
	}
}

// agree checks that every job that two logs share has one reading, and counts them.
func agree(t *testing.T, paths []string) (shared int) {
	t.Helper()
	readings := map[string]string{}
	for _, path := range paths {
		var options trace.Options
		if strings.Contains(path, "tokyo") {
			options.Zone = zone(t, "Asia/Tokyo")
		}
		table, err := trace.Open(t.Context(), path, options)
		must(t, err)
		for i, text := range strings.Split(strings.TrimSpace(brief(table)), "\n") {
			key := fmt.Sprint(strings.Fields(text)[0], "/", table.At(i).Wait == job.Unknown, "/", table.At(i).Status)
			text = fmt.Sprint(text, " ", table.At(i).RequestedProcs)
			if earlier, ok := readings[key]; ok {
				equal(t, earlier, text)
				shared++
			}
			readings[key] = text
		}
	}
	return shared
}

func TestRealExportsAgree(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Data(t, "job-logs", "slurm-22.05", "*"))
	equal(t, 5*18+1, agree(t, paths)) // six exports of 18 jobs, and two of a requeued run
}

// The files in testdata/slurm are exports of one Slurm 22.05.8, as text and as JSON.
func TestJSONAgreesWithText(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "slurm", "*"))
	// Of 67 jobs, sacct's shortened ranges hide 7 under -P, and 25 in the fixed table.
	equal(t, 67+60+60+42, agree(t, paths))
}

func TestALogThatCompressesVeryWellIsRead(t *testing.T) {
	t.Parallel()
	const jobs = 1_000_000
	table := read(t, string(compress(t, "zstd", strings.Repeat(line, jobs))), trace.Options{})
	equal(t, jobs, table.Len())
}

func TestAJobsStepsMayPassTheLimitOfAValue(t *testing.T) {
	t.Parallel()
	step := `{"name": "` + strings.Repeat("x", 1<<20) + `"},`
	with := func(key string) string {
		return "[" + strings.Replace(jsonOne, `"user"`, `"`+key+`": [`+strings.Repeat(step, 33)+`{}], "user"`, 1) + "]"
	}
	equal(t, jobOne+"\n", brief(read(t, with("steps"), trace.Options{})))
	_, err := trace.Read(t.Context(), strings.NewReader(with("other")), trace.Options{})
	fails(t, err, "longer than the limit of 32 MiB")
}

func TestAnArrowFilesRowsAreCountedFirst(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "submit", Type: arrow.Null, Nullable: true}}, nil)
	var b bytes.Buffer
	w := ipc.NewWriter(&b, ipc.WithSchema(schema))
	const rows = job.MaxJobs/2 + 1
	batch := array.NewRecord(schema, []arrow.Array{array.NewNull(rows)}, rows)
	must(t, errors.Join(w.Write(batch), w.Write(batch), w.Close()))
	_, err := trace.Read(t.Context(), &b, trace.Options{})
	fails(t, err, "more than 50 million rows")
}

// fuzz checks that whatever is read as the format makes a sound table. Run it with
// -fuzzminimizetime 0, or nearly all the time goes into shortening harmless inputs.
func fuzz(f *testing.F, format string, samples []sample) {
	for _, s := range samples {
		if len(s.text) < 1<<14 {
			f.Add(s.text, false)
		}
	}
	if folder := os.Getenv("TRACEKIT_DATA"); folder != "" && format != "parquet" && format != "arrow" {
		paths, _ := filepath.Glob(filepath.Join(folder, "job-logs", format[:min(3, len(format))]+"*_*"))
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			f.Add(string(content), true)
		}
	}
	berlin, _ := time.LoadLocation("Europe/Berlin")
	f.Fuzz(func(t *testing.T, text string, lenient bool) {
		options := trace.Options{Format: format, SkipBad: lenient}
		if lenient {
			options.Zone = berlin
		}
		table, err := trace.Read(t.Context(), strings.NewReader(text), options)
		if err != nil {
			return
		}
		for _, j := range table.All() {
			if j.Submit < 0 || j.Line < 1 || min(j.Procs, j.RequestedProcs, int32(j.Status)) < job.Unknown ||
				!(min(j.Memory, j.RequestedMemory) >= job.Unknown) {
				t.Fatalf("an unsound job: %+v", j)
			}
		}
		if table.Len() < 100 {
			equal(t, table.Len(), through(t, table, "csv").Len())
		}
	})
}

func stored(f *testing.F, name string) []sample {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	must(f, err)
	return []sample{{text: string(content)}}
}

func FuzzSacct(f *testing.F)     { fuzz(f, "sacct", slices.Concat(sacctSamples, sacctTextSamples)) }
func FuzzSacctJSON(f *testing.F) { fuzz(f, "sacct-json", jsonSamples) }
func FuzzPBS(f *testing.F)       { fuzz(f, "pbs", slices.Concat(pbsSamples, pbsArraySamples)) }
func FuzzLSF(f *testing.F)       { fuzz(f, "lsf", slices.Concat(lsfSamples, lsfTailSamples)) }
func FuzzCSV(f *testing.F)       { fuzz(f, "csv", csvSamples) }
func FuzzParquet(f *testing.F)   { fuzz(f, "parquet", stored(f, "jobs-v1.parquet")) }
func FuzzArrow(f *testing.F)     { fuzz(f, "arrow", stored(f, "jobs-v1.arrow")) }

func FuzzGWF(f *testing.F) {
	fuzz(f, "gwf", []sample{{text: "# GWF\n1\t5" + strings.Repeat("\t-1", 27) + "\n"}})
}

func FuzzRecognition(f *testing.F) {
	schedulers := slices.Concat(sacctSamples, jsonSamples, jobcompSamples, pbsSamples, lsfSamples, sgeSamples)
	fuzz(f, "", slices.Concat(schedulers, csvSamples))
}

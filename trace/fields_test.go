package trace_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"

	"tracekit/job"
	"tracekit/trace"
)

// These tests check the fields and units that the samples' short form leaves out.

// moment is 2023-11-14 22:13:20 UTC.
const moment = 1_700_000_000 * job.Second

func onlyJob(t *testing.T, text string) *job.Job {
	t.Helper()
	table := read(t, text, trace.Options{})
	equal(t, 1, table.Len())
	return table.At(0)
}

func TestOffsetsFromUTC(t *testing.T) {
	for _, text := range []string{
		"2023-11-14T17:13:20-05:00",
		"2023-11-14 17:13:20 -0500",
		"14 Nov 2023 6:43:20 PM -03:30",
		"2023-11-15 03:43:20 +0530",
		"Tue Nov 14 22:13:20 UTC 2023",
	} {
		t.Run(text, func(t *testing.T) { equal(t, moment, onlyJob(t, "submit\n"+text+"\n").Submit) })
	}
}

func TestAPBSJobThatIsRerunWaitsAgain(t *testing.T) {
	const attributes = "user=ann ctime=1700000000 start=1700000010 exec_host=n/0-3"
	j := onlyJob(t, "11/14/2023 17:13:30;S;1.s;"+attributes+"\n11/14/2023 17:14:30;R;1.s;"+attributes+"\n")
	equal(t, job.Unknown, j.Wait)
	equal(t, job.Unknown, j.Procs)
	equal(t, 4, j.RequestedProcs)
}

func TestPBSResourcesArePerProcessor(t *testing.T) {
	const resources = " Resource_List.mem=2gb resources_used.mem=8000kb resources_used.cput=00:02:00"
	j := onlyJob(t, strings.TrimSpace(pbsOne)+resources+"\n")
	equal(t, 4, j.Procs)
	equal(t, 512*1024, j.RequestedMemory)
	equal(t, 2000, j.Memory)
	equal(t, 30*job.Second, j.CPUTime)
}

// lsfFinish returns a JOB_FINISH record. The comments have the fields' names in LSF's manual.
func lsfFinish(status, reason string) string {
	return strings.Join([]string{
		`"JOB_FINISH" "10.1" 1700000070`, // event type, version, event time
		`1 500 0 4`,                      // jobId, userId, options, numProcessors
		`1700000000 0 0 1700000010`,      // submitTime, beginTime, termTime, startTime
		`"ann" "q"`,                      // userName, queue
		`"" "" "" "" "" "" "" "" ""`,     // resReq to jobFile
		`0 1 "4*n"`,                      // numAskedHosts, numExHosts, execHosts
		status, `1.0 "name" "command"`,   // jStatus, hostFactor, jobName, command
		`100 20` + strings.Repeat(" 7", 17), // ru_utime, ru_stime, and the rest of lsfRusage
		`"" "project" 1 4`,                  // mailUser, projectName, exitStatus, maxNumProcessors
		`"" "" 0 8000 9000`,                 // loginShell, timeEvent, idx, maxRMem, maxRSwap
		`"" "" "" "" 0 ""`,                  // inFileSpool to additionalInfo
		reason,                              // exitInfo
	}, " ") + "\n"
}

func TestLSFResourcesArePerProcessor(t *testing.T) {
	j := onlyJob(t, lsfFinish("64", "0"))
	equal(t, 30*job.Second, j.CPUTime)
	equal(t, 2000, j.Memory)
}

func TestLSFStatuses(t *testing.T) {
	const done, exited = "64", "32"
	const runLimit, killedByOwner = "5", "14"
	equal(t, job.Completed, onlyJob(t, lsfFinish(done, "0")).Status)
	equal(t, job.Failed, onlyJob(t, lsfFinish(exited, runLimit)).Status)
	equal(t, job.Cancelled, onlyJob(t, lsfFinish(exited, killedByOwner)).Status)
}

func TestParquetTimestampUnits(t *testing.T) {
	at := time.UnixMilli(int64(moment + 250))
	for unit, stored := range map[schema.TimeUnitType]int64{
		schema.TimeUnitMillis: at.UnixMilli(),
		schema.TimeUnitMicros: at.UnixMicro(),
		schema.TimeUnitNanos:  at.UnixNano(),
	} {
		timestamp := schema.NewTimestampLogicalType(true, unit)
		required := parquet.Repetitions.Required
		submit, err := schema.NewPrimitiveNodeLogical("submit", required, timestamp, parquet.Types.Int64, -1, -1)
		must(t, err)
		root, err := schema.NewGroupNode("schema", required, schema.FieldList{submit}, -1)
		must(t, err)

		var b bytes.Buffer
		w := file.NewParquetWriter(&b, root)
		group := w.AppendRowGroup()
		column, err := group.NextColumn()
		must(t, err)
		_, err = column.(*file.Int64ColumnChunkWriter).WriteBatch([]int64{stored}, nil, nil)
		must(t, errors.Join(err, column.Close(), group.Close(), w.Close()))

		equal(t, moment+250, onlyJob(t, b.String()).Submit)
	}
}

func TestArrowTimestampUnits(t *testing.T) {
	at := time.UnixMilli(int64(moment))
	for unit, stored := range map[arrow.TimeUnit]int64{
		arrow.Second:      at.Unix(),
		arrow.Millisecond: at.UnixMilli(),
		arrow.Microsecond: at.UnixMicro(),
		arrow.Nanosecond:  at.UnixNano(),
	} {
		submit := arrow.Field{Name: "submit", Type: &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}}
		rows := array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema([]arrow.Field{submit}, nil))
		rows.Field(0).(*array.TimestampBuilder).Append(arrow.Timestamp(stored))

		var b bytes.Buffer
		w := ipc.NewWriter(&b, ipc.WithSchema(rows.Schema()))
		must(t, errors.Join(w.Write(rows.NewRecord()), w.Close()))

		equal(t, moment, onlyJob(t, b.String()).Submit)
	}
}

func TestColumnsAfterTheLastNameAreIgnored(t *testing.T) {
	want := brief(read(t, "submit,run,user\n0,10,al\n5,20,bo\n", trace.Options{}))
	for text, hasExtra := range map[string]bool{
		"submit,run,user,\n0,10,al,\n5,20,bo,\n":               false,
		"submit,run,user,\n0,10,al\n5,20,bo\n":                 false,
		"submit,run,user,,\n0,10,al,,a note\n5,20,bo,,\n":      true,
		"submit,run,user,\n0,10,al,\"two\nlines\"\n5,20,bo,\n": true,
	} {
		table := read(t, text, trace.Options{})
		equal(t, want, brief(table))
		equal(t, hasExtra, strings.Contains(problems(table), string(job.Extra)))
	}

	// A comma within a value must not pass for an unnamed column.
	for _, text := range []string{"submit,run,\n0,10\n5,1,200\n", "submit,run,\n0,10,\n5,1,200,\n"} {
		_, err := trace.Read(t.Context(), strings.NewReader(text), trace.Options{})
		fails(t, err, "the header names 2")
	}
}

// Package swf reads and writes the Standard Workload Format of the Parallel
// Workloads Archive: one job a line in 18 blank-separated fields, with −1 for
// unknown, under a header of "; Key: value" comments.
//
// [Read] and [Write] handle a whole log. [Reader] and [Writer] handle one line
// at a time. They take plain text; package trace also opens compressed files.
package swf

// The fields of a line, in order.
const (
	fieldID = iota
	fieldSubmit
	fieldWait
	fieldRun
	fieldProcs
	fieldCPUTime
	fieldMemory
	fieldRequestedProcs
	fieldRequestedTime
	fieldRequestedMemory
	fieldStatus
	fieldUser
	fieldGroup
	fieldExecutable
	fieldQueue
	fieldPartition
	fieldPreceding
	fieldThinkTime
	fieldCount
)

var fieldNames = [fieldCount]string{
	"job number", "submit time", "wait time", "run time", "allocated processors", "CPU time",
	"used memory", "requested processors", "requested time", "requested memory", "status", "user",
	"group", "executable", "queue", "partition", "preceding job", "think time",
}

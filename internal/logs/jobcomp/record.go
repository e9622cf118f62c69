package jobcomp

import (
	"strings"

	"tracekit/internal/logs/columnar"
)

// record has the values of a record by their keys.
type record map[string]string

// noNodes is the NodeList of a job that never started.
const noNodes = "(null)"

// parseRecord reads key=value pairs. Nothing is quoted, and the job's name and folder may hold
// anything, even what looks like a pair. So those two are cut out first, by the keys around them.
func parseRecord(text string) record {
	r := record{}
	before, rest, _ := strings.Cut(text, " Name=")
	r.addPairs(before)

	// The name ends at the last JobState before the first ProcCnt.
	untilProcs, _, _ := strings.Cut(rest, " ProcCnt=")
	end := strings.LastIndex(untilProcs, " JobState=")
	if end < 0 {
		return r
	}
	r["Name"] = rest[:end]

	between, rest, hasFolder := strings.Cut(rest[end:], " WorkDir=")
	r.addPairs(between)
	if hasFolder {
		r["WorkDir"] = ""
	}
	if end := strings.LastIndex(rest, " ReservationName="); end >= 0 {
		r.addPairs(rest[end:])
	}
	return r
}

// addPairs reads pairs with a space between them. A word without "=" belongs to the value before
// it, as in GroupId=domain users(513).
func (r record) addPairs(text string) {
	key := ""
	for word := range strings.FieldsSeq(text) {
		name, value, isPair := strings.Cut(word, "=")
		if isPair {
			key = name
			r[key] = value
		} else if len(r[key]) < maxValue {
			r[key] += " " + word
		}
	}
}

// maxValue is the length at which a value takes no more words, which bounds the cost of adding them.
const maxValue = 1 << 10

// columns are those of sacct that a record gives.
var columns = []struct {
	name  string
	value func(record) string
}{
	{name: "JobID", value: record.id},
	{name: "User", value: withoutNumber("UserId")},
	{name: "Group", value: withoutNumber("GroupId")},
	{name: "JobName", value: key("Name")},
	{name: "State", value: key("JobState")},
	{name: "Partition", value: key("Partition")},
	{name: "TimelimitRaw", value: record.timeLimit},
	{name: "Submit", value: key("SubmitTime")},
	{name: "Eligible", value: key("EligibleTime")},
	{name: "Start", value: unlessPending("StartTime")},
	{name: "End", value: key("EndTime")},
	{name: "NodeList", value: unlessPending("NodeList")},
	{name: "NNodes", value: unlessPending("NodeCnt")},
	{name: "AllocCPUS", value: record.processors},
	{name: "ReqTRES", value: key("Tres")},
	{name: "ReqGRES", value: key("Gres")}, // in its place in older versions
	{name: "Reservation", value: key("ReservationName")},
	{name: "Account", value: key("Account")},
	{name: "QOS", value: key("QOS")},
}

func columnNames() []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

// row appends the cells of r to cells.
func (r record) row(cells []columnar.Value) []columnar.Value {
	for _, c := range columns {
		cells = append(cells, columnar.String(c.value(r)))
	}
	return cells
}

func key(name string) func(record) string {
	return func(r record) string { return r[name] }
}

// withoutNumber is for a value such as ann(1001).
func withoutNumber(name string) func(record) string {
	return func(r record) string {
		text, _, _ := strings.Cut(r[name], "(")
		return text
	}
}

// unlessPending is for a value that means nothing if the job was cancelled in the queue.
func unlessPending(name string) func(record) string {
	return func(r record) string {
		if r["NodeList"] == noNodes {
			return ""
		}
		return r[name]
	}
}

// id returns the ID as sacct shows it: 12, 12_3 for a task, or 12+1 for a part of a heterogeneous job.
func (r record) id() string {
	switch {
	case r["ArrayTaskId"] != "":
		return r["ArrayJobId"] + "_" + r["ArrayTaskId"]
	case r["HetJobOffset"] != "":
		return r["HetJobId"] + "+" + r["HetJobOffset"]
	case r["PackJobOffset"] != "": // up to Slurm 19.05
		return r["PackJobId"] + "+" + r["PackJobOffset"]
	}
	return r["JobId"]
}

// timeLimit returns the limit in minutes. Slurm's NO_VAL stands for none.
func (r record) timeLimit() string {
	if r["TimeLimit"] == "4294967294" {
		return ""
	}
	return r["TimeLimit"]
}

// processors returns the allocated processors. For a job that never started, the count is at
// best its request, which Tres tells better.
func (r record) processors() string {
	if r["ProcCnt"] == "0" || r["NodeList"] == noNodes && r["Tres"] != "" {
		return ""
	}
	return r["ProcCnt"]
}

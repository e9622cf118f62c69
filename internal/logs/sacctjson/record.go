package sacctjson

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"tracekit/internal/logs/columnar"
)

// record is what is read of a job.
type record struct {
	ID    number `json:"job_id"`
	Array struct {
		ID   number `json:"job_id"`
		Task number `json:"task_id"`
		Rest string `json:"task"` // the tasks that have not started, as ranges or a bit mask
	}
	Het struct {
		ID     number `json:"job_id"`
		Offset number `json:"job_offset"`
	}
	Name, User, Account, Group, Partition, QOS, Nodes string

	Time struct {
		Submission, Eligible, Start, End, Elapsed, Limit number
		Total                                            struct{ Seconds, Microseconds number }
	}
	Required struct{ CPUs number }
	State    struct{ Current states }
	TRES     struct{ Allocated, Requested resources }
}

// columns name the cells of [record.row], as sacct -P would.
var columns = strings.Fields("JobID JobName User Account Group Partition QOS NodeList Submit Eligible Start End " +
	"ElapsedRaw TimelimitRaw TotalCPU ReqCPUS AllocCPUS ReqMem State")

func (j *record) row() []columnar.Value {
	text, t := columnar.String, &j.Time
	var cpu, memory columnar.Value
	if t.Total.Seconds.set {
		cpu = columnar.Number(float64(t.Total.Seconds.value) + float64(t.Total.Microseconds.value/1000)/1000)
	}
	if megabytes := j.TRES.Requested.count("mem"); megabytes.set {
		memory = text(megabytes.String() + "M")
	}
	requested := j.TRES.Requested.count("cpu")
	if !requested.set {
		requested = j.Required.CPUs
	}
	nodes := j.Nodes
	if len(j.TRES.Allocated) > 0 {
		nodes = cmp.Or(nodes, "allocated")
	}
	return []columnar.Value{
		text(j.id()),
		text(j.Name),
		text(j.User),
		text(cmp.Or(j.Account, j.Group)),
		text(j.Group),
		text(j.Partition),
		text(j.QOS),
		text(nodes),
		t.Submission.cell(),
		t.Eligible.cell(),
		t.Start.cell(),
		t.End.cell(),
		t.Elapsed.cell(),
		t.Limit.positive(),
		cpu,
		requested.cell(),
		j.TRES.Allocated.count("cpu").cell(),
		memory,
		text(string(j.State.Current)),
	}
}

func (j *record) id() string {
	switch {
	case j.Array.ID.value > 0 && j.Array.Task.set:
		return j.Array.ID.String() + "_" + j.Array.Task.String()
	case j.Array.ID.value > 0 && j.Array.Rest != "":
		return j.Array.ID.String() + "_[" + j.Array.Rest + "]"
	case j.Het.ID.value > 0 && j.Het.Offset.set:
		return j.Het.ID.String() + "+" + j.Het.Offset.String()
	}
	return j.ID.String()
}

// number is an integer, null, or from Slurm 23.02 on an object that wraps one.
type number struct {
	value        int64
	set, present bool
}

// noValue is Slurm's NO_VAL. INFINITE is one above it.
const noValue = 0xfffffffe

func (n *number) UnmarshalJSON(b []byte) (err error) {
	*n = number{present: true}
	switch b[0] {
	case 'n':
		return nil
	case '{':
		wrapped := struct {
			Set, Infinite bool
			Number        json.Number
		}{Number: "0"}
		if err := json.Unmarshal(b, &wrapped); err != nil || !wrapped.Set || wrapped.Infinite {
			return err
		}
		b = []byte(wrapped.Number)
	}
	v, err := strconv.ParseFloat(string(b), 64)
	if err != nil {
		return json.Unmarshal(b, new(int64)) // for its error
	}
	if v != noValue && v != noValue+1 && v > -1<<53 && v < 1<<53 {
		n.value, n.set = int64(v), true
	}
	return nil
}

func (n number) String() string { return strconv.FormatInt(n.value, 10) }

func (n number) cell() columnar.Value {
	if !n.set {
		return columnar.Value{}
	}
	return columnar.Int(n.value)
}

func (n number) positive() columnar.Value {
	n.set = n.set && n.value != 0
	return n.cell()
}

// states is a state, or from Slurm 23.11 on a list of one and its flags.
type states string

func (s *states) UnmarshalJSON(b []byte) error {
	if b[0] != '[' {
		return json.Unmarshal(b, (*string)(s))
	}
	var list []string
	err := json.Unmarshal(b, &list)
	for i, state := range list {
		// These flags tell how this run ended, and the state what the job is next.
		if i == 0 || state == "REQUEUED" || state == "RESIZING" {
			*s = states(state)
		}
	}
	return err
}

type resources []struct {
	Type  string
	Count number
}

func (r resources) count(kind string) number {
	for _, resource := range r {
		if resource.Type == kind {
			return resource.Count
		}
	}
	return number{}
}

package sacctjson

import (
	"encoding/json"
	"strconv"
	"strings"

	"tracekit/internal/logs/columnar"
)

// record is what is read of a job.
type record struct {
	ID    number `json:"job_id"`
	Array struct {
		ID     number `json:"job_id"`
		Task   number `json:"task_id"`
		Rest   string `json:"task"` // the tasks that have not started, as ranges or a bit mask
		Limits struct {
			Max struct{ Running struct{ Tasks number } }
		}
	}
	Het struct {
		ID     number `json:"job_id"`
		Offset number `json:"job_offset"`
	}
	Name, User, Account, Group, Partition, QOS, Nodes string

	Constraints, Licenses text
	SubmitLine            text `json:"submit_line"`
	Reservation           struct{ Name text }
	Priority              number
	Restarts              number `json:"restart_cnt"`
	NodeCount             number `json:"allocation_nodes"`

	Time struct {
		Submission, Eligible, Start, End, Elapsed, Limit number
		Total                                            struct{ Seconds, Microseconds number }
	}
	Required struct{ CPUs number }
	State    struct{ Current states }
	TRES     struct{ Allocated, Requested resources }
}

// columns maps a job to the row that sacct -P would print for it. Package jobtable reads that row.
var columns = []struct {
	name string
	cell func(*record) columnar.Value
}{
	{"JobID", func(j *record) columnar.Value { return columnar.String(j.id()) }},
	{"JobName", func(j *record) columnar.Value { return columnar.String(j.Name) }},
	{"User", func(j *record) columnar.Value { return columnar.String(j.User) }},
	{"Account", func(j *record) columnar.Value { return columnar.String(j.Account) }},
	{"Group", func(j *record) columnar.Value { return columnar.String(j.Group) }},
	{"Partition", func(j *record) columnar.Value { return columnar.String(j.Partition) }},
	{"QOS", func(j *record) columnar.Value { return columnar.String(j.QOS) }},
	{"NodeList", func(j *record) columnar.Value { return columnar.String(j.Nodes) }},
	{"Submit", func(j *record) columnar.Value { return j.Time.Submission.cell() }},
	{"Eligible", func(j *record) columnar.Value { return j.Time.Eligible.cell() }},
	{"Start", func(j *record) columnar.Value { return j.Time.Start.cell() }},
	{"End", func(j *record) columnar.Value { return j.Time.End.cell() }},
	{"ElapsedRaw", func(j *record) columnar.Value { return j.Time.Elapsed.cell() }},
	{"TimelimitRaw", func(j *record) columnar.Value { return j.Time.Limit.positive() }},
	{"TotalCPU", (*record).totalCPU},
	{"ReqCPUS", (*record).requestedCPUs},
	{"AllocCPUS", func(j *record) columnar.Value { return j.TRES.Allocated.count("cpu").cell() }},
	{"AllocTRES", func(j *record) columnar.Value { return columnar.String(j.TRES.Allocated.String()) }},
	{"ReqTRES", func(j *record) columnar.Value { return columnar.String(j.TRES.Requested.String()) }},
	{"NNodes", func(j *record) columnar.Value { return j.NodeCount.cell() }},
	{"Priority", func(j *record) columnar.Value { return j.Priority.cell() }},
	{"Reservation", func(j *record) columnar.Value { return j.Reservation.Name.cell() }},
	{"Constraints", func(j *record) columnar.Value { return j.Constraints.cell() }},
	{"Licenses", func(j *record) columnar.Value { return j.Licenses.cell() }},
	{"Restarts", func(j *record) columnar.Value { return j.Restarts.cell() }},
	{"SubmitLine", func(j *record) columnar.Value { return j.SubmitLine.cell() }},
	{"ArrayLimit", func(j *record) columnar.Value { return j.Array.Limits.Max.Running.Tasks.positive() }},
	{"State", func(j *record) columnar.Value { return columnar.String(string(j.State.Current)) }},
}

func columnNames() []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.name
	}
	return names
}

func (j *record) row() []columnar.Value {
	cells := make([]columnar.Value, len(columns))
	for i, column := range columns {
		cells[i] = column.cell(j)
	}
	return cells
}

func (j *record) totalCPU() columnar.Value {
	total := j.Time.Total
	if !total.Seconds.set {
		return columnar.Value{}
	}
	milliseconds := total.Microseconds.value / 1000
	return columnar.Number(float64(total.Seconds.value) + float64(milliseconds)/1000)
}

func (j *record) requestedCPUs() columnar.Value {
	if cpus := j.TRES.Requested.count("cpu"); cpus.set {
		return cpus.cell()
	}
	return j.Required.CPUs.cell()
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

// number is an integer, null, or from Slurm 23.02 on an object that wraps one. With the
// option "complex" of its data parser, Slurm writes "Infinity" for no limit.
type number struct {
	value   int64
	present bool // whether the job has the key
	set     bool // whether the key has a finite value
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
			Number        json.RawMessage
		}{Number: []byte("0")}
		if err := json.Unmarshal(b, &wrapped); err != nil || !wrapped.Set || wrapped.Infinite {
			return err
		}
		b = wrapped.Number
	}
	switch string(b) {
	case `"Infinity"`, `"+Infinity"`, `"-Infinity"`, `"NaN"`, `"INFINITE"`, `"UNLIMITED"`, "null":
		return nil
	}
	if len(b) > 2 && b[0] == '"' && b[1] >= '0' && b[1] <= '9' && json.Valid(b[1:len(b)-1]) {
		b = b[1 : len(b)-1] // a number in quotes
	}

	v, err := strconv.ParseFloat(string(b), 64)
	if err != nil {
		return json.Unmarshal(b, new(int64)) // for its error
	}
	if v != noValue && v != noValue+1 && v > -1<<53 && v < 1<<53 {
		n.value = int64(v)
		n.set = true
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

// text is a string. A value of another type is none: Slurm 22.05 writes 0 for a reservation's name.
type text string

func (t *text) UnmarshalJSON(b []byte) error {
	if b[0] != '"' {
		return nil
	}
	return json.Unmarshal(b, (*string)(t))
}

func (t text) cell() columnar.Value { return columnar.String(string(t)) }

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
	Type, Name string
	Count      number
}

// String returns the list as sacct -P prints it, such as "cpu=8,gres/gpu=1".
func (r resources) String() string {
	var entries []string
	for _, resource := range r {
		if resource.Count.set {
			name := strings.TrimSuffix(resource.Type+"/"+resource.Name, "/")
			entries = append(entries, name+"="+resource.Count.String())
		}
	}
	return strings.Join(entries, ",")
}

func (r resources) count(kind string) number {
	for _, resource := range r {
		if resource.Type == kind {
			return resource.Count
		}
	}
	return number{}
}

package pbs

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
	"tracekit/internal/render/units"
	"tracekit/job"
)

// attributes are the values of a record that are read.
type attributes struct {
	user, group, name, queue string
	ctime, qtime, etime      string // when the job was created, queued and eligible
	start, end, exitStatus   string

	walltime, ncpus, nodes, procs, memory string // as requested
	memoryEach, selection, place          string
	nodeCount, nodeAccess                 string
	gpuCount, gpuType                     string

	account, project, qos, reservation, depend string
	indexes, arrayLimit                        string // of an array's parent

	execHost, usedCPU, usedMemory, usedTime string
	joules, kilowattHours                   string // Torque writes the one, and PBS Pro the other

	pro bool // whether the record is from PBS Pro or OpenPBS, not Torque
}

// parseAttributes reads key=value pairs between blanks. A value with blanks stands in
// quotes of either kind.
func parseAttributes(message string) (a attributes) {
	for message != "" {
		word, rest, _ := strings.Cut(message, " ")
		key, value, _ := strings.Cut(word, "=")
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			quoted := message[len(key)+2:]
			end := strings.IndexByte(quoted, value[0])
			closed := end >= 0 && (end == len(quoted)-1 || quoted[end+1] == ' ')
			// If a name only starts with a quote, its value must not take in the times after it.
			if closed && !strings.Contains(quoted[:end], " ctime=") {
				value = quoted[:end]
				rest = quoted[end+1:]
			}
		}
		message = rest
		a.pro = a.pro || key == "exec_vnode" || key == "Resource_List.select"
		if field := a.field(key); field != nil {
			*field = value
		}
	}
	return a
}

// field returns where the value of key is kept, or nil if it is not read.
func (a *attributes) field(key string) *string {
	if resource, ok := strings.CutPrefix(key, "Resource_List."); ok {
		return a.requestedField(resource)
	}
	if resource, ok := strings.CutPrefix(key, "resources_used."); ok {
		return a.usedField(resource)
	}
	return a.plainField(key)
}

func (a *attributes) plainField(key string) *string {
	switch key {
	case "user":
		return &a.user
	case "group":
		return &a.group
	case "jobname":
		return &a.name
	case "queue":
		return &a.queue
	case "ctime":
		return &a.ctime
	case "qtime":
		return &a.qtime
	case "etime":
		return &a.etime
	case "start":
		return &a.start
	case "end":
		return &a.end
	case "Exit_status":
		return &a.exitStatus
	case "exec_host":
		return &a.execHost
	case "account":
		return &a.account
	case "project":
		return &a.project
	case "resvID":
		return &a.reservation
	case "depend":
		return &a.depend
	case "array_indices":
		return &a.indexes
	case "max_run_subjobs":
		return &a.arrayLimit
	}
	return nil
}

func (a *attributes) requestedField(resource string) *string {
	switch resource {
	case "walltime":
		return &a.walltime
	case "ncpus":
		return &a.ncpus
	case "nodes":
		return &a.nodes
	case "procs", "mppwidth":
		return &a.procs
	case "mem":
		return &a.memory
	case "pmem":
		return &a.memoryEach
	case "select":
		return &a.selection
	case "place":
		return &a.place
	case "nodect":
		return &a.nodeCount
	case "naccesspolicy":
		return &a.nodeAccess
	case "ngpus":
		return &a.gpuCount
	case "gpu_type", "gpu_model":
		return &a.gpuType
	case "qos":
		return &a.qos
	case "advres":
		return &a.reservation
	}
	return nil
}

func (a *attributes) usedField(resource string) *string {
	switch resource {
	case "cput":
		return &a.usedCPU
	case "mem":
		return &a.usedMemory
	case "walltime":
		return &a.usedTime
	case "energy_used":
		return &a.joules
	case "energy":
		return &a.kilowattHours
	}
	return nil
}

// values reads the values of a record, and keeps the first fault.
type values struct {
	log    *intake.Log
	names  intake.Namer
	record intake.Record
	err    error
}

func (a *attributes) record(log *intake.Log, id string, line int) (intake.Record, error) {
	v := values{log: log, names: log.NewNamer(), record: intake.NewRecord(line)}
	r := &v.record
	r.ID = v.names.Name(id)
	r.User = v.names.Name(a.user)
	r.Group = v.names.Name(a.group)
	r.Executable = v.names.Name(a.name)
	r.Queue = v.names.Name(a.queue)
	r.Submitted = intake.Unix(v.number("ctime", cmp.Or(a.ctime, a.qtime)))
	r.Eligible = intake.Unix(v.number("etime", a.etime))
	r.Start = intake.Unix(v.number("start", a.start))
	r.End = intake.Unix(v.number("end", a.end))
	r.RequestedTime = v.duration("Resource_List.walltime", a.walltime)
	if a.exitStatus != "" {
		r.Status = job.Failed
		if a.exitStatus == "0" {
			r.Status = job.Completed
		}
	}

	requested, allocated := a.processors(&v)
	if max(requested, allocated) > math.MaxInt32 {
		return *r, fmt.Errorf("it has more than %d processors", math.MaxInt32)
	}
	r.RequestedProcs = int32(cmp.Or(requested, job.Unknown))
	r.Procs = int32(cmp.Or(allocated, job.Unknown))
	if allocated > 0 {
		if used := v.duration("resources_used.cput", a.usedCPU); used != job.Unknown {
			r.CPUTime = (used + job.Time(allocated/2)) / job.Time(allocated)
		}
		r.Memory = kilobytes(a.usedMemory, allocated)
		r.RequestedMemory = kilobytes(a.memory, cmp.Or(requested, allocated))
	}
	if r.RequestedMemory == job.Unknown {
		r.RequestedMemory = kilobytes(a.memoryEach, 1)
	}
	a.readDetails(&v)
	return *r, cmp.Or(v.err, v.names.Err)
}

// running returns the time for which the job ran, which leaves out suspension. A job can do
// without it, so other text is unknown.
func (a *attributes) running() job.Time {
	var v values
	if t := v.duration("resources_used.walltime", a.usedTime); v.err == nil {
		return t
	}
	return job.Unknown
}

// processors returns how many processors the job requested and got, or 0 for unknown.
func (a *attributes) processors(v *values) (requested, allocated int64) {
	requested = max(v.number("Resource_List.ncpus", a.ncpus), v.number("Resource_List.procs", a.procs))
	if a.pro && requested > 0 {
		return requested, requested
	}

	// Torque may leave ncpus=1 beside a request for more, so the largest count holds.
	allocated = max(requested, hostSlots(a.execHost))
	requested = max(requested, nodeSlots(a.nodes))
	if a.execHost == "" {
		allocated = requested
	}
	return requested, allocated
}

func (v *values) fail(key, text string, cause string) {
	if v.err == nil {
		v.err = fmt.Errorf("its %s, %s, %s", key, lines.Quote(text), cause)
	}
}

// number returns 0 for a value that is missing or negative.
func (v *values) number(key, text string) int64 {
	n, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
	if err != nil {
		v.fail(key, text, "is not a number")
	} else if n < 0 {
		v.record.AddProblem(job.Negative)
	}
	return max(n, 0)
}

func (v *values) duration(key, text string) job.Time {
	if text == "" {
		return job.Unknown
	}
	if text[0] == '-' {
		v.record.AddProblem(job.Negative)
		return job.Unknown
	}
	parse := units.ParseClock
	if !strings.Contains(text, ":") {
		parse = lines.ParseNumber
	} else if strings.Count(text, ":") == 3 { // Torque's DD:HH:MM:SS
		text = strings.Replace(text, ":", "-", 1)
	}
	seconds, err := parse(text)
	t, ok := job.FromSeconds(seconds)
	if err != nil || !ok {
		v.fail(key, text, "is not a duration such as 48:00:00")
	}
	return t
}

// count reads a count that is at least 1. Anything else, such as a host's name, is 1.
func count(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 24)
	if err != nil {
		return 1
	}
	return max(n, 1)
}

// nodeSlots counts the processors in a request such as 2:ppn=8+n4:ppn=2:fast.
func nodeSlots(nodes string) (slots int64) {
	nodes, _, _ = strings.Cut(nodes, "#") // #excl, #shared
	for part := range strings.FieldsFuncSeq(nodes, func(r rune) bool { return r == '+' }) {
		hosts, _, _ := strings.Cut(part, ":")
		_, each, _ := strings.Cut(part, ":ppn=")
		each, _, _ = strings.Cut(each, ":")
		slots = min(slots+count(hosts)*count(each), math.MaxInt32+1)
	}
	return slots
}

// hostSlots counts the processors in n6/3+n6/2, n4/0-1,4-5 or n0/0*16.
func hostSlots(hosts string) (slots int64) {
	for host := range strings.FieldsFuncSeq(hosts, func(r rune) bool { return r == '+' }) {
		_, indexes, _ := strings.Cut(host, "/")
		if _, times, ok := strings.Cut(indexes, "*"); ok {
			slots += count(times)
			continue
		}
		for span := range strings.SplitSeq(indexes, ",") {
			if from, to, ok := strings.Cut(span, "-"); ok {
				first, _ := strconv.ParseInt(from, 10, 24)
				last, _ := strconv.ParseInt(to, 10, 24)
				slots += max(last-first, 0)
			}
			slots++
		}
	}
	return slots
}

// kilobytes shares out an amount such as 8120kb or 4gb among procs.
func kilobytes(text string, procs int64) float64 {
	number := strings.TrimRight(text, "kmgtpbKMGTPB")
	n, err := strconv.ParseUint(number, 10, 64)
	if err != nil {
		return job.Unknown
	}
	unit := strings.ToLower(text[len(number):] + "b") // a bare number is bytes
	power := strings.Index("bkmgtp", unit[:1])
	return math.Ldexp(float64(n), 10*(power-1)) / float64(procs)
}

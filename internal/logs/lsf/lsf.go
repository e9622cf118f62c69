// Package lsf reads lsb.acct, the accounting file of IBM Spectrum LSF.
package lsf

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

// Recognize reports whether line starts like a record: "EVENT_TYPE" "version"
func Recognize(line string) bool {
	event, rest, ok := strings.Cut(strings.TrimSpace(line), `" "`)
	name, quoted := strings.CutPrefix(event, `"`)
	isEvent := quoted && strings.Contains(name, "_") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_2") == ""
	isVersion := ok && rest != "" && rest[0] >= '0' && rest[0] <= '9'
	return isEvent && isVersion
}

// The fields of JOB_FINISH, from 0. Two counted lists of hosts start at fieldHosts.
const (
	fieldEnd        = 2
	fieldID         = 3
	fieldOptions    = 5
	fieldProcs      = 6
	fieldSubmit     = 7
	fieldBegin      = 8
	fieldStart      = 10
	fieldUser       = 11
	fieldQueue      = 12
	fieldRequest    = 13
	fieldDependency = 14
	fieldHosts      = 22
)

// The fields after the hosts. Old versions of LSF stop among them.
const (
	afterStatus        = 0
	afterName          = 2
	afterUserTime      = 4
	afterSysTime       = 5
	afterProject       = 24
	afterMaxProcs      = 26
	afterIndex         = 29
	afterMemory        = 30
	afterReservationID = 34
	afterServiceClass  = 35
	afterReason        = 38
	afterLists         = 53 // a counted list of pairs, one of six-field host usages, then the run limit

	// Some records of 9.1.3 and 10.1 lack three fields before the lists. They have a
	// number where the others have the name of a reservation.
	afterEarlyLists  = 50
	afterReservation = 51
)

// Values of the status and the reason, from lsbatch.h.
const (
	statusExit = 0x20
	statusDone = 0x40

	termForceOwner = 8
	termForceAdmin = 9
	termOwner      = 14
	termAdmin      = 15
	termBulkKill   = 23 // bkill -b
)

// dispatchSlack is how much longer than its measured run time a job may take from its dispatch to
// its record, without having been suspended.
const dispatchSlack = 10 * job.Second

// Read adds the finished jobs of one file to log.
func Read(log *intake.Log, in io.Reader) error {
	log.Overlaps = true
	var fields []string
	started := false
	tasks := 0 // that ranges have stood for
	return log.Scan(in, func(line string, text *intake.Text) error {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
			return nil
		case !Recognize(line) && !started && line[0] != '"':
			log.Count(job.Title, text.Line)
			return nil
		case !Recognize(line):
			return errors.New(`it is not an LSF record, which starts like "JOB_FINISH" "10.1"`)
		}
		started = true
		line, err := joinLines(line, text)
		if err != nil || !strings.HasPrefix(line, `"JOB_FINISH" `) {
			return err
		}
		fields = split(line, fields[:0])
		p := parser{log: log, fields: fields, record: intake.NewRecord(text.Line)}
		p.parse(text.LacksLineEnd())
		if p.err != nil {
			return p.err
		}
		if p.tasks == "" {
			return log.Add(p.record)
		}
		return p.addTasks(&tasks)
	})
}

// addTasks adds a job for each task of a record that stands for several, as when pending tasks
// of an array are killed together. It adds their number to total.
func (p *parser) addTasks(total *int) error {
	tasks, count, ok := jobtable.ParseTasks(p.tasks)
	if !ok {
		return fmt.Errorf("its index ranges, %s, are not ranges of array tasks", lines.Quote(p.tasks))
	}
	*total += count
	if *total > jobtable.MaxTasks {
		const tooMany = "ranges of array tasks stand for over %d million jobs, which is the limit; remove this record"
		return p.log.FatalAt(int(p.record.Line), fmt.Errorf(tooMany, jobtable.MaxTasks/1_000_000))
	}

	array := p.integer(fieldID)
	for task := range tasks {
		p.record.ID = p.name(fieldID, fmt.Sprintf("%d[%d]", array, task))
		if err := p.log.Add(p.record); err != nil {
			return err
		}
	}
	return nil
}

// joinLines returns the record that starts with line. Its command may have line breaks.
func joinLines(line string, text *intake.Text) (string, error) {
	if strings.Count(line, `"`)%2 == 0 {
		return line, nil
	}
	var record strings.Builder
	record.WriteString(line)
	for open := true; open; {
		if next, more := text.Peek(); !more || Recognize(next) {
			return "", fmt.Errorf("%w, inside quotes", intake.ErrShort)
		}
		if record.Len() > lines.MaxLength {
			return "", fmt.Errorf("its quoted text is longer than the limit of %d MiB", lines.MaxLength>>20)
		}
		rest := text.Take()
		record.WriteString(rest)
		open = strings.Count(rest, `"`)%2 == 0
	}
	return record.String(), nil
}

// split appends the fields of line, with their quotes, to fields.
func split(line string, fields []string) []string {
	start := 0
	quoted := false
	for i := range len(line) {
		if line[i] == '"' {
			quoted = !quoted
		} else if (line[i] == ' ' || line[i] == '\t') && !quoted {
			if i > start {
				fields = append(fields, line[start:i])
			}
			start = i + 1
		}
	}
	return append(fields, line[start:])
}

// parser reads the fields of a JOB_FINISH record.
type parser struct {
	log    *intake.Log
	fields []string
	record intake.Record
	tasks  string // the ranges of array tasks that the record stands for, if any
	err    error  // the first fault
}

func (p *parser) parse(lacksLineEnd bool) {
	usedHosts := p.skipList(fieldHosts, 1) // the first list has the hosts that were asked for
	after := p.skipList(usedHosts, 1)
	if p.err == nil && after+afterProject >= len(p.fields) {
		p.short()
	}
	if p.err != nil {
		return
	}

	r := &p.record
	r.Submitted = intake.Unix(p.integer(fieldSubmit))
	r.Start = intake.Unix(p.integer(fieldStart))
	r.End = intake.Unix(p.integer(fieldEnd))
	if r.Start.Clock == intake.NoClock {
		r.Stage = intake.NeverStarted
	}

	r.ID = p.id(after)
	r.User = p.text(fieldUser)
	r.Queue = p.text(fieldQueue)
	r.Executable = p.text(after + afterName)
	r.Group = p.text(after + afterProject)
	r.Status = p.status(after)
	hosts := p.fields[usedHosts+1 : after]
	p.readResources(hosts, after)

	t := p.readTail(p.readRunLimit(after, lacksLineEnd))
	p.readDetails(hosts, after, t)
	p.log.LeaveOutSuspension(r, job.Time(t.running)*job.Second, dispatchSlack)
	if r.Stage == intake.NeverStarted {
		p.tasks = t.tasks
	}
	if lacksLineEnd && p.tasks == "" && p.integer(after+afterIndex) < 0 {
		p.short() // its ranges are lost
	}
}

// In the methods below, after is the index of the first field after the lists of hosts.

// id returns the job's ID, with its index if it is part of an array: 12 or 12[3].
func (p *parser) id(after int) job.Name {
	id := strconv.FormatInt(p.integer(fieldID), 10)
	if index := p.integer(after + afterIndex); index > 0 {
		id += "[" + strconv.FormatInt(index, 10) + "]"
	}
	return p.name(fieldID, id)
}

func (p *parser) status(after int) job.Status {
	status := p.integer(after + afterStatus)
	reason := p.integer(after + afterReason)
	killed := slices.Contains([]int64{termOwner, termAdmin, termForceOwner, termForceAdmin, termBulkKill}, reason)
	switch {
	case status&statusDone != 0:
		return job.Completed
	case status&statusExit == 0:
		return job.Unknown
	case killed || p.record.Stage == intake.NeverStarted:
		return job.Cancelled
	}
	return job.Failed
}

// readResources reads the processors, and the CPU time and memory for each.
func (p *parser) readResources(hosts []string, after int) {
	r := &p.record
	requested := p.integer(fieldProcs)
	procs := requested
	if most := p.integer(after + afterMaxProcs); most > requested { // as under bsub -n 4,16
		procs = max(requested, min(most, slots(hosts)))
	}

	switch {
	case procs > math.MaxInt32:
		p.fail(fieldProcs, "is out of range")
	case requested < 0:
		r.AddProblem(job.Negative)
	case procs > 0:
		r.Procs = int32(procs)
		r.RequestedProcs = int32(requested)
		user := p.number(after + afterUserTime)
		system := p.number(after + afterSysTime)
		if user >= 0 && system >= 0 {
			r.CPUTime, _ = job.FromSeconds((user + system) / float64(procs))
		}
		if kilobytes := p.number(after + afterMemory); kilobytes > 0 {
			r.Memory = kilobytes / float64(procs)
		}
	}
}

// readRunLimit reads the requested time, which follows two more counted lists. Records of old
// versions end before it. It returns the index of that field.
func (p *parser) readRunLimit(after int, lacksLineEnd bool) (limit int) {
	lists := after + afterLists
	if at := after + afterReservation; at < len(p.fields) && !strings.HasPrefix(p.fields[at], `"`) {
		lists = after + afterEarlyLists
	}
	limit = len(p.fields)
	if lists < len(p.fields) {
		hostUsages := p.skipList(lists, 2)
		if hostUsages < len(p.fields) {
			limit = p.skipList(hostUsages, 6)
		}
	}

	if lacksLineEnd && limit+1 >= len(p.fields) && lists != len(p.fields) {
		p.short() // the limit may be cut, or lost
	}
	if seconds := p.number(limit); seconds > 0 {
		p.record.RequestedTime, _ = job.FromSeconds(seconds)
	}
	return limit
}

// slots counts the processors in a list of hosts, which has an entry for each, or
// entries such as "16*n1".
func slots(hosts []string) (n int64) {
	for _, host := range hosts {
		times, _, several := strings.Cut(strings.Trim(host, `"`), "*")
		if each, err := strconv.ParseUint(times, 10, 32); several && err == nil {
			n += int64(each)
		} else {
			n++
		}
	}
	return n
}

func (p *parser) short() {
	if p.err == nil {
		p.err = fmt.Errorf("%w, after field %d of a JOB_FINISH record", intake.ErrShort, len(p.fields))
	}
}

func (p *parser) fail(i int, cause string) {
	if p.err == nil {
		p.err = fmt.Errorf("field %d, %s, %s", i+1, lines.Quote(p.fields[i]), cause)
	}
}

// skipList returns the field after a list whose count is field i, and whose entries have each fields.
func (p *parser) skipList(i, each int) int {
	n := p.integer(i)
	switch {
	case n < 0:
		p.fail(i, "is not the length of a list")
	case n > int64(len(p.fields)) || i+1+int(n)*each > len(p.fields):
		p.short()
	default:
		return i + 1 + int(n)*each
	}
	return len(p.fields)
}

// number returns field i, or 0 if the record ends before it.
func (p *parser) number(i int) float64 {
	if i >= len(p.fields) {
		return 0
	}
	v, err := lines.ParseNumber(p.fields[i])
	if err != nil {
		p.fail(i, err.Error())
	}
	return v
}

func (p *parser) integer(i int) int64 {
	if i >= len(p.fields) {
		return 0
	}
	n, err := strconv.ParseInt(p.fields[i], 10, 64)
	if err != nil {
		p.fail(i, "is not a whole number")
	}
	return n
}

func (p *parser) text(i int) job.Name {
	text := p.fields[i]
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		p.fail(i, "is not a text in quotes")
		return job.Unknown
	}
	return p.name(i, strings.ReplaceAll(text[1:len(text)-1], `""`, `"`))
}

func (p *parser) name(i int, text string) job.Name {
	name, err := p.log.Name(text)
	if err != nil {
		p.fail(i, err.Error())
	}
	return name
}

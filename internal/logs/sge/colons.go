package sge

import (
	"fmt"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
)

// The fields of a record, from 0, as in accounting(5).
const (
	fieldQueue      = 0
	fieldHost       = 1
	fieldGroup      = 2
	fieldOwner      = 3
	fieldName       = 4
	fieldNumber     = 5
	fieldAccount    = 6
	fieldPriority   = 7
	fieldSubmit     = 8
	fieldStart      = 9
	fieldEnd        = 10
	fieldFailed     = 11
	fieldExitStatus = 12
	fieldProject    = 31
	fieldSlots      = 34
	fieldTask       = 35
	fieldCPU        = 36
	fieldCategory   = 39
)

// The fields after the category, which may itself hold colons. Version 6.1 stops after the
// virtual memory, and only Univa's and Altair's go on after the reservation's two fields.
const (
	afterIOWait        = 0
	afterParallelTask  = 1
	afterVirtualMemory = 2
	afterReservation   = 3
	afterDeletedBy     = 6
	afterMemory        = 7
	afterCommand       = 11
	afterWallclock     = 12
)

// maxFields is where splitting stops, and leaves the rest in one field.
const maxFields = 1000

// startsRecord reports whether line has whole numbers where a record's first fields do.
func startsRecord(line string) bool {
	fields := strings.SplitN(line, ":", fieldExitStatus+2)
	if len(fields) <= fieldExitStatus+1 || !isInteger(fields[fieldNumber]) {
		return false
	}
	for _, field := range fields[fieldPriority : fieldExitStatus+1] {
		if !isInteger(field) {
			return false
		}
	}
	return true
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

func isNumber(text string) bool {
	_, err := lines.ParseNumber(text)
	return err == nil
}

// parseColons reads the record that starts with line.
func parseColons(line string, text *intake.Text) (entry, error) {
	p := parser{fields: strings.SplitN(line, ":", maxFields)}
	after := endOfCategory(p.fields)
	switch {
	case after < 0 && len(p.fields) <= fieldCategory+1+afterVirtualMemory:
		return entry{}, fmt.Errorf("%w, after field %d of a Grid Engine record", intake.ErrShort, len(p.fields))
	case after < 0:
		return entry{}, errNotARecord
	case len(p.fields) == after+afterCommand+1:
		p.fields = strings.SplitN(joinCommand(line, text), ":", maxFields)
	}

	e := p.entry(after)
	if text.LacksLineEnd() && len(p.fields) == after+afterWallclock+1 {
		e.running = 0 // it may have lost digits
	}
	return e, p.err
}

// endOfCategory returns the index of the field after the category, or −1. That field is a number,
// and is followed by NONE or a parallel task such as 1.node4, and then by another number.
func endOfCategory(fields []string) int {
	for i := fieldCategory + 1; i+afterVirtualMemory < len(fields); i++ {
		task := fields[i+afterParallelTask]
		isTask := task != "" && !isNumber(task) && !strings.ContainsAny(task, "= ")
		if isTask && isNumber(fields[i+afterIOWait]) && isNumber(fields[i+afterVirtualMemory]) {
			return i
		}
	}
	return -1
}

// joinCommand returns a record whose line ends in the submit command, with the command's other
// lines. A colon in a command is written as another byte, so the first colon ends it.
func joinCommand(line string, text *intake.Text) string {
	var record strings.Builder
	record.WriteString(line)
	for record.Len() < lines.MaxLength {
		next, more := text.Peek()
		if !more || strings.Count(next, ":") >= fieldExitStatus {
			break
		}
		record.WriteString(text.Take())
		if strings.Contains(next, ":") {
			break
		}
	}
	return strings.TrimSpace(record.String())
}

// parser reads the fields of a record, and keeps the first fault.
type parser struct {
	fields []string
	err    error
}

// entry reads the record, given the index of the field after its category.
func (p *parser) entry(after int) entry {
	return entry{
		Queue:        p.text(fieldQueue),
		Host:         p.text(fieldHost),
		Group:        p.text(fieldGroup),
		Owner:        p.text(fieldOwner),
		Name:         p.text(fieldName),
		Number:       p.integer(fieldNumber),
		Account:      p.text(fieldAccount),
		Submit:       p.integer(fieldSubmit),
		Start:        p.integer(fieldStart),
		End:          p.integer(fieldEnd),
		Failed:       p.integer(fieldFailed),
		ExitStatus:   p.integer(fieldExitStatus),
		Project:      p.text(fieldProject),
		Slots:        p.integer(fieldSlots),
		Task:         p.integer(fieldTask),
		Category:     strings.Join(p.fields[fieldCategory:after], ":"),
		ParallelTask: p.text(after + afterParallelTask),
		Reservation:  p.integer(after + afterReservation),
		DeletedBy:    p.text(after + afterDeletedBy),
		Command:      p.text(after + afterCommand),
		usage: usage{
			CPU:           p.number(fieldCPU),
			VirtualMemory: p.number(after + afterVirtualMemory),
			Memory:        p.number(after + afterMemory),
		},
		running: p.number(after + afterWallclock),
	}
}

// text returns field i, or nothing if the record ends before it.
func (p *parser) text(i int) string {
	if i >= len(p.fields) {
		return ""
	}
	return p.fields[i]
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

func (p *parser) fail(i int, cause string) {
	if p.err == nil {
		p.err = fmt.Errorf("field %d, %s, %s", i+1, lines.Quote(p.fields[i]), cause)
	}
}

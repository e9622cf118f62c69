package swf

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// splitFields cuts a line at any kind of blank, and drops a comment at its end.
// A line that a spreadsheet has saved is cut at its commas or semicolons instead.
func splitFields(line string) []string {
	for _, separator := range []string{";", ","} {
		if strings.Count(line, separator) < fieldCount-1 {
			continue
		}
		cells := strings.SplitN(line, separator, fieldCount+1)
		for i := range cells {
			cells[i] = strings.Trim(cells[i], " \t\"")
		}
		if isNumber(cells[fieldID]) {
			return cells
		}
	}
	line, _, _ = strings.Cut(line, ";")
	var fields []string
	for field := range strings.FieldsFuncSeq(line, func(r rune) bool { return unicode.IsSpace(r) || r == '"' }) {
		fields = append(fields, field)
		if len(fields) > fieldCount {
			break
		}
	}
	return fields
}

// errShort marks a line that ends too early, as the last one of a cut file does.
var errShort = errors.New("an SWF line has 18")

// lineParser reads any line, and explains what is wrong with a bad one.
type lineParser struct {
	names  *job.Names
	fields []string
	err    error // the first fault

	negative, rounded bool // whether a value was altered
}

func (p *lineParser) parse(j *job.Job) {
	count := len(p.fields)
	if count == fieldCount && p.fields[fieldThinkTime] == "-" {
		count--
	}
	if count < fieldCount {
		p.err = fmt.Errorf("it ends after field %d, but %w", count, errShort)
		return
	}
	*j = job.New()
	j.ID = p.name(fieldID)
	j.Submit = p.time(fieldSubmit)
	j.Wait = p.time(fieldWait)
	j.Run = p.time(fieldRun)
	j.Procs = p.count(fieldProcs)
	j.CPUTime = p.time(fieldCPUTime)
	j.Memory = p.number(fieldMemory)
	j.RequestedProcs = p.count(fieldRequestedProcs)
	j.RequestedTime = p.time(fieldRequestedTime)
	j.RequestedMemory = p.number(fieldRequestedMemory)
	j.Status = job.Status(p.count(fieldStatus))
	j.User = p.name(fieldUser)
	j.Group = p.name(fieldGroup)
	j.Executable = p.name(fieldExecutable)
	j.Queue = p.name(fieldQueue)
	j.Partition = p.name(fieldPartition)
	j.Preceding = p.name(fieldPreceding)
	j.ThinkTime = p.time(fieldThinkTime)
}

func (p *lineParser) fail(f int, fault string) {
	if p.err == nil {
		p.err = fmt.Errorf("the %s (field %d), %s, %s", fieldNames[f], f+1, lines.Quote(p.fields[f]), fault)
	}
}

// number returns field f, which is not negative, or else job.Unknown.
func (p *lineParser) number(f int) float64 {
	v, err := lines.ParseNumber(p.fields[f])
	switch {
	case p.fields[f] == "": // an empty cell of a spreadsheet
	case err != nil:
		p.fail(f, err.Error())
	case v >= 0:
		return v
	case v != job.Unknown:
		p.negative = true
	}
	return job.Unknown
}

func (p *lineParser) time(f int) job.Time {
	seconds := p.number(f)
	t, ok := job.FromSeconds(seconds)
	if !ok && seconds != job.Unknown {
		p.fail(f, fmt.Sprintf("is out of range: times are seconds, up to %g", job.MaxTime.Seconds()))
	}
	p.rounded = p.rounded || ok && t.Seconds() != seconds
	return t
}

func (p *lineParser) count(f int) int32 {
	v := p.number(f)
	switch {
	case v > math.MaxInt32:
		p.fail(f, fmt.Sprintf("is out of range: the most is %d", math.MaxInt32))
	case v != math.Trunc(v):
		p.fail(f, "is not a whole number")
	default:
		return int32(v)
	}
	return job.Unknown
}

// name reads a field that the format wants to be a number, but in which some
// converters leave the site's own names.
func (p *lineParser) name(f int) job.Name {
	v, err := lines.ParseNumber(p.fields[f])
	switch {
	case err == nil && v < 0:
		return job.Name(p.number(f))
	case err == nil && v <= math.MaxInt32 && v == math.Trunc(v):
		return job.Name(v)
	case lines.IsBinary([]byte(p.fields[f])):
		p.fail(f, "is not text")
	}
	if p.err != nil {
		return job.Unknown
	}
	return p.names.Intern(strings.ToValidUTF8(p.fields[f], "\ufffd"))
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

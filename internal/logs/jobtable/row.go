package jobtable

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// row reads the cells of one row into a record.
type row struct {
	*Reader
	*Layout
	cells     []columnar.Value
	record    intake.Record
	err       error // the first fault; a certain one replaces one that is only ambiguous
	dayNumber bool  // whether the submit time looks like a spreadsheet's day number

	styleOnly bool // whether the row is only read for its style, and then held
}

const decade = 3650 * job.Day

// parse reads every field that any table may have.
func (p *row) parse() {
	p.parseInstants()

	r := &p.record
	r.Wait = p.duration(fWait)
	r.Run = p.duration(fRun)
	r.RequestedTime = p.duration(fRequestedTime)
	r.ThinkTime = p.duration(fThinkTime)
	r.MaxWait = p.duration(fMaxWait)
	r.MinDelay = p.duration(fMinDelay)
	r.Procs = p.procs()
	r.RequestedProcs = p.count(fRequestedProcs)

	if !p.slurm { // an ID of Slurm's may stand for many jobs; see addSlurm
		r.ID = p.name(fID)
	}
	r.User = p.name(fUser)
	r.Group = p.name(fGroup)
	r.Executable = p.name(fExecutable)
	r.Queue = p.name(fQueue)
	r.Partition = p.name(fPartition)
	r.Preceding = p.name(fPreceding)
	p.status()

	p.parseOptional()
}

func (p *row) parseInstants() {
	r := &p.record
	r.Submitted = p.instant(fSubmit)
	r.Start = p.instant(fStart)
	r.End = p.instant(fEnd)
	r.Eligible = p.eligible()

	// In a log with real dates, a Unix time of 0, or its date in any zone, stands for never.
	for _, later := range []*intake.Instant{&r.Eligible, &r.Start, &r.End} {
		isZero := later.At == 0 || later.At < job.Day && later.Clock != intake.OwnClock
		if isZero && r.Submitted.At > decade {
			*later = intake.Instant{}
		}
	}

	countsFromZero := r.Submitted.Clock != intake.NoClock && r.Submitted.At < decade
	if countsFromZero && r.Start.At > r.Submitted.At+decade && !p.ownFormat {
		p.fail(fStart, errors.New("is over ten years after the submit time, so the two are not on one clock"))
	}
}

// parseOptional reads the fields that few analyses need. Other programs put many things under
// their names, so a bad value is counted and left unknown, and does not make the row malformed.
func (p *row) parseOptional() {
	r := &p.record
	earlier := p.err
	r.CPUTime = p.duration(fCPUTime)
	r.Memory = p.number(fMemory)
	r.RequestedMemory = p.number(fRequestedMemory)
	if p.hasDetails {
		p.parseDetails()
	}
	if earlier == nil && p.err != nil && !p.ownFormat {
		r.AddProblem(job.OddValue)
		p.err = nil
	}
}

// add adds the record as a job.
func (p *row) add() error {
	p.rows++
	if p.dayNumber {
		p.dayNumbers++
	}
	if !p.ownFormat && !p.Sacct {
		p.checks.add(p)
	}
	p.zeros.add(p)
	return p.log.Add(p.record)
}

// raw returns the cell of a field, with any text trimmed.
func (p *row) raw(f field) columnar.Value {
	i := p.columns[f].index
	if i < 0 {
		return columnar.Value{}
	}
	v := p.cells[i]
	if v.Kind == columnar.Text {
		v.Text = strings.TrimSpace(v.Text)
	}
	return v
}

// cell returns the cell of a time or a number. It is null if it stands for none.
func (p *row) cell(f field) columnar.Value {
	v := p.raw(f)
	switch {
	case p.origin == slurmDatabase && isNoValue(v):
		return columnar.Value{}
	case v.Kind == columnar.Integer:
		return columnar.Number(v.Float)
	case v.Kind != columnar.Text:
		if math.IsNaN(v.Float) || math.IsInf(v.Float, 1) && (f == fRequestedTime || f == fMaxWait) {
			return columnar.Value{}
		}
	case isMissing(v.Text), isNoLimit(v.Text) && (f == fRequestedTime || f == fMaxWait || f == fRequestedMemory):
		return columnar.Value{}
	case p.shortened(v.Text) && f == fSubmit:
		const shortened = "sacct has shortened the submit times, as in %s; export the log with: %s"
		p.err = intake.Fatal(fmt.Errorf(shortened, lines.Quote(v.Text), SacctCommand))
		return columnar.Value{}
	case p.shortened(v.Text):
		p.record.AddProblem(job.Shortened)
		return columnar.Value{}
	}
	return v
}

func isMissing(text string) bool { return lines.IsMissing(text) }

func isNoLimit(text string) bool {
	if text != "" && text[0] <= '9' {
		return false
	}
	switch strings.ToLower(text) {
	case "unlimited", "infinite", "inf", "infinity", "partition_limit", "partition+", "partition_+":
		return true
	}
	return false
}

func (p *row) shortened(text string) bool { return p.Fixed && strings.HasSuffix(text, "+") }

// fail notes what is wrong with a field. The cause is the end of a sentence that starts
// with the cell's text.
func (p *row) fail(f field, cause error) {
	if p.err != nil && (isAmbiguous(cause) || !isAmbiguous(p.err)) {
		return
	}
	if p.styleOnly && isAmbiguous(cause) {
		p.err = cause // it is never shown, so it needs no more words
		return
	}
	v := p.raw(f)
	switch v.Kind {
	case columnar.Text:
	case columnar.Integer:
		v.Text = strconv.FormatInt(int64(v.Float), 10)
	default:
		v.Text = strconv.FormatFloat(v.Float, 'g', -1, 64)
	}
	p.err = fmt.Errorf("in column %s, %s %w", lines.Quote(p.columnName(f)), lines.Quote(v.Text), cause)
}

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
	cells  []columnar.Value
	record intake.Record
	err    error // the first fault; one that is certain goes before a doubt
	serial bool  // whether the submit time looks like a spreadsheet's day number

	peeking bool // whether the row is only read for its style, and then held
}

const decade = 3650 * job.Day

func (p *row) parse() {
	r := &p.record
	r.Submitted = p.instant(fSubmit)
	r.Start = p.instant(fStart)
	r.End = p.instant(fEnd)
	if p.log.Eligible {
		r.Eligible = p.instant(fEligible)
	}
	for _, later := range []*intake.Instant{&r.Eligible, &r.Start, &r.End} {
		// A Unix time of 0, or its date in any zone, stands for never.
		if (later.At == 0 || later.At < job.Day && later.Clock != intake.OwnClock) && r.Submitted.At > decade {
			*later = intake.Instant{}
		}
	}
	if r.Submitted.Clock != intake.NoClock && r.Submitted.At < decade && r.Start.At > r.Submitted.At+decade && !p.ours {
		p.fail(fStart, errors.New("is over ten years after the submit time, so the two are not on one clock"))
	}
	r.Wait = p.duration(fWait)
	r.Run = p.duration(fRun)
	r.RequestedTime = p.duration(fRequestedTime)
	r.ThinkTime = p.duration(fThinkTime)
	r.MaxWait = p.duration(fMaxWait)
	r.MinDelay = p.duration(fMinDelay)
	r.Procs = p.count(fProcs)
	r.RequestedProcs = p.count(fRequestedProcs)
	if !p.slurm {
		r.ID = p.name(fID)
	}
	r.User = p.name(fUser)
	r.Group = p.name(fGroup)
	r.Executable = p.name(fExecutable)
	r.Queue = p.name(fQueue)
	r.Partition = p.name(fPartition)
	r.Preceding = p.name(fPreceding)
	p.status()

	// Other programs put many things under these names, and few analyses need them.
	err := p.err
	r.CPUTime = p.duration(fCPUTime)
	r.Memory = p.number(fMemory)
	r.RequestedMemory = p.number(fRequestedMemory)
	if err == nil && p.err != nil && !p.ours {
		r.AddProblem(job.OddValue)
		p.err = nil
	}
}

// add adds the record as a job.
func (p *row) add() error {
	p.rows++
	if p.serial {
		p.serials++
	}
	if !p.ours && !p.Sacct {
		p.checks.add(p)
	}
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
	case v.Kind == columnar.Integer:
		return columnar.Number(v.Float)
	case v.Kind != columnar.Text:
		if math.IsNaN(v.Float) || math.IsInf(v.Float, 1) && (f == fRequestedTime || f == fMaxWait) {
			return columnar.Value{}
		}
	case isNothing(v.Text), isNoLimit(v.Text) && (f == fRequestedTime || f == fMaxWait || f == fRequestedMemory):
		return columnar.Value{}
	case p.shortened(v.Text) && f == fSubmit:
		p.err = intake.Fatal(
			fmt.Errorf(
				"sacct has shortened the submit times, as in %s; export the log with: %s",
				lines.Quote(v.Text),
				SacctCommand,
			),
		)
		return columnar.Value{}
	case p.shortened(v.Text):
		p.record.AddProblem(job.Shortened)
		return columnar.Value{}
	}
	return v
}

func isNothing(text string) bool {
	if text != "" && text[0] >= '0' && text[0] <= '9' {
		return false
	}
	switch strings.ToLower(text) {
	case "", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", `\n`, "none", "unknown", "invalid":
		return true
	}
	return false
}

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

// fail notes what is wrong with a field. The cause reads on from its value.
func (p *row) fail(f field, cause error) {
	if p.err != nil && (isUndecided(cause) || !isUndecided(p.err)) {
		return
	}
	if p.peeking && isUndecided(cause) {
		p.err = cause // nobody will see it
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
	p.err = fmt.Errorf("in column %s, %s %w", lines.Quote(p.Header[p.columns[f].index]), lines.Quote(v.Text), cause)
}

package jobtable

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"tracekit/internal/columnar"
	"tracekit/internal/intake"
	"tracekit/internal/lines"
	"tracekit/internal/table"
	"tracekit/internal/units"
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
}

func (p *row) parse() {
	r := &p.record
	r.Submitted, r.Start, r.End = p.instant(fSubmit), p.instant(fStart), p.instant(fEnd)
	if p.log.Eligible {
		r.Eligible = p.instant(fEligible)
	}
	for _, later := range []*intake.Instant{&r.Eligible, &r.Start, &r.End} {
		if later.At < job.Day && r.Submitted.At > 3650*job.Day {
			*later = intake.Instant{} // a Unix time of 0, in any zone, stands for never
		}
	}
	r.Wait, r.Run, r.RequestedTime = p.duration(fWait), p.duration(fRun), p.duration(fRequestedTime)
	r.ThinkTime, r.MaxWait, r.MinDelay = p.duration(fThinkTime), p.duration(fMaxWait), p.duration(fMinDelay)
	r.Procs, r.RequestedProcs = p.count(fProcs), p.count(fRequestedProcs)
	if !p.slurm {
		r.ID = p.name(fID)
	}
	r.User, r.Group, r.Executable = p.name(fUser), p.name(fGroup), p.name(fExecutable)
	r.Queue, r.Partition, r.Preceding = p.name(fQueue), p.name(fPartition), p.name(fPreceding)
	p.status()

	// Other programs put many things under these names, and few analyses need them.
	err := p.err
	r.CPUTime, r.Memory, r.RequestedMemory = p.duration(fCPUTime), p.number(fMemory), p.number(fRequestedMemory)
	if err == nil && p.err != nil && !p.ours {
		r.Fault(job.OddValue)
		p.err = nil
	}
}

// add adds the record as a job.
func (p *row) add() error {
	if p.rows++; p.serial {
		p.serials++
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
		p.err = intake.Fatal(fmt.Errorf("sacct has shortened the submit times, as in %s; export the log with: %s", lines.Quote(v.Text), SacctCommand))
		return columnar.Value{}
	case p.shortened(v.Text):
		p.record.Fault(job.Shortened)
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

// known reports whether v is not negative.
func (p *row) known(v float64) bool {
	if v < 0 && v != job.Unknown {
		p.record.Fault(job.Negative)
	}
	return v >= 0
}

// number returns a field that is not negative, or else job.Unknown.
func (p *row) number(f field) float64 {
	v := p.cell(f)
	var err error
	switch {
	case v.Kind == columnar.Null:
		return job.Unknown
	case v.Kind == columnar.Text:
		v.Float, err = p.parseNumber(v.Text, f == fProcs || f == fRequestedProcs)
	case v.Kind != columnar.Float || math.IsInf(v.Float, 0):
		err = errors.New("is not a number")
	}
	if err != nil {
		p.fail(f, err)
	}
	if err != nil || !p.known(v.Float) {
		return job.Unknown
	}
	return v.Float
}

func (p *row) count(f field) int32 {
	v, scaled := 0.0, false
	if p.slurm {
		v, scaled = slurmCount(p.raw(f).Text)
	}
	if !scaled {
		v = p.number(f)
	}
	switch {
	case v > math.MaxInt32:
		p.fail(f, fmt.Errorf("is out of range: the most is %d", math.MaxInt32))
	case v != math.Trunc(v):
		p.fail(f, errors.New("is not a whole number"))
	default:
		return int32(v)
	}
	return job.Unknown
}

// time returns a number of seconds as the time of a field.
func (p *row) time(f field, seconds float64) job.Time {
	if !p.known(seconds) {
		return job.Unknown
	}
	t, ok := job.FromSeconds(seconds)
	if !ok {
		p.fail(f, fmt.Errorf("is out of range for seconds; if it has another unit, give that as in --column %s=%s:ms", f, p.Header[p.columns[f].index]))
	} else if math.Abs(t.Seconds()-seconds) > 1e-6+seconds*1e-15 {
		p.record.Fault(job.Rounded)
	}
	return t
}

// scaled returns a plain number of a field in seconds.
func (p *row) scaled(f field, v float64) float64 {
	if unit := p.columns[f].unit; unit != 0 && v > 0 {
		return v * unit
	}
	return v
}

func (p *row) duration(f field) job.Time {
	v := p.cell(f)
	var err error
	switch v.Kind {
	case columnar.Null:
		return job.Unknown
	case columnar.Text:
		v.Float, err = p.parseDuration(f, v.Text)
	case columnar.Float:
		v.Float = p.scaled(f, v.Float)
	case columnar.Duration:
	default:
		err = errors.New("is a date, not a duration")
	}
	if err != nil {
		p.fail(f, err)
		return job.Unknown
	}
	return p.time(f, v.Float)
}

func (p *row) parseDuration(f field, text string) (float64, error) {
	colons := strings.Count(text, ":")
	if colons == 0 && !strings.Contains(text, " day") {
		v, err := p.parseNumber(text, false)
		if err != nil && text[len(text)-1] > '9' {
			if seconds, err := units.ParseSeconds(text); err == nil {
				return seconds, nil
			}
		}
		return p.scaled(f, v), err
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	seconds, err := units.ParseClock(unsigned)
	switch unit := p.columns[f].unit; {
	case err != nil:
		return 0, err
	case negative:
		return math.Inf(-1), nil
	case colons != 1 || strings.ContainsAny(text, "-.d") || p.Sacct || unit == 60 || f == fTotalCPU:
		return seconds, nil
	case unit == 3600:
		return 60 * seconds, nil
	}
	return 0, fmt.Errorf("could be hours and minutes, or minutes and seconds; write it as 1:30:00, or give the unit of its first part as in --column %s=NAME:h", f)
}

func (p *row) instant(f field) intake.Instant {
	v := p.cell(f)
	var err error
	if v.Kind == columnar.Text {
		v, err = p.parseInstant(v.Text)
	}
	if err != nil {
		p.fail(f, err)
		return intake.Instant{}
	}
	clock := intake.UnixClock
	switch v.Kind {
	case columnar.Null:
		return intake.Instant{}
	case columnar.Float:
		if f == fSubmit && p.columns[f].unit == 0 && isSerial(v.Float) && math.Abs(v.Float*1000-math.Round(v.Float*1000)) > 1e-4 {
			p.serial = true
		}
		if v.Float = p.scaled(f, v.Float); !p.Sacct {
			clock = intake.OwnClock
		} else if v.Float == 0 {
			return intake.Instant{}
		}
	case columnar.Duration:
		clock = intake.OwnClock
	case columnar.LocalTime:
		if !p.columns[f].utc {
			clock = intake.LocalClock
		}
	}
	at := p.time(f, v.Float)
	if at == job.Unknown {
		return intake.Instant{}
	}
	return intake.Instant{At: at, Clock: clock}
}

func (p *row) name(f field) job.Name {
	v := p.raw(f)
	switch v.Kind {
	case columnar.Null:
		return job.Unknown
	case columnar.Integer:
		if v.Float >= job.Unknown && v.Float <= math.MaxInt32 {
			return job.Name(v.Float)
		}
		v.Text = strconv.FormatInt(int64(v.Float), 10)
	case columnar.Text:
		if p.ours {
			v.Text = p.cells[p.columns[f].index].Text
		}
	default:
		if math.IsNaN(v.Float) {
			return job.Unknown
		}
		v.Text = strconv.FormatFloat(v.Float, 'f', -1, 64)
	}
	name, err := p.log.Name(p.plain(f, v.Text))
	if err != nil {
		p.fail(f, err)
	}
	return name
}

// plain returns the name that the text of a cell stands for.
func (p *row) plain(f field, text string) string {
	switch {
	case p.Sacct:
		if p.shortened(text) && f != fExecutable {
			p.record.Fault(job.Shortened)
		}
		return text
	case text == "-1" && (p.Delimiter != 0 || !p.ours):
		return ""
	case p.Delimiter != 0 && strings.HasPrefix(text, "'") && table.GuardCSV(text[1:]) == text:
		return text[1:]
	case p.ours:
		return text
	case text == "NA" || text == "NaN" || text == "nan" || text == "NULL" || text == `\N` || text == "<NA>" || text == "-1.0":
		return ""
	}
	if whole, ok := strings.CutSuffix(text, ".0"); ok && isDigits(whole) {
		return whole // pandas has made floats of a column with gaps
	}
	return text
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

type state struct {
	status job.Status
	stage  intake.Stage
}

// parseState reads a job's state as Slurm, Batsim, LSF or people word it.
func parseState(text string) (state, bool) {
	word, _, _ := strings.Cut(text, " ") // CANCELLED by 1001
	switch word = strings.ToUpper(strings.TrimSuffix(word, "+")); word {
	case "COMPLETED", "CD", "COMPLETE", "COMPLETED_SUCCESSFULLY", "DONE", "SUCCESS", "SUCCEEDED", "FINISHED", "OK":
		return state{job.Completed, intake.Ended}, true
	case "FAILED", "TIMEOUT", "NODE_FAIL", "OUT_OF_MEMORY", "OUT_OF_ME", "BOOT_FAIL", "DEADLINE", "PREEMPTED", "REQUEUED",
		"TO", "NF", "OOM", "COMPLETED_FAILED", "COMPLETED_WALLTIME_REACHED", "COMPLETED_KILLED", "KILLED", "EXIT", "ERROR":
		return state{job.Failed, intake.Ended}, true
	case "CANCELLED", "CANCELED", "CA", "REVOKED":
		return state{job.Cancelled, intake.Ended}, true
	case "REJECTED":
		return state{job.Cancelled, intake.NeverStarted}, true
	case "RUNNING", "SUSPENDED":
		return state{job.Unknown, intake.Running}, true
	case "PENDING", "PD", "QUEUED":
		return state{job.Unknown, intake.NeverStarted}, true
	}
	return state{job.Unknown, intake.Ended}, word == "RESIZING" || isNothing(word)
}

func (p *row) status() {
	v, r := p.raw(fStatus), &p.record
	if v.Kind == columnar.Null {
		return
	}
	if v.Kind == columnar.Text && !strings.ContainsAny(v.Text[:min(1, len(v.Text))], "-0123456789") {
		s, ok := parseState(v.Text)
		if r.Status, r.Stage = s.status, s.stage; !ok {
			r.Fault(job.OddValue)
		}
		return
	}
	r.Status = job.Status(p.count(fStatus))
}

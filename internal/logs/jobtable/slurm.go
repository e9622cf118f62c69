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

// text returns a field as text, also if a notebook has made a number of it.
func (p *row) text(f field) string {
	v := p.raw(f)
	switch {
	case v.Kind == columnar.Integer:
		return strconv.FormatInt(int64(v.Float), 10)
	case v.Kind == columnar.Float && !math.IsNaN(v.Float):
		return strconv.FormatFloat(v.Float, 'f', -1, 64)
	default:
		return v.Text
	}
}

// addSlurm adds the jobs that a row of sacct stands for: none, one or many.
func (p *row) addSlurm() error {
	if p.looksLikeStep() {
		p.log.Count(job.NotAJob, int(p.record.Line))
		return nil
	}
	id := p.text(fID)
	if p.shortened(id) && !strings.Contains(id, "[") && !p.marksSteps() {
		return intake.Fatal(fmt.Errorf("sacct has shortened job IDs, as in %s, so steps look like jobs; "+
			"export the log with: %s", lines.Quote(id), SacctCommand))
	}

	p.parse()
	if p.err == nil {
		p.readSlurm()
	}
	if p.Sacct && p.has(fID) && (id == "" || !isDigits(id[:1])) {
		p.fail(fID, errors.New("is not a job ID"))
	}
	if p.err != nil {
		return p.err
	}

	p.lastID = id
	if strings.Contains(id, "_[") {
		return p.addArrayTasks(id, fID)
	}
	if p.shortened(id) {
		id = p.text(fRawID)
		if id == "" || p.shortened(id) {
			id = ""
			p.record.AddProblem(job.Shortened)
		}
	}
	id = strings.TrimSuffix(id, ".0") // a notebook has made a float of it
	return p.addAs(p.cleanName(fID, id))
}

// addArrayTasks adds a job for each task in an ID such as 12_[1-3,8%2], which sacct gives to the
// tasks that have not started. The number after % only limits how many may run at once.
// The range comes from the field source.
func (p *row) addArrayTasks(id string, source field) error {
	line := int(p.record.Line)
	array, ranges, _ := strings.Cut(id, "_[")
	ranges, closed := strings.CutSuffix(ranges, "]")
	ranges, limit, _ := strings.Cut(ranges, "%")
	if n := atoi(limit); n > 0 && closed {
		p.record.Details.ArrayLimit = int32(n)
	}

	if !closed && !strings.Contains(id, "%") || strings.HasSuffix(ranges, "...") {
		p.log.Count(job.Shortened, line)
		last := strings.LastIndexByte(ranges, ',') // what follows it may be cut
		if last < 0 {
			return p.addAs("")
		}
		ranges = ranges[:last]
	}

	tasks, count, ok := ParseTasks(ranges)
	if !ok {
		p.fail(source, errors.New("is not a range of array tasks"))
		return p.err
	}
	p.tasks += count
	if p.tasks > MaxTasks {
		return p.log.FatalAt(line, fmt.Errorf("ranges of array tasks stand for over %d million jobs, "+
			"the most that are read; export the log without pending jobs", MaxTasks/1_000_000))
	}

	for task := range tasks {
		if err := p.addAs(array + "_" + strconv.Itoa(task)); err != nil {
			return err
		}
	}
	return nil
}

func (p *row) addAs(id string) (err error) {
	p.record.ID, err = p.log.Name(id)
	if err != nil {
		p.fail(fID, err)
		return p.err
	}
	return p.add()
}

// marksSteps reports whether a step can be known by something other than its JobID.
func (p *row) marksSteps() bool {
	raw := p.text(fRawID)
	return raw != "" && !p.shortened(raw) || p.has(fUser) || p.has(fPartition) || p.has(fRequestedTime)
}

// lacksJobColumns reports whether the columns that sacct leaves blank for a step are blank.
func (p *row) lacksJobColumns() bool {
	if !p.has(fUser) && !p.has(fPartition) && !p.has(fRequestedTime) {
		return false
	}
	if p.text(fUser) != "" || p.text(fPartition) != "" || p.text(fRequestedTime) != "" {
		return false
	}
	limit := p.raw(fRequestedTime)
	return limit.Kind == columnar.Null || limit.Kind == columnar.Text
}

// looksLikeStep reports whether the row is a step of a job, such as 12.0 or 12.batch.
func (p *row) looksLikeStep() bool {
	blank := p.lacksJobColumns()
	id := p.text(fID)
	if raw := p.text(fRawID); p.shortened(id) && raw != "" && (!p.shortened(raw) || strings.Contains(raw, ".")) {
		id = raw
	}
	base, step, dotted := strings.Cut(id, ".")
	switch {
	case strings.Contains(base, "["):
		return false
	case !dotted:
		return (!p.has(fID) || p.shortened(id)) && blank
	case step == "0" && isDigits(base): // or a notebook has made a float of the ID
		return blank || base == p.lastID
	case p.Sacct:
		return base != "" && isDigits(base[:1])
	}
	if isDigits(step) { // other schedulers number their jobs so
		return blank || base == p.lastID
	}
	return step == "batch" || step == "extern" || step == "interactive"
}

// present returns a field as text, or "" if that stands for a missing value.
func (p *row) present(f field) string {
	if text := p.text(f); !isMissing(text) {
		return text
	}
	return ""
}

// readRequest reads Slurm's lists of resources, and the command that submitted the job.
func (p *row) readRequest() {
	r := &p.record
	allocated := p.parseTRES(p.present(fAllocTRES))
	requested := p.parseTRES(p.present(fReqTRES))
	if r.Procs <= 0 {
		r.Procs = allocated.cpus
	}
	if r.RequestedProcs <= 0 {
		r.RequestedProcs = requested.cpus
	}
	p.readResources(allocated, requested)
	p.readOptions(allocated, requested)
}

// readSlurm reads what only sacct records, and settles how far the job had come.
func (p *row) readSlurm() {
	r := &p.record
	p.readRequest()
	r.Stage = p.slurmStage(p.present(fAllocTRES))
	if r.Group == job.Unknown && p.has(fGroup) {
		r.Group = p.name(fUnixGroup)
	}

	// Without the steps, as under -X, sacct gives every job a TotalCPU of 0.
	if width := r.Width(); width != job.Unknown {
		if total := p.duration(fTotalCPU); total > 0 {
			r.CPUTime = (total + job.Time(width)/2) / job.Time(width)
		}
	}
}

// slurmStage returns how far the job had come, given its AllocTRES.
//
// Up to Slurm 22.05, a job that is cancelled in the queue gets its end for its start. So a job
// that took no time and had no nodes never started, whatever its Start says.
func (p *row) slurmStage(allocated string) intake.Stage {
	r := &p.record
	noNodes := r.Status == job.Cancelled
	if nodes := p.text(fNodeList); p.has(fAllocTRES) || nodes != "" {
		noNodes = allocated == "" && namesNoNodes(nodes) && r.Status != job.Completed
	}
	noTime := r.Run == 0 && r.Stage != intake.Running // a running job may have only just started
	if p.has(fStart) && r.End.Clock != intake.NoClock {
		noTime = r.Run <= 0 && r.Start == r.End
	}

	// notYet reports whether the row says that an event has not happened.
	notYet := func(f field, at intake.Instant) bool {
		return at.Clock == intake.NoClock && p.has(f) && !p.shortened(p.text(f))
	}
	switch {
	case notYet(fStart, r.Start), noTime && noNodes:
		return intake.NeverStarted
	case notYet(fEnd, r.End) && r.Stage == intake.Ended:
		return intake.Running
	}
	return r.Stage
}

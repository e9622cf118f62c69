// Package pbs reads the accounting files of PBS Pro, OpenPBS and Torque.
package pbs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"tracekit/internal/logs/intake"
	"tracekit/job"
)

const stampLayout = "01/02/2006 15:04:05"

// The types of record that are read. Others are about licences, reservations and checkpoints.
const (
	queued  = 'Q'
	started = 'S'
	ended   = 'E'
	rerun   = 'R'
	deleted = 'D'
	aborted = 'A'
	moved   = 'M' // to another server, whose log has the rest

	suspended = 'z'
)

// maxOpen is the most jobs that may be without an E record at once.
const maxOpen = 5_000_000

// prologueSlack is how much longer than its measured run time a job may hold its processors
// without having been suspended.
const prologueSlack = 2 * job.Minute

var errNotARecord = errors.New("it is not a PBS record, which starts like 03/13/2024 04:00:00;E;900.server;")

// entry is one line of an accounting file: stamp;kind;id;message.
type entry struct {
	stamp   string // the local time at which it was written
	kind    byte
	id      string // such as 900.server
	message string // key=value pairs
}

// Recognize reports whether line starts like a record.
func Recognize(line string) bool {
	_, err := parseEntry(line)
	return err == nil
}

func parseEntry(line string) (entry, error) {
	stamp, rest, _ := strings.Cut(strings.TrimSpace(line), ";")
	kind, rest, _ := strings.Cut(rest, ";")
	id, message, complete := strings.Cut(rest, ";")

	isStamp := len(stamp) >= len(stampLayout) && stamp[2] == '/' && stamp[5] == '/' && stamp[13] == ':'
	isKind := len(kind) == 1 && kind[0] >= 'A'
	if !complete || !isStamp || !isKind {
		return entry{}, errNotARecord
	}
	return entry{stamp: stamp[:len(stampLayout)], kind: kind[0], id: id, message: message}, nil
}

// Reader adds the jobs of accounting files to a log. A job's records may lie in
// the files of several days.
type Reader struct {
	log  *intake.Log
	open map[string]*intake.Record // by ID: the jobs that have no E record yet

	suspended map[string]bool   // by ID: those of them that have been suspended
	arrays    map[string]*array // by number
	unstarted int               // the tasks of arrays that were added without a record

	// offset is how far the stamps, which are local, are ahead of Unix time.
	offset     job.Time
	haveOffset bool
}

// NewReader returns a Reader that adds to log. Call [Reader.Finish] at the end.
func NewReader(log *intake.Log) *Reader {
	return &Reader{
		log:       log,
		open:      map[string]*intake.Record{},
		suspended: map[string]bool{},
		arrays:    map[string]*array{},
	}
}

// Read reads one file.
func (r *Reader) Read(in io.Reader) error {
	r.log.Overlaps = true
	anyRecord := false
	return r.log.Scan(in, func(line string, text *intake.Text) error {
		e, err := parseEntry(line)
		if err != nil && !anyRecord && !strings.Contains(line, "=") {
			r.log.Count(job.Title, text.Line)
			return nil
		}
		if err != nil {
			return err
		}
		anyRecord = true

		if !slices.Contains([]byte{queued, started, ended, rerun, deleted, aborted, moved, suspended}, e.kind) {
			return nil
		}
		text.Record()
		if strings.Contains(e.id, "[]") {
			return r.applyToParent(e, text.Line)
		}
		if strings.Contains(e.id, "[") {
			r.applyToTask(e)
		}
		return r.apply(e, text)
	})
}

// apply updates what is known of the job that e is about.
func (r *Reader) apply(e entry, text *intake.Text) error {
	known := r.open[e.id]
	switch e.kind {
	case queued:
		if known == nil { // a second Q record is a move to another queue
			return r.begin(e, text.Line)
		}
	case started:
		return r.begin(e, text.Line)
	case ended:
		return r.end(e, known, text)
	case rerun:
		r.log.Count(job.Rerun, text.Line)
		if known != nil {
			known.Stage = intake.NeverStarted
		}
	case deleted, aborted:
		if known != nil {
			known.Status = job.Cancelled
		}
	case suspended:
		r.suspended[strings.Clone(e.id)] = true
	case moved:
		delete(r.open, e.id)
	}
	return nil
}

// jobNumber returns the ID without the server's name.
func (e entry) jobNumber() string {
	number, _, _ := strings.Cut(e.id, ".")
	return number
}

// queuedRecord returns the job of a Q record. If it has no ctime, its stamp is the submit time.
func (r *Reader) queuedRecord(e entry, a *attributes, line int) (intake.Record, error) {
	record, err := a.record(r.log, e.jobNumber(), line)
	record.Stage = intake.NeverStarted
	if err != nil || record.Submitted.Clock != intake.NoClock {
		return record, err
	}
	stamp, err := parseStamp(e.stamp)
	record.Submitted = r.unix(stamp)
	return record, err
}

// startedRecord returns the job of an S record.
func (r *Reader) startedRecord(e entry, a *attributes, line int) (intake.Record, error) {
	record, err := a.record(r.log, e.jobNumber(), line)
	record.Stage = intake.Running
	r.learnOffset(e.stamp, record.Start)
	return record, err
}

// begin keeps the job of a Q or an S record, in case no E record follows.
func (r *Reader) begin(e entry, line int) error {
	read := r.queuedRecord
	if e.kind == started {
		read = r.startedRecord
	}
	a := parseAttributes(e.message)
	record, err := read(e, &a, line)
	if err != nil {
		return err
	}
	r.inherit(&record, e)

	if len(r.open) == maxOpen {
		const tooMany = "over %d million jobs have no E record; check that no files are missing"
		return r.log.FatalAt(line, fmt.Errorf(tooMany, maxOpen/1_000_000))
	}
	r.open[strings.Clone(e.id)] = &record
	return nil
}

// end adds the job of an E record. known is what earlier records said of it, or nil.
func (r *Reader) end(e entry, known *intake.Record, text *intake.Text) error {
	a := parseAttributes(e.message)
	if a.end == "" || a.exitStatus == "" && text.LacksLineEnd() {
		return fmt.Errorf("%w: an E record has end= and Exit_status=", intake.ErrShort)
	}
	record, err := a.record(r.log, e.jobNumber(), text.Line)
	if err != nil {
		return err
	}

	r.learnOffset(e.stamp, record.End)
	if known != nil && known.Status == job.Cancelled {
		record.Status = job.Cancelled
	}
	if record.Start.Clock == intake.NoClock {
		record.Stage = intake.NeverStarted
	}
	r.inherit(&record, e)

	// The z record is missing in Torque, in older versions, and in a log of E records alone.
	slack := prologueSlack
	if r.suspended[e.id] {
		slack = 0
	}
	r.log.LeaveOutSuspension(&record, a.running(), slack)

	if err := r.log.Add(record); err != nil {
		return err
	}
	delete(r.open, e.id)
	delete(r.suspended, e.id)
	return nil
}

// inherit gives the record of e what only the Q record of the job, or of its array, has.
func (r *Reader) inherit(record *intake.Record, e entry) {
	earlier := r.open[e.id]
	if earlier == nil && strings.Contains(e.id, "[") {
		a, _, _ := r.arrayOf(e)
		earlier = a.parent
	}
	if earlier == nil {
		return
	}

	d := &record.Details
	if d.Dependency == job.Unknown {
		d.Dependency = earlier.Details.Dependency
	}
	if d.ArrayLimit == job.Unknown {
		d.ArrayLimit = earlier.Details.ArrayLimit
	}
}

func parseStamp(stamp string) (intake.Instant, error) {
	t, err := time.Parse(stampLayout, stamp)
	if err != nil || t.Year() < 1971 || t.Year() > 3000 {
		return intake.Instant{}, fmt.Errorf("its timestamp, %q, is not a date such as 03/13/2024 04:00:00", stamp)
	}
	return intake.Instant{At: job.Time(t.UnixMilli()), Clock: intake.LocalClock}, nil
}

// learnOffset compares a record's stamp with the Unix time of its event, which is
// at most a few minutes earlier. Zones differ by quarters of an hour.
func (r *Reader) learnOffset(stamp string, event intake.Instant) {
	wall, err := parseStamp(stamp)
	if err != nil || event.Clock == intake.NoClock {
		return
	}
	ahead := time.Duration(min(max(wall.At-event.At, -job.Day), job.Day)) * time.Millisecond
	offset := ahead.Round(15 * time.Minute)
	if (ahead-offset).Abs() >= 2*time.Minute || offset.Abs() > 14*time.Hour {
		return
	}

	r.offset = job.Time(offset.Milliseconds())
	if !r.haveOffset {
		r.haveOffset = true
		for _, record := range r.open {
			record.Submitted = r.unix(record.Submitted)
		}
	}
}

// unix puts a stamp on the Unix clock, if other records have shown how.
func (r *Reader) unix(at intake.Instant) intake.Instant {
	if at.Clock != intake.LocalClock || !r.haveOffset {
		return at
	}
	return intake.Instant{At: at.At - r.offset, Clock: intake.UnixClock}
}

// Finish adds the jobs that were still queued or running, or were deleted in the queue.
func (r *Reader) Finish() error {
	if err := r.finishOpen(); err != nil {
		return err
	}
	return r.finishArrays()
}

func (r *Reader) finishOpen() error {
	if len(r.open) == 0 {
		return nil
	}

	// If the files were out of order, a job's E record may have come before its others. It is
	// the same job if the submit times are within a day, which allows for any time zone.
	submits := map[job.Name]job.Time{}
	for _, record := range r.open {
		submits[record.ID] = record.Submitted.At
	}
	added := map[job.Name]bool{}
	for _, j := range r.log.Table.All() {
		if at, ok := submits[j.ID]; ok && max(j.Submit-at, at-j.Submit) < job.Day {
			added[j.ID] = true
		}
	}

	byLine := func(a, b *intake.Record) int { return cmp.Compare(a.Line, b.Line) }
	for _, record := range slices.SortedFunc(maps.Values(r.open), byLine) {
		if added[record.ID] {
			continue
		}
		err := r.log.Add(*record)
		if err := r.log.Handle(int(record.Line), err); err != nil {
			return err
		}
	}
	return nil
}

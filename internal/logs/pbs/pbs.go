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

// Recognize reports whether line starts like a record: stamp;type;id;
func Recognize(line string) bool {
	_, _, _, _, err := split(line)
	return err == nil
}

func split(line string) (stamp string, kind byte, id, message string, err error) {
	stamp, rest, _ := strings.Cut(strings.TrimSpace(line), ";")
	letter, rest, _ := strings.Cut(rest, ";")
	id, message, whole := strings.Cut(rest, ";")
	if !whole || len(letter) != 1 || letter[0] < 'A' || len(stamp) < len(stampLayout) || stamp[2] != '/' ||
		stamp[5] != '/' ||
		stamp[13] != ':' {
		return "", 0, "", "", errors.New("it is not a PBS record, which starts like 03/13/2024 04:00:00;E;900.server;")
	}
	return stamp[:len(stampLayout)], letter[0], id, message, nil
}

// Reader adds the jobs of accounting files to a log. A job's records may lie in
// the files of several days.
type Reader struct {
	log  *intake.Log
	open map[string]*unfinished // by ID: the jobs that have no E record yet

	// offset is how far the stamps, which are local, are ahead of Unix time.
	offset     job.Time
	haveOffset bool
}

type unfinished struct {
	record intake.Record
	order  int
}

// NewReader returns a Reader that adds to log. Call [Reader.Finish] at the end.
func NewReader(log *intake.Log) *Reader { return &Reader{log: log, open: map[string]*unfinished{}} }

// Read reads one file.
func (r *Reader) Read(in io.Reader) error {
	r.log.Overlaps = true
	started := false
	return r.log.Scan(in, func(line string, text *intake.Text) error {
		stamp, kind, id, message, err := split(line)
		if err != nil {
			if !started && !strings.Contains(line, "=") {
				r.log.Count(job.Title, text.Line)
				return nil
			}
			return err
		}
		started = true
		if !strings.ContainsRune("QSERDAM", rune(kind)) {
			return nil // licences, reservations, checkpoints
		}
		text.Record()
		if strings.Contains(id, "[]") {
			if kind == 'E' {
				r.log.Count(job.NotAJob, text.Line)
			}
			return nil
		}
		return r.event(stamp, kind, id, message, text)
	})
}

func (r *Reader) event(stamp string, kind byte, id, message string, text *intake.Text) error {
	known := r.open[id]
	switch {
	case kind == 'M': // to another server, whose log has the rest
		delete(r.open, id)
		return nil
	case kind == 'D' || kind == 'A':
		if known != nil {
			known.record.Status = job.Cancelled
		}
		return nil
	case kind == 'R':
		r.log.Count(job.Rerun, text.Line)
		if known != nil {
			known.record.Stage = intake.NeverStarted
		}
		return nil
	case kind == 'Q' && known != nil: // a move to another queue
		return nil
	}

	a := parseAttributes(message)
	if kind == 'E' && (a.end == "" || a.exitStatus == "" && text.Unended()) {
		return fmt.Errorf("%w: an E record has end= and Exit_status=", intake.ErrShort)
	}
	number, _, _ := strings.Cut(id, ".") // the rest names the server
	record, err := a.record(r.log, number, text.Line)
	if err != nil {
		return err
	}
	if kind == 'E' {
		r.learnOffset(stamp, record.End)
		if known != nil && known.record.Status == job.Cancelled {
			record.Status = job.Cancelled
		}
		if record.Start.Clock == intake.NoClock {
			record.Stage = intake.NeverStarted
		}
		if err := r.log.Add(record); err != nil {
			return err
		}
		delete(r.open, id)
		return nil
	}

	record.Stage = intake.Running
	if kind == 'S' {
		r.learnOffset(stamp, record.Start)
	} else if record.Stage = intake.NeverStarted; record.Submitted.Clock == intake.NoClock {
		record.Submitted, err = local(stamp)
		if err != nil {
			return err
		}
		record.Submitted = r.unix(record.Submitted)
	}
	if len(r.open) == maxOpen {
		return r.log.FatalAt(
			text.Line,
			fmt.Errorf("over %d million jobs have no E record; check that no files are missing", maxOpen/1_000_000),
		)
	}
	r.open[strings.Clone(id)] = &unfinished{record: record, order: text.Line}
	return nil
}

const maxOpen = 5_000_000

func local(stamp string) (intake.Instant, error) {
	t, err := time.Parse(stampLayout, stamp)
	if err != nil || t.Year() < 1971 || t.Year() > 3000 {
		return intake.Instant{}, fmt.Errorf("its stamp, %q, is not a date such as 03/13/2024 04:00:00", stamp)
	}
	return intake.Instant{At: job.Time(t.UnixMilli()), Clock: intake.LocalClock}, nil
}

// learnOffset compares a record's stamp with the Unix time of its event, which is
// at most a few minutes earlier. Zones differ by quarters of an hour.
func (r *Reader) learnOffset(stamp string, event intake.Instant) {
	wall, err := local(stamp)
	if err != nil || event.Clock == intake.NoClock {
		return
	}
	ahead := time.Duration(min(max(wall.At-event.At, -job.Day), job.Day)) * time.Millisecond
	if offset := ahead.Round(15 * time.Minute); (ahead-offset).Abs() < 2*time.Minute && offset.Abs() <= 14*time.Hour {
		r.offset = job.Time(offset.Milliseconds())
		if !r.haveOffset {
			r.haveOffset = true
			for _, u := range r.open {
				u.record.Submitted = r.unix(u.record.Submitted)
			}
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
	if len(r.open) == 0 {
		return nil
	}
	// If the files were out of order, a job's end may have come before its start.
	submits := map[job.Name]job.Time{}
	for _, u := range r.open {
		submits[u.record.ID] = u.record.Submitted.At
	}
	ended := map[job.Name]bool{}
	for _, j := range r.log.Table.All() {
		if at, ok := submits[j.ID]; ok && max(j.Submit-at, at-j.Submit) < job.Day {
			ended[j.ID] = true
		}
	}
	for _, u := range slices.SortedFunc(maps.Values(r.open), func(a, b *unfinished) int { return cmp.Compare(a.order, b.order) }) {
		if !ended[u.record.ID] {
			if err := r.log.Bad(u.order, r.log.Add(u.record)); err != nil {
				return err
			}
		}
	}
	return nil
}

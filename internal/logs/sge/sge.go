// Package sge reads the accounting file of Grid Engine: Sun's, Son of Grid Engine, Univa's and
// Altair's, and the JSON lines of Open and Gridware Cluster Scheduler.
package sge

import (
	"errors"
	"io"
	"strings"

	"tracekit/internal/logs/intake"
	"tracekit/job"
)

var errNotARecord = errors.New("it is not a Grid Engine record, which starts like all.q:node1:group:user:name:12")

// Recognize reports whether line starts like a record, of either syntax.
func Recognize(line string) bool { return isJSON(line) || startsRecord(line) }

// Read adds the jobs of one file to log.
func Read(log *intake.Log, in io.Reader) error {
	log.Overlaps = true
	started := false
	return log.Scan(in, func(line string, text *intake.Text) error {
		line = strings.TrimSpace(line)
		if len(line) <= 1 || line[0] == '#' { // as Grid Engine itself does
			return nil
		}
		if !started && line[0] != '{' && strings.Count(line, ":") < fieldExitStatus {
			log.Count(job.Title, text.Line)
			return nil
		}
		started = true

		var e entry
		var err error
		if line[0] == '{' {
			e, err = parseJSON(line)
		} else {
			e, err = parseColons(line, text)
		}
		if err != nil {
			return err
		}
		text.Record()
		return e.addTo(log, text.Line)
	})
}

package delimited

import (
	"fmt"
	"io"
	"strings"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
)

// GWFFields is the number of fields on a line of the Grid Workloads Format.
const GWFFields = 29

// gwfShared is how many of them, from the first, mean what they do in SWF.
const gwfShared = 16

// ReadGWF adds the jobs of a log in the Grid Workloads Format.
func ReadGWF(rows *jobtable.Reader, in io.Reader) error {
	layout, err := rows.Layout(jobtable.Fields()[:gwfShared], jobtable.Dialect{})
	if err != nil {
		return err
	}
	log := rows.Log()
	var cells []string
	values := make([]columnar.Value, gwfShared)
	started := false
	return log.Scan(in, func(line string, text *intake.Text) error {
		if isComment(line) || isEmptyRow(line) {
			return nil
		}
		cells = splitPlain(line, '\t', cells[:0])
		if len(cells) < GWFFields {
			cells = splitPlain(line, ' ', cells[:0])
		}
		if !started && (len(cells) < 2 || !strings.ContainsAny(cells[1], "0123456789")) {
			log.Count(job.Title, text.Line)
			return nil
		}
		started = true
		if len(cells) < GWFFields {
			return fmt.Errorf("%w, with %d of GWF's %d fields", intake.ErrShort, len(cells), GWFFields)
		}
		for i := range values {
			values[i] = columnar.String(cells[i])
		}
		return rows.Add(layout, text.Line, values)
	})
}

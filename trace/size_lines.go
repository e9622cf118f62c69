package trace

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"tracekit/internal/logs/delimited"
	"tracekit/internal/logs/jobtable"
)

// jobLines returns a quick test of whether a line of the file is a job of its own. In doubt it says
// no, as a log must not be refused for lines that are no jobs. The result is nil for a file that is
// compressed, or whose format has no such test.
func (r *reader) jobLines(file *io.SectionReader) func(line []byte) bool {
	head := make([]byte, min(headSize, file.Size()))
	n, _ := file.ReadAt(head, 0)
	found, err := r.recognize(head[:n])
	switch {
	case err != nil || found.guessed || r.Eligible: // jobs that never became eligible are left out
		return nil
	case found.format.name == "swf" || found.format.name == "gwf":
		return isWholeSWFJob
	case !found.format.isTextTable() || found.header.Fixed:
		return nil
	case jobtable.IsSlurm(found.header.Names, found.header.Dialect):
		return sacctJobs(found.header)
	}
	return tableRows(found.header)
}

// isWholeSWFJob reports whether a line has a submit time, and is no piece of an interrupted job.
func isWholeSWFJob(line []byte) bool {
	const submit, status = 2, 11
	field := 0
	previous := byte(' ')
	for _, c := range line {
		if c > ' ' && previous <= ' ' {
			field++
			switch {
			case field == 1 && (c == ';' || c == '#'), field == submit && !isDigit(c):
				return false
			case field == status:
				return c < '2' || c > '4'
			}
		}
		previous = c
	}
	return false
}

// sacctJobs returns the test for sacct's output, in which an ID with a dot is a step.
func sacctJobs(h delimited.Header) func([]byte) bool {
	column := slices.IndexFunc(h.Names, func(name string) bool { return strings.EqualFold(name, "JobID") })
	if column < 0 {
		return nil
	}
	delimiter := []byte(string(h.Delimiter))
	return func(line []byte) bool {
		if bytes.Count(line, delimiter) < len(h.Names)-1 {
			return false
		}
		for range column {
			_, line, _ = bytes.Cut(line, delimiter)
		}
		id, _, _ := bytes.Cut(line, delimiter)
		return len(id) > 0 && isDigit(id[0]) && bytes.IndexByte(id, '.') < 0
	}
}

// tableRows returns the test for any other table. A row has all its cells, a digit, and no quote
// that stays open.
func tableRows(h delimited.Header) func([]byte) bool {
	delimiter := []byte(string(h.Delimiter))
	return func(line []byte) bool {
		return bytes.Count(line, delimiter) >= len(h.Names)-1 && slices.ContainsFunc(line, isDigit) &&
			line[0] != '#' && bytes.Count(line, []byte(`"`))%2 == 0
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

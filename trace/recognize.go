package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/delimited"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/jobtable"
	"tracekit/internal/logs/lsf"
	"tracekit/internal/logs/pbs"
)

// headSize is how much of a file's start tells its format.
const headSize = 128 << 10

// table stands for all the formats that are text with a header line.
const table = "table"

// kind is what the start of a text says about it.
type kind struct {
	format  string
	header  delimited.Header // of a table
	guessed bool             // nothing speaks for any format
	start   string           // the first line, if so
}

// recognize tells the format of the text that starts with head, unless it is forced.
func recognize(head []byte, forced string, chosen map[string]string) (kind, error) {
	if err := foreign(head); err != nil {
		return kind{guessed: true}, err
	}
	if forced == "parquet" || forced == "arrow" {
		return kind{}, fmt.Errorf("the file does not start as one in the format %s does", forced)
	}
	isTable := slices.Contains([]string{"sacct", "batsim", "csv", "tsv"}, forced)
	if forced != "" && !isTable {
		return kind{format: forced}, nil
	}

	var text []string
	format, facts := "", false
	for scanner := lines.NewScanner(bytes.NewReader(head)); format == "" && scanner.Scan(); {
		line := intake.Uncoloured(strings.TrimPrefix(string(scanner.Bytes()), "\ufeff"))
		text = append(text, line)
		trimmed := strings.TrimSpace(line)
		if comment, ok := strings.CutPrefix(strings.TrimPrefix(trimmed, `"`), ";"); ok &&
			strings.TrimLeftFunc(comment, unicode.IsSpace) != comment {
			facts = facts || strings.Contains(comment, ":")
			text[len(text)-1] = ";" // a comment of SWF is no header
		}
		if !isTable {
			format = formatOfLine(trimmed, text)
		}
		if len(text) > 100 && !strings.HasPrefix(trimmed, ";") && !strings.HasPrefix(trimmed, "#") &&
			strings.Trim(trimmed, ",;\t\"") != "" {
			break
		}
	}
	if format != "" && (facts || format != "swf" && format != "gwf") {
		return kind{format: format}, nil
	}

	// Rows of 18 numbers are a table if a header says what they are.
	header, found := delimited.FindHeader(text, chosen)
	named := found && header.Known > 0
	if format != "" &&
		(!header.Submit || header.Delimiter == ' ' || header.Index == len(text)-1 || text[header.Index][0] == '#') {
		return kind{format: format}, nil
	}
	header.Sacct = header.Sacct || forced == "sacct" && header.Delimiter == '|'
	if header.Submit || header.Known > 1 {
		return kind{format: table, header: header}, nil
	}
	if !facts && slices.ContainsFunc(text, func(line string) bool { return lines.IsBinary([]byte(line)) }) {
		return kind{guessed: true}, lines.ErrBinary
	}
	if slices.ContainsFunc(text, isSacctRow) {
		return kind{}, fmt.Errorf(
			"this looks like sacct's output without its header line, so the columns cannot be told apart; "+
				"export the log without -n (--noheader): %s",
			jobtable.SacctCommand,
		)
	}
	if found && !facts && (named || isTable || isFollowedByItsLike(text, header)) {
		if !named &&
			!slices.ContainsFunc(
				header.Names,
				func(name string) bool { return name != "" && unicode.IsLetter([]rune(name)[0]) },
			) ||
			!named && strings.Contains(text[header.Index], ":") {
			return kind{
					guessed: true,
				}, errors.New(
					"this table has no header line; add one that names the columns, such as submit,run,procs",
				)
		}
		return kind{format: table, header: header, guessed: true}, nil
	}
	if isTable {
		return kind{}, errors.New("no header line names the columns; add one, such as submit,run,procs")
	}
	start := strings.TrimSpace(strings.Join(text, "\n"))
	start, _, _ = strings.Cut(start, "\n")
	return kind{format: "swf", guessed: !facts, start: start}, nil
}

// foreign says what the file is, if its first bytes show that it is no log.
func foreign(head []byte) error {
	switch string(head[:min(len(head), 4)]) {
	case "PK\x03\x04", "\xd0\xcf\x11\xe0":
		return errors.New("this is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
	case "\xa1\xb2\xc3\xd4", "\xd4\xc3\xb2\xa1", "\xa1\xb2\x3c\x4d", "\x4d\x3c\xb2\xa1":
		return errCapture
	case "\n\r\r\n":
		if lines.IsBinary(head[:min(len(head), 12)]) {
			return errCapture
		}
	}
	if len(head) > 262 && string(head[257:262]) == "ustar" {
		return errors.New("this is a tar archive; unpack it, and name the folder")
	}
	return nil
}

var errCapture = errors.New("this is a packet capture, not a job log; tracekit netcap reads it")

// formatOfLine returns the format that the last line so far gives away, or "".
func formatOfLine(line string, text []string) string {
	switch {
	case line == "" || line[0] == ';' || line[0] == '#':
		return ""
	case (line[0] == '{' || strings.HasPrefix(strings.Join(strings.Fields(line), "")+"{", "[{")) && strings.TrimSpace(strings.Join(text[:len(text)-1], "")) == "":
		return "sacct-json"
	case pbs.Recognize(line):
		return "pbs"
	case lsf.Recognize(line):
		return "lsf"
	}
	fields := strings.FieldsFunc(
		line,
		func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' || r == '"' },
	)
	const swfFields, numeric = 18, 11 // the fields after the status may be text
	if len(fields) < swfFields {
		return ""
	}
	for _, field := range fields[1:numeric] {
		if _, err := lines.ParseNumber(field); err != nil {
			return ""
		}
	}
	// SWF with extra fields has a number for the think time, where GWF names a site.
	gridComment := slices.ContainsFunc(text, func(line string) bool { return strings.HasPrefix(line, "#") })
	if _, err := lines.ParseNumber(fields[swfFields-1]); len(fields) >= delimited.GWFFields &&
		(err != nil || gridComment || strings.Count(line, "\t") == delimited.GWFFields-1) {
		return "gwf"
	}
	return "swf"
}

// isSacctRow reports whether line has a job's ID and a time, between bars or blanks.
func isSacctRow(line string) bool {
	cells := strings.FieldsFunc(line, func(r rune) bool { return r == '|' || r == ' ' })
	isTime := func(cell string) bool { return len(cell) == 19 && cell[4] == '-' && cell[10] == 'T' }
	return len(cells) > 2 && cells[0][0] >= '0' && cells[0][0] <= '9' &&
		(strings.Count(line, "|") > 1 || slices.ContainsFunc(cells, isTime))
}

func isFollowedByItsLike(text []string, h delimited.Header) bool {
	return h.Index+1 < len(text) && strings.Count(text[h.Index+1], string(h.Delimiter)) >= len(h.Names)-1
}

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
)

const (
	headSize  = 128 << 10 // the bytes at a file's start from which its format is recognised
	headLines = 100       // of them, the lines; comments that follow these are looked at too
)

// recognition is what the start of a text says about it.
type recognition struct {
	format    format           // the zero value stands for any text table
	header    delimited.Header // of a text table
	guessed   bool             // whether nothing is evidence of a job log
	firstLine string           // if SWF was the last choice left
}

// recognize finds the format of the text that starts with head, unless the caller named it. The
// evidence counts in this order:
//
//  1. a line that only one format has, or a line of numbers below an SWF header;
//  2. the caller's list of sacct's fields, unless a header line names the columns;
//  3. a line of numbers, unless a header line above it names the columns;
//  4. a header line with known column names;
//  5. any line that can be a header.
//
// With no evidence the format is SWF, whose reader says what is wrong with the text.
func (r *reader) recognize(head []byte) (recognition, error) {
	if err := checkOtherFileTypes(head); err != nil {
		return recognition{guessed: true}, err
	}

	f, isForced := formatNamed(r.forced)
	switch {
	case f.isBinary():
		return recognition{}, fmt.Errorf("the file does not start as one in the format %s does", r.forced)
	case !f.isTextTable():
		return recognition{format: f}, nil
	}

	start := scanStart(head, !isForced)
	if start.matched && (start.swfHeader || !start.format.numbersOnly) {
		return recognition{format: start.format}, nil
	}

	header, hasHeader := delimited.FindHeader(start.lines, r.Columns)
	if r.sacctFormat != "" && !start.hasSacctHeader(header) {
		listed, err := delimited.SacctHeader(start.lines, r.sacctFormat)
		return recognition{header: listed}, err
	}
	if start.matched && !start.hasColumnNames(header) {
		return recognition{format: start.format}, nil
	}
	if r.forced == "sacct" && header.Delimiter == '|' {
		header.Sacct = true
	}
	if header.Submit || header.Known > 1 {
		return recognition{header: header}, nil
	}
	return start.guess(header, hasHeader, isForced)
}

// textStart holds the first lines of a text, up to the first that matches a format.
type textStart struct {
	lines     []string
	format    format
	matched   bool // whether the last line matches format
	swfHeader bool // whether a comment reads "; Key: value"
}

// scanStart cuts head into lines. With match set, it tries the formats on each.
func scanStart(head []byte, match bool) textStart {
	var start textStart
	scanner := lines.NewScanner(bytes.NewReader(head))
	for !start.matched && scanner.Scan() {
		line := intake.Uncoloured(strings.TrimPrefix(string(scanner.Bytes()), "\ufeff"))
		trimmed := strings.TrimSpace(line)
		if comment, ok := swfComment(trimmed); ok {
			start.swfHeader = start.swfHeader || strings.Contains(comment, ":")
			line = ";" // so that its words are not taken for column names
		}

		isComment := strings.HasPrefix(trimmed, ";") || strings.HasPrefix(trimmed, "#")
		if match && trimmed != "" && !isComment {
			start.format, start.matched = formatOfLine(trimmed, start.lines)
		}
		start.lines = append(start.lines, line)

		isEmptyRow := strings.Trim(trimmed, ",;\t\"") == ""
		if len(start.lines) > headLines && !isComment && !isEmptyRow {
			break
		}
	}
	return start
}

// formatOfLine returns the text format that a line matches.
func formatOfLine(line string, above []string) (format, bool) {
	matches := func(f format) bool { return f.matchesLine != nil && f.matchesLine(line, above) }
	if f, ok := findFormat(func(f format) bool { return !f.numbersOnly && matches(f) }); ok {
		return f, true
	}
	return findFormat(func(f format) bool { return f.numbersOnly && matches(f) })
}

// hasColumnNames reports whether h makes a table of the line of numbers that was matched.
// Names in a comment or between blanks do not: SWF and GWF files often list their fields so.
func (s textStart) hasColumnNames(h delimited.Header) bool {
	isAbove := h.Index < len(s.lines)-1
	return h.Submit && h.Delimiter != ' ' && isAbove && s.lines[h.Index][0] != '#'
}

// hasSacctHeader reports whether h is a line of column names, and not a row with such words in it.
func (s textStart) hasSacctHeader(h delimited.Header) bool {
	return h.Submit && !strings.ContainsAny(s.lines[h.Index], "0123456789")
}

// guess decides on a text that matches no format, and has at most one known column name.
func (s textStart) guess(header delimited.Header, hasHeader, mustBeTable bool) (recognition, error) {
	guessed := recognition{guessed: true}
	isBinary := func(line string) bool { return lines.IsBinary([]byte(line)) }
	if !s.swfHeader && slices.ContainsFunc(s.lines, isBinary) {
		return guessed, lines.ErrBinary
	}
	if slices.ContainsFunc(s.lines, isSacctRow) {
		return recognition{}, fmt.Errorf("this looks like sacct's output without its header line, "+
			"so the columns are unknown; give sacct's --format list with --sacct-format, "+
			"or export the log without -n (--noheader): %s", jobtable.SacctCommand)
	}

	known := header.Known > 0
	if hasHeader && !s.swfHeader && (known || mustBeTable || s.hasRowBelow(header)) {
		if !known && s.isData(header) {
			return guessed, errors.New(
				"this table has no header line; add one that names the columns, such as submit,run,procs")
		}
		return recognition{header: header, guessed: true}, nil
	}
	if mustBeTable {
		return recognition{}, errors.New("no header line names the columns; add one, such as submit,run,procs")
	}

	swf, _ := formatNamed("swf")
	firstLine, _, _ := strings.Cut(strings.TrimSpace(strings.Join(s.lines, "\n")), "\n")
	return recognition{format: swf, guessed: !s.swfHeader, firstLine: firstLine}, nil
}

// hasRowBelow reports whether the line below h has a cell for each of its names.
func (s textStart) hasRowBelow(h delimited.Header) bool {
	below := h.Index + 1
	return below < len(s.lines) && strings.Count(s.lines[below], string(h.Delimiter)) >= len(h.Names)-1
}

// isData reports whether the line h is a row of values: it has no word, or has a time of day.
func (s textStart) isData(h delimited.Header) bool {
	isWord := func(name string) bool { return name != "" && unicode.IsLetter([]rune(name)[0]) }
	return !slices.ContainsFunc(h.Names, isWord) || strings.Contains(s.lines[h.Index], ":")
}

// isSacctRow reports whether line starts with a job's ID, and has bars or a time as sacct writes it.
func isSacctRow(line string) bool {
	cells := strings.FieldsFunc(line, func(r rune) bool { return r == '|' || r == ' ' })
	if len(cells) <= 2 || cells[0][0] < '0' || cells[0][0] > '9' {
		return false
	}
	isTime := func(cell string) bool { return len(cell) == 19 && cell[4] == '-' && cell[10] == 'T' }
	return strings.Count(line, "|") > 1 || slices.ContainsFunc(cells, isTime)
}

var errCapture = errors.New("this is a packet capture, not a job log; tracekit netcap reads it")

// checkOtherFileTypes returns an error that says what the file is, if its first bytes show
// that it is not a log.
func checkOtherFileTypes(head []byte) error {
	switch string(head[:min(len(head), 4)]) {
	case "PK\x03\x04", "\xd0\xcf\x11\xe0": // zip and xlsx; xls
		return errors.New("this is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
	case "\xa1\xb2\xc3\xd4", "\xd4\xc3\xb2\xa1", "\xa1\xb2\x3c\x4d", "\x4d\x3c\xb2\xa1": // pcap
		return errCapture
	case "\n\r\r\n": // pcapng, or blank lines
		if lines.IsBinary(head[:min(len(head), 12)]) {
			return errCapture
		}
	}
	if len(head) > 262 && string(head[257:262]) == "ustar" {
		return errors.New("this is a tar archive; unpack it, and name the folder")
	}
	return nil
}

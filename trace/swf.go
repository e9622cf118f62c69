package trace

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/delimited"
	"tracekit/swf"
)

const (
	swfFields        = 18
	swfNumericFields = 11 // the fields after the status may be text
)

func readSWF(ctx context.Context, r *reader, in io.Reader) error {
	t, err := swf.Read(ctx, in, swf.Options{SkipBad: r.SkipBad})
	if r.Joined {
		return r.AddSWF(t, err)
	}
	r.singleSWF = t
	return err
}

func isSWFLine(line string, above []string) bool {
	return swfLikeFields(line) != nil && !isGWFLine(line, above)
}

// isGWFLine tells GWF from SWF with extra fields. GWF names a site where SWF has the think
// time, starts its comments with #, and has tabs between its fields. One of these is enough.
func isGWFLine(line string, above []string) bool {
	fields := swfLikeFields(line)
	if len(fields) < delimited.GWFFields {
		return false
	}

	_, notANumber := lines.ParseNumber(fields[swfFields-1])
	hashComment := slices.ContainsFunc(above, func(line string) bool { return strings.HasPrefix(line, "#") })
	tabbed := strings.Count(line, "\t") == delimited.GWFFields-1
	return notANumber != nil || hashComment || tabbed
}

// swfLikeFields returns the fields of a line that starts as a job of SWF or GWF does, or else nil.
func swfLikeFields(line string) []string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' || r == '"' }
	fields := strings.FieldsFunc(line, isSeparator)
	if len(fields) < swfFields {
		return nil
	}
	for _, field := range fields[1:swfNumericFields] {
		if _, err := lines.ParseNumber(field); err != nil {
			return nil
		}
	}
	return fields
}

// swfComment returns the text of a comment as SWF writes it: a semicolon, a blank, and the text.
func swfComment(line string) (text string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimPrefix(line, `"`), ";")
	return text, ok && strings.TrimLeftFunc(text, unicode.IsSpace) != text
}

package trace

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
)

var (
	// grepPrefix matches what grep puts before a line: "file:", "line:" or "file:line:".
	grepPrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[A-Za-z]:\\)?[^:|;,"#{\t]+:(?:\d+:)?`)
	})
	// leadingTime matches a first cell that only looks like such a prefix, as 2024-03-01T09:00:00 does.
	leadingTime = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\d\sT/.-]*\d:\d\d?(?::\d\d)?(?:[|,;\s+Z-]|$)`)
	})
)

// hasGrepPrefixes reports whether the text that starts with head is a log that has been through grep.
//
// A colon may be part of a log, so the text must be a known format once the prefixes are gone. If
// that is a table, which would be one with them too, then every line must have a prefix.
func (r *reader) hasGrepPrefixes(head []byte) bool {
	start := scanStart(head, true)
	if start.matched && !start.format.numbersOnly {
		return false
	}

	var all, prefixed, times int
	for _, line := range start.lines {
		if strings.TrimSpace(line) == "" || line == grepSeparator {
			continue
		}
		all++
		if grepPrefix().MatchString(line) {
			prefixed++
		}
		if leadingTime().MatchString(line) {
			times++
		}
	}
	if prefixed == 0 {
		return false
	}

	bare, _ := io.ReadAll(withoutGrepPrefixes(bytes.NewReader(head))) // reading the file meets an error again
	if start := scanStart(bare, true); start.matched && !start.format.numbersOnly {
		return true
	}
	if prefixed < all || times == all {
		return false
	}
	found, _ := r.recognize(bare)
	return !found.guessed
}

// grepSeparator is the line that grep puts between groups of lines.
const grepSeparator = "--"

// withoutGrepPrefixes returns the text of in without grep's prefixes. Lines keep their numbers.
func withoutGrepPrefixes(in io.Reader) io.Reader { return &grepReader{scanner: lines.NewScanner(in)} }

type grepReader struct {
	scanner *lines.Scanner
	rest    bytes.Buffer // of the current line
}

func (g *grepReader) Read(p []byte) (int, error) {
	for g.rest.Len() == 0 {
		if !g.scanner.Scan() {
			if err := g.scanner.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		g.scanner.Record() // whether the line holds data is for the format's reader to say

		line := intake.Uncoloured(string(g.scanner.Bytes()))
		if line != grepSeparator {
			g.rest.WriteString(line[len(grepPrefix().FindString(line)):])
		}
		g.rest.Write(g.scanner.End())
	}
	return g.rest.Read(p)
}

package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tracekit/internal/render/units"
	"tracekit/job"
)

// This file names files, and tells what was skipped or altered in them.

func (c *console) report(path string, problems job.Problems) {
	c.reportIn(path, new(job.Table), problems)
}

// reportIn reports problems at lines of t.
func (c *console) reportIn(log string, t *job.Table, problems job.Problems) {
	for _, p := range problems {
		path, text := log, p.Kind.Describe()
		if name, line := t.Locate(p.FirstLine); line != job.Unknown {
			text = fmt.Sprintf("line %d: %s", line, text)
			if name != "" {
				path = filepath.Join(log, name)
			}
		}
		if p.Count > 1 {
			text += fmt.Sprintf(" (%s in all)", units.Count(p.Count))
		}
		if p.Kind == job.NoZone {
			text += "; name the zone with --timezone"
		}
		c.noticeAbout(path, text)
	}
}

func (c *console) noticeAbout(path, text string) { c.notice(displayName(path) + ": " + text) }

// about makes an error name its file, once.
func about(path string, err error) error {
	if err == nil {
		return nil
	}
	if system := new(fs.PathError); errors.As(err, &system) && system.Path == path {
		err = system.Err
	}
	return fmt.Errorf("%s: %w", displayName(path), err)
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// shortName is a file's name without its folder and extensions.
func shortName(path string) string {
	name := filepath.Base(displayName(path))
	if slices.Contains([]string{".gz", ".bz2", ".xz", ".zst", ".lz4"}, strings.ToLower(filepath.Ext(name))) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if short := strings.TrimSuffix(name, filepath.Ext(name)); short != "" {
		return short
	}
	return name
}

// shortNames names several files, in full where short names would be the same.
func shortNames(paths []string) []string {
	names := make([]string, len(paths))
	uses := map[string]int{}
	for _, path := range paths {
		uses[shortName(path)]++
	}
	for i, path := range paths {
		names[i] = shortName(path)
		if uses[names[i]] > 1 {
			names[i] = displayName(path)
		}
	}
	return names
}

type problemJSON struct {
	Kind        job.ProblemKind `json:"kind"`
	Count       int             `json:"count"`
	FirstLine   *int            `json:"first_line"`
	Description string          `json:"description"`
	File        string          `json:"file,omitempty"` // within a folder
}

// locatedProblemsJSON is problemsJSON for a log that may be a folder of files.
func locatedProblemsJSON(problems job.Problems, locate func(int) (string, int)) []problemJSON {
	list := problemsJSON(problems)
	for i, p := range list {
		if p.FirstLine != nil {
			list[i].File, *p.FirstLine = locate(*p.FirstLine)
		}
	}
	return list
}

func problemsJSON(problems job.Problems) []problemJSON {
	list := []problemJSON{}
	for _, p := range problems {
		entry := problemJSON{Kind: p.Kind, Count: p.Count, Description: p.Kind.Describe()}
		if p.FirstLine != job.Unknown {
			entry.FirstLine = &p.FirstLine
		}
		list = append(list, entry)
	}
	return list
}

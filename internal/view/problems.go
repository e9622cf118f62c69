package view

import (
	"fmt"
	"path/filepath"

	"tracekit/internal/render/units"
	"tracekit/job"
)

// Locator gives the file that holds a line of a log, and the line's number in it, as
// job.Table.Locate does. A nil Locator stands for a single file.
type Locator func(line int) (file string, lineInFile int)

func (locate Locator) find(line int) (string, int) {
	if locate == nil {
		return "", line
	}
	return locate(line)
}

// ProblemNotice tells of a data problem in the file or folder at path.
func ProblemNotice(path string, p job.Problem, locate Locator) string {
	text := p.Kind.Describe()
	file, line := locate.find(p.FirstLine)
	if line != job.Unknown {
		text = fmt.Sprintf("line %d: %s", line, text)
		if file != "" {
			path = filepath.Join(path, file)
		}
	}
	if p.Count > 1 {
		text += fmt.Sprintf(" (%s in all)", units.Count(p.Count))
	}
	if p.Kind == job.NoZone {
		text += "; name the zone with --timezone"
	}
	return DisplayName(path) + ": " + text
}

// ProblemJSON is a data problem in a JSON result.
type ProblemJSON struct {
	Kind        job.ProblemKind `json:"kind"`
	Count       int             `json:"count"`
	FirstLine   *int            `json:"first_line"`
	Description string          `json:"description"`
	File        string          `json:"file,omitempty"` // within a folder
}

// ProblemsJSON returns a list that is never nil.
func ProblemsJSON(problems job.Problems, locate Locator) []ProblemJSON {
	list := []ProblemJSON{}
	for _, p := range problems {
		entry := ProblemJSON{Kind: p.Kind, Count: p.Count, Description: p.Kind.Describe()}
		if p.FirstLine != job.Unknown {
			file, line := locate.find(p.FirstLine)
			entry.File = file
			entry.FirstLine = &line
		}
		list = append(list, entry)
	}
	return list
}

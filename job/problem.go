package job

import (
	"fmt"
	"slices"
)

// ProblemKind names a kind of fault in a log's data. Its text is the one in JSON and in
// docs/reference/logs.md. [Table.Audit] finds kinds beyond those below, and later releases may add more.
type ProblemKind string

// Problems for which a reader skips or alters something.
const (
	NoSubmit  ProblemKind = "no-submit"
	CutOff    ProblemKind = "cut-off"
	Malformed ProblemKind = "malformed"
	Title     ProblemKind = "title"
	Negative  ProblemKind = "negative"
	Rounded   ProblemKind = "rounded"
	Pieces    ProblemKind = "pieces"
	Extra     ProblemKind = "extra-fields"

	NotAJob       ProblemKind = "not-a-job"
	Total         ProblemKind = "total"
	Repeated      ProblemKind = "repeated"
	Rerun         ProblemKind = "rerun"
	Shortened     ProblemKind = "shortened"
	NoZone        ProblemKind = "no-zone"
	ClockChange   ProblemKind = "clock-change"
	NoSeconds     ProblemKind = "no-seconds"
	OddValue      ProblemKind = "odd-value"
	NeverEligible ProblemKind = "never-eligible"
)

// Problems of a file of plain numbers.
const (
	NoValue     ProblemKind = "no-value"
	UnclearMark ProblemKind = "unclear-mark"
)

// Flurry is the kind of a job that was left out as part of a flurry: very many jobs of one user.
const Flurry ProblemKind = "flurry"

var descriptions = map[ProblemKind]string{
	NoSubmit:  "job with no submit time, left out",
	CutOff:    "last line cut off, left out",
	Malformed: "malformed line, skipped",
	Title:     "text above the data, skipped",
	Negative:  "negative time or count, read as unknown",
	Rounded:   "time finer than a millisecond, rounded",
	Pieces:    "piece of a preempted job, merged into its job",
	Extra:     "fields beyond those of the format, ignored",

	NotAJob:       "job step or array parent, which is not a job, left out",
	Total:         "row of totals, left out",
	Repeated:      "second record of the same job, merged with the first",
	Rerun:         "earlier run of a job that was run again, left out",
	Shortened:     "value that the export shortened",
	NoZone:        "local time with no time zone, read as UTC",
	ClockChange:   "local time within a clock change, may be an hour off",
	NoSeconds:     "time of day without seconds",
	OddValue:      "unfamiliar value of a minor field, read as unknown",
	NeverEligible: "job that never became eligible, left out",

	NoValue:     "missing value, such as NaN, NA or an empty cell, skipped",
	UnclearMark: "point that could also mark thousands, as in 1.234, read as a decimal point",

	Flurry: "job of a flurry, left out",

	unsorted:     "submitted earlier than the job above it",
	duplicateID:  "same ID as an earlier job",
	noWait:       "wait unknown",
	noRun:        "run time unknown",
	zeroRun:      "run time of 0",
	noProcs:      "no processor count, allocated or requested",
	overRequest:  "ran over 2 min longer than it requested",
	cancelledRan: "marked cancelled, yet it ran",
	tooWide:      "larger than the machine",
	overCapacity: "its recorded start overfills the machine",
}

// Describe says in a few words what is wrong, and what was done about it.
func (k ProblemKind) Describe() string {
	if text, ok := descriptions[k]; ok {
		return text
	}
	return string(k)
}

// Problem counts the records that have one kind of fault.
type Problem struct {
	Kind      ProblemKind
	Count     int
	FirstLine int // from 1, or Unknown
}

// Problems holds at most one [Problem] of each kind.
type Problems []Problem

// Add counts one more record with the given fault.
func (ps *Problems) Add(kind ProblemKind, line int) {
	i := slices.IndexFunc(*ps, func(p Problem) bool { return p.Kind == kind })
	if i < 0 {
		*ps = append(*ps, Problem{Kind: kind, Count: 1, FirstLine: line})
		return
	}
	p := &(*ps)[i]
	p.Count++
	p.FirstLine = min(p.FirstLine, line)
}

// LineError reports a malformed line: one that a reader could skip if asked to.
type LineError struct {
	Line int // from 1
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *LineError) Unwrap() error { return e.Err }

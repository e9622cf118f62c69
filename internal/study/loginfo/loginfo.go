// Package loginfo gathers what there is to know of a log's selected jobs, short of a fit
// or a replay.
package loginfo

import (
	"time"

	"tracekit/internal/study/burst"
	"tracekit/internal/study/selection"
	"tracekit/internal/study/usage"
	"tracekit/job"
	"tracekit/logstat"
)

// Info describes the selected jobs of a log. It does not keep the jobs.
type Info struct {
	logstat.Overview
	burst.Measures
	Flurries  Flurries
	Usage     Usage
	Totals    Totals
	Unused    []job.UnusedColumn
	Zone      string // of the cycles; empty without a calendar
	Format    string
	Selection string                                       // as the user wrote it
	Locate    func(line int) (file string, lineInFile int) // as job.Table.Locate
}

// Usage is how busy the machine was in the selected period, as recorded.
type Usage struct {
	Utilization float64   // NaN if the log lacks the machine's size, or records no schedule
	Length      float64   // of the period, in seconds
	From, To    time.Time // zero without a calendar
	Unrecorded  int       // jobs that ran, but do not count for lack of a wait or a size
}

// Flurries are those of the whole log, as far as the selection has jobs of them.
type Flurries struct {
	Unknown   error // if not nil, why flurries cannot be found
	Threshold int   // jobs of one user in 24 hours
	LeftOut   bool  // whether the selection has asked for none

	List []Flurry // the largest first
	Jobs int      // in all of them
}

// Flurry is a burst.Flurry that can be read without its log.
type Flurry struct {
	User   string
	Jobs   int
	Start  float64   // in seconds from the first submit of the whole log
	Length float64   // in seconds
	Date   time.Time // of the start; zero without a calendar
}

// Of describes a log, which must hold a job.
func Of(log selection.Log) Info {
	arrivals := burst.ArrivalsOf(log.Table)
	return Info{
		Overview:  logstat.Summarize(log.Table),
		Measures:  arrivals.Measure(),
		Flurries:  flurriesOf(log),
		Usage:     usageOf(log),
		Totals:    totalsOf(log),
		Unused:    log.UnusedColumns,
		Zone:      arrivals.Zone(),
		Format:    log.Format,
		Selection: log.Request.Text,
		Locate:    log.Empty().Locate,
	}
}

func usageOf(log selection.Log) Usage {
	selected := usage.Of(log)
	u := Usage{
		Utilization: selected.Utilization(selected.Busy(), log.Header.Procs()),
		Length:      (selected.To - selected.From).Seconds(),
		Unrecorded:  selected.Unrecorded,
	}
	u.From, _ = log.Date(selected.From)
	u.To, _ = log.Date(selected.To)
	return u
}

func flurriesOf(log selection.Log) Flurries {
	all := burst.FindFlurries(log.Whole)
	selected, jobs := all.Among(log.Table)
	flurries := Flurries{Unknown: all.Unknown, Threshold: all.Threshold, LeftOut: log.Request.NoFlurries, Jobs: jobs}

	first, _ := log.Whole.Span()
	for _, f := range selected {
		date, _ := log.Date(f.First)
		flurries.List = append(flurries.List, Flurry{
			User:   log.Names().Text(f.User),
			Jobs:   f.Jobs,
			Start:  (f.First - first).Seconds(),
			Length: (f.Last - f.First).Seconds(),
			Date:   date,
		})
	}
	return flurries
}

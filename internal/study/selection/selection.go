// Package selection picks the jobs of a log that a user asks for, and warns of requests
// that probably do not mean what they say.
package selection

import (
	"tracekit/internal/study/burst"
	"tracekit/job"
)

// Request is a job.Selection whose period still has to be put on a log's clock.
type Request struct {
	job.Selection
	Since, Until Moment
	NoFlurries   bool
	// Machine is the machine's size, if the user gave it. It may count nodes; see [Log.ProcsPerUnit].
	Machine int
	// Text is the request as the user wrote it. If it is empty, all jobs are selected.
	Text string
}

// Log is the selected jobs of a log.
type Log struct {
	*job.Table
	Whole    *job.Table // the log before the selection
	Offered  *job.Table // what Request.Selection picks from: Whole, less any flurries that are left out
	Outside  *job.Table // the jobs that are left out only for their submit time; nil without a period
	Request  Request
	Warnings []Warning

	procsPerNode int // if sizes count nodes in place of processors; else 0
}

// NoMatchError reports a request that selects no job.
type NoMatchError struct {
	Request  Request
	Log      *job.Table
	Warnings []Warning // those that may explain it
}

func (e *NoMatchError) Error() string { return "no jobs match " + e.Request.Text }

// Apply selects the jobs of t. If there are none, it returns a *NoMatchError.
// Even then, the Log has the warnings that are not part of that error.
func (r Request) Apply(t *job.Table) (Log, error) {
	log := Log{Table: t, Whole: t, Request: r}
	if r.Since == "" {
		log.Warnings = startWarnings(t)
	}
	if err := log.matchMachineUnit(); err != nil {
		return log, err
	}
	t = log.Whole
	log.Offered = t
	if r.Text == "" {
		return log, nil
	}

	var err error
	r.From, err = r.Since.On(t, 0)
	if err != nil {
		return log, err
	}
	r.To, err = r.Until.On(t, job.MaxTime+1)
	if err != nil {
		return log, err
	}
	log.Request = r
	if r.To <= max(r.From, 0) {
		log.Table = t.Empty()
	} else {
		if r.NoFlurries {
			log.dropFlurries()
			log.Offered = log.Table
		}
		if r.Since != "" || r.Until != "" {
			log.Outside = outsidePeriod(log.Table, r.Selection)
		}
		log.Table = log.Select(r.Selection)
	}

	doubts := r.doubts(t)
	if log.Len() == 0 {
		return log, &NoMatchError{Request: r, Log: t, Warnings: doubts}
	}
	log.Warnings = append(log.Warnings, doubts...)
	return log, nil
}

// outsidePeriod returns the jobs that s describes, but that were submitted before or after its period.
func outsidePeriod(t *job.Table, s job.Selection) *job.Table {
	outside := t.Filter(func(j *job.Job) bool { return j.Submit < s.From || j.Submit >= s.To })
	s.From = 0
	s.To = 0
	return outside.Select(s)
}

// dropFlurries looks for flurries in the whole log, so that they are the same under any selection.
func (l *Log) dropFlurries() {
	flurries := burst.FindFlurries(l.Whole)
	dropped := FlurriesDropped{Unknown: flurries.Unknown, Threshold: flurries.Threshold, LogJobs: l.Whole.Len()}
	if flurries.Unknown == nil {
		list, jobs := flurries.Among(l.Whole)
		dropped.Flurries = len(list)
		dropped.Jobs = jobs
	}
	if dropped.Jobs > 0 {
		l.Table = flurries.Without(l.Whole)
	}
	l.Warnings = append(l.Warnings, dropped)
}

func (r Request) doubts(t *job.Table) []Warning {
	warnings := append(r.unusedNames(t), r.unknownGPUs(t)...)
	for _, m := range []Moment{r.Since, r.Until} {
		if date, ok := m.likelyDate(t); ok {
			warnings = append(warnings, NumberLikeDate{Number: m, Date: date})
		}
	}
	return warnings
}

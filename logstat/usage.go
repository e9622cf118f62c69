package logstat

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/job"
)

// UsageFields returns what usage can be cut by: the periods year, quarter, month, week and day, and
// then user, group, account, partition, queue, qos, size, length (the requested time), gpus and outcome.
func UsageFields() []string { return slices.Concat(accounting.CalendarUnits, accounting.Fields) }

// UsageOptions say which jobs to sum up, and how. The zero value gives one row for the whole log.
type UsageOptions struct {
	// By has up to four of the [UsageFields], of which one may be a period.
	By []string
	// Procs is the machine's size. If it is 0, the log's header gives it.
	Procs int
	// Selection picks the jobs. Its From and To also bound the time whose hours count, whenever
	// their jobs were submitted.
	Selection job.Selection
}

// The limits of [MeasureUsage].
const (
	maxUsageFields = 4
	maxUsageRows   = 1_000_000
)

// Validate reports what is wrong with By.
func (o UsageOptions) Validate() error {
	periods := 0
	for i, field := range o.By {
		switch {
		case !slices.Contains(UsageFields(), field):
			return fmt.Errorf("unknown field %q; the fields are %q", field, UsageFields())
		case slices.Contains(o.By[:i], field):
			return fmt.Errorf("%s is named twice", field)
		case slices.Contains(accounting.CalendarUnits, field):
			periods++
		}
	}
	switch {
	case periods > 1:
		return errors.New("usage is cut by one kind of period at a time")
	case len(o.By) > maxUsageFields:
		return fmt.Errorf("usage is cut by at most %d fields", maxUsageFields)
	}
	return nil
}

// Usage is what a machine was used for, by the schedule that its log records.
type Usage struct {
	// Rows are in the order of the fields: periods and classes rise, names come by their core-hours
	// with the most first, and what is unknown comes last. Their counts and hours add up to Total.
	Rows  []UsageRow
	Total UsageRow

	// Unplaced counts the jobs that ran but have no recorded wait. Their hours count from their submit.
	Unplaced int
	// Unfinished counts the jobs that started but have no run time, such as those that were running
	// when the log was exported. Unsized counts those that ran but have no size. Neither have core-hours.
	Unfinished, Unsized int
}

// UsageRow sums up some jobs over some time. A job counts, with its wait and its outcome, in the period
// of its submit. Its hours, CPU time and energy are split evenly over the time in which it ran.
// A float that the log does not tell is NaN.
type UsageRow struct {
	// Names has the row's name under each field of [UsageOptions.By], or "" for unknown.
	Names []string
	// From and To bound the row's period, or all time, as far as the log and the selection cover it.
	// They are on the log's clock. Partial says that this is less than the whole period.
	From, To job.Time
	Partial  bool

	Jobs  int
	Waits Summary
	// A job has timed out if it ran for all of its requested time, and then failed or was cancelled.
	// It counts as neither of those.
	Completed, Failed, TimedOut, Cancelled int
	// LimitUsed is the median of run time over requested time, among the jobs that ran.
	LimitUsed float64

	CoreHours, NodeHours, GPUHours     float64
	FailedCoreHours, TimedOutCoreHours float64
	// Utilization is CoreHours as a share of what the whole machine can do between From and To.
	Utilization float64
	// CPUEfficiency is CPU time as a share of core-hours, among the jobs that record it.
	CPUEfficiency float64
	Energy        float64 // in joules
}

// MeasureUsage sums up the jobs of t. Periods begin at midnight in the log's zone. A log without
// dates is cut every 365, 90, 30, 7 or 1 days from its first submit.
//
// If no job is selected, the error wraps [job.ErrNoJobs]. More than a million rows are an error too.
func MeasureUsage(ctx context.Context, t *job.Table, o UsageOptions) (*Usage, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	selected := t.Select(o.Selection)
	if selected.Len() == 0 {
		return nil, fmt.Errorf("%w are selected", job.ErrNoJobs)
	}

	l := newLedger(t, o.By, coveredPeriod(t, o.Selection))
	if err := l.addSubmitted(ctx, selected); err != nil {
		return nil, err
	}
	if err := l.addEarlier(ctx, earlierJobs(t, o.Selection)); err != nil {
		return nil, err
	}

	procs := o.Procs
	if procs == 0 {
		procs = t.Header.Procs()
	}
	return l.usage(selected, procs), nil
}

// coveredPeriod returns the time from the first submit to the last end, within the bounds of s. It
// goes by all jobs, so that a user's utilization is the same whether they are selected or have a row.
func coveredPeriod(t *job.Table, s job.Selection) accounting.Period {
	p := accounting.Period{From: job.MaxTime}
	for _, j := range t.All() {
		p.From = min(p.From, j.Submit)
		p.To = max(p.To, j.Submit+job.Millisecond)
		if j.Run > 0 {
			p.To = max(p.To, runPeriod(j).To)
		}
	}
	p.From = max(p.From, s.From)
	if s.To > 0 {
		p.To = min(p.To, s.To)
	}
	return p
}

// runPeriod returns when a job with a run time ran. One with no recorded wait ran from its submit.
func runPeriod(j *job.Job) accounting.Period {
	start := j.Submit + max(j.Wait, 0)
	return accounting.Period{From: start, To: start + j.Run}
}

// earlierJobs returns the jobs that s describes, but that were submitted before its period.
func earlierJobs(t *job.Table, s job.Selection) *job.Table {
	if s.From <= 0 {
		return t.Empty()
	}
	s.To = s.From
	s.From = 0
	return t.Select(s)
}

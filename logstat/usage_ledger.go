package logstat

import (
	"context"
	"fmt"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/internal/render/units"
	"tracekit/job"
)

// ledger books each job on the rows of a usage table.
type ledger struct {
	covered  accounting.Period
	fields   []accounting.Field
	calendar *accounting.Calendar // nil unless a field is a period
	periodAt int                  // the index of that field

	entries []entry
	index   map[rowKey]int32 // into entries
	entryOf []int32          // where each selected job counts

	unplaced, unfinished, unsized int
}

// rowKey has a row's key under each field.
type rowKey [maxUsageFields]int32

// entry is the sums of one row.
type entry struct {
	key      rowKey
	jobs     int
	outcomes [accounting.Cancelled + 1]int

	cores, nodes, gpus accounting.Hours
	failed, timedOut   accounting.Hours // core-hours
	measured           accounting.Hours // the core-hours of the jobs that record their CPU time
	cpuHours           float64
	energy             float64
}

// checkEvery is the number of jobs between two looks at the context.
const checkEvery = 1 << 10

func newLedger(t *job.Table, by []string, covered accounting.Period) *ledger {
	l := &ledger{covered: covered, index: map[rowKey]int32{}}
	for i, name := range by {
		if !slices.Contains(accounting.CalendarUnits, name) {
			l.fields = append(l.fields, accounting.FieldOf(t, name))
			continue
		}
		l.calendar = accounting.NewCalendar(t, name, covered)
		l.periodAt = i
		l.fields = append(l.fields, accounting.Field{
			Key:     func(j *job.Job) int { return l.calendar.Index(max(j.Submit, covered.From)) },
			Name:    l.calendar.Name,
			Ordered: true,
		})
	}

	if l.calendar != nil && len(by) == 1 { // an idle month has a row too
		for i := range min(l.calendar.Len(), maxUsageRows+1) {
			l.find(rowKey{int32(i)})
		}
	}
	return l
}

func (l *ledger) keyOf(j *job.Job) rowKey {
	var key rowKey
	for i, field := range l.fields {
		key[i] = int32(field.Key(j))
	}
	return key
}

// find returns the index of a key's entry, which it makes if there is none.
func (l *ledger) find(key rowKey) int32 {
	i, ok := l.index[key]
	if !ok {
		i = int32(len(l.entries))
		l.index[key] = i
		l.entries = append(l.entries, entry{key: key})
	}
	return i
}

// check reports a reason to stop at job i.
func (l *ledger) check(ctx context.Context, i int) error {
	if len(l.entries) > maxUsageRows {
		return fmt.Errorf("the usage has more than %s rows; cut it by longer periods or fewer fields, "+
			"or select fewer jobs", units.Count(maxUsageRows))
	}
	if i%checkEvery == 0 {
		return ctx.Err()
	}
	return nil
}

// addSubmitted books the jobs that were submitted in the covered period.
func (l *ledger) addSubmitted(ctx context.Context, t *job.Table) error {
	l.entryOf = make([]int32, t.Len())
	for i, j := range t.All() {
		home := l.find(l.keyOf(j))
		l.entryOf[i] = home
		l.entries[home].jobs++
		if outcome := accounting.OutcomeOf(j); outcome != job.Unknown {
			l.entries[home].outcomes[outcome]++
		}

		switch {
		case j.Run == 0 || j.Run > 0 && runPeriod(j).From >= l.covered.To:
			l.entries[home].addRun(t, j, 0) // its hours are 0, not unknown
		case j.Run > 0:
			l.addHours(t, j, l.entries[home].key, home)
		case j.Wait != job.Unknown && j.Status != job.Cancelled:
			l.unfinished++
		}
		if err := l.check(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

// addEarlier books the hours of jobs that were submitted before the covered period.
func (l *ledger) addEarlier(ctx context.Context, t *job.Table) error {
	for i, j := range t.All() {
		if j.Run > 0 && runPeriod(j).To > l.covered.From {
			l.addHours(t, j, l.keyOf(j), noEntry)
		}
		if err := l.check(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

const noEntry = -1

// addHours splits the run of a job at the edges of the periods. Most jobs run in the period of their
// submit, so at, the index of key's entry if the caller has it, saves most look-ups.
func (l *ledger) addHours(t *job.Table, j *job.Job, key rowKey, at int32) {
	left := runPeriod(j).Within(l.covered)
	if j.Wait == job.Unknown {
		l.unplaced++
	}
	if j.Width() == job.Unknown {
		l.unsized++
	}

	for left.From < left.To {
		if l.calendar != nil && left.From >= l.period(key).To {
			key[l.periodAt] = int32(l.calendar.Index(left.From))
			at = noEntry
		}
		if at == noEntry {
			at = l.find(key)
		}
		end := min(left.To, l.period(key).To)
		l.entries[at].addRun(t, j, end-left.From)
		left.From = end
	}
}

// period returns the whole period of a row.
func (l *ledger) period(key rowKey) accounting.Period {
	if l.calendar == nil {
		return l.covered
	}
	return l.calendar.Period(int(key[l.periodAt]))
}

// addRun adds a part of the run of a job of t.
func (e *entry) addRun(t *job.Table, j *job.Job, part job.Time) {
	width := j.Width()
	share := 1.0
	if part < j.Run {
		share = float64(part) / float64(j.Run)
	}

	e.cores.Add(width, part)
	switch accounting.OutcomeOf(j) {
	case accounting.Failed:
		e.failed.Add(width, part)
	case accounting.TimedOut:
		e.timedOut.Add(width, part)
	}
	if j.CPUTime != job.Unknown && width != job.Unknown && part > 0 {
		e.measured.Add(width, part)
		e.cpuHours += share * float64(width) * float64(j.CPUTime) / float64(job.Hour)
	}
	if j.DetailsKey == 0 {
		return
	}

	d := t.Details(j)
	e.nodes.Add(int(d.Nodes), part)
	e.gpus.Add(int(d.GPUs), part)
	e.energy += share * max(d.Energy, 0)
}

func (e *entry) merge(other *entry) {
	e.jobs += other.jobs
	for outcome, jobs := range other.outcomes {
		e.outcomes[outcome] += jobs
	}
	e.cores.Merge(other.cores)
	e.nodes.Merge(other.nodes)
	e.gpus.Merge(other.gpus)
	e.failed.Merge(other.failed)
	e.timedOut.Merge(other.timedOut)
	e.measured.Merge(other.measured)
	e.cpuHours += other.cpuHours
	e.energy += other.energy
}

package logstat

import (
	"cmp"
	"math"
	"slices"

	"tracekit/internal/accounting"
	"tracekit/job"
)

// usage turns the entries into rows. It takes the table that addSubmitted took.
func (l *ledger) usage(selected *job.Table, procs int) *Usage {
	var total entry
	for i := range l.entries {
		total.merge(&l.entries[i])
	}
	u := &Usage{
		Rows:       make([]UsageRow, len(l.entries)),
		Total:      total.row(&total, l.covered, procs),
		Unplaced:   l.unplaced,
		Unfinished: l.unfinished,
		Unsized:    l.unsized,
	}

	rows := make([]*UsageRow, len(l.entries)) // by entry
	for place, i := range l.order(total.cores) {
		e := &l.entries[i]
		whole := l.period(e.key)
		covered := whole.Within(l.covered)
		row := e.row(&total, covered, procs)
		row.Names = l.names(e.key)
		row.Partial = covered != whole
		u.Rows[place] = row
		rows[i] = &u.Rows[place]
	}

	values := make([]float64, total.jobs)
	u.Total.Waits = l.summarize(selected, waitOf, values, func(i int, s Summary) { rows[i].Waits = s })
	limits := l.summarize(selected, limitUsedBy, values, func(i int, s Summary) { rows[i].LimitUsed = s.Median })
	u.Total.LimitUsed = limits.Median
	return u
}

// row leaves out what takes single jobs' values. The total says what the log records.
func (e *entry) row(total *entry, p accounting.Period, procs int) UsageRow {
	row := UsageRow{
		From:      p.From,
		To:        p.To,
		Jobs:      e.jobs,
		Completed: e.outcomes[accounting.Completed],
		Failed:    e.outcomes[accounting.Failed],
		TimedOut:  e.outcomes[accounting.TimedOut],
		Cancelled: e.outcomes[accounting.Cancelled],

		CoreHours:         e.cores.PartOf(total.cores),
		NodeHours:         e.nodes.PartOf(total.nodes),
		GPUHours:          e.gpus.PartOf(total.gpus),
		FailedCoreHours:   e.failed.PartOf(total.cores),
		TimedOutCoreHours: e.timedOut.PartOf(total.cores),
		CPUEfficiency:     e.cpuHours / e.measured.Sum(),
		Energy:            e.energy,
	}
	row.Utilization = p.Utilization(row.CoreHours*job.Hour.Seconds(), procs)

	if slices.Max(total.outcomes[:]) == 0 {
		row.FailedCoreHours = math.NaN()
		row.TimedOutCoreHours = math.NaN()
	}
	// A site that measures neither writes 0 for all jobs.
	if total.cpuHours == 0 {
		row.CPUEfficiency = math.NaN()
	}
	if total.energy == 0 {
		row.Energy = math.NaN()
	}
	return row
}

func (l *ledger) names(key rowKey) []string {
	names := make([]string, len(l.fields))
	for i, field := range l.fields {
		if key[i] != job.Unknown {
			names[i] = field.Name(int(key[i]))
		}
	}
	return names
}

// order returns the indexes of the entries, in the order of [Usage.Rows].
func (l *ledger) order(total accounting.Hours) []int {
	// A name is ranked among the rows that agree on the fields before it: a user within a month.
	ranks := make([][maxUsageFields]float64, len(l.entries))
	for f, field := range l.fields {
		if field.Ordered {
			continue
		}
		hours := map[rowKey]float64{}
		for i := range l.entries {
			hours[l.entries[i].key.upTo(f)] += l.entries[i].cores.PartOf(total)
		}
		for i := range l.entries {
			ranks[i][f] = -hours[l.entries[i].key.upTo(f)]
		}
	}
	for i := range l.entries {
		for f := range l.fields {
			if l.entries[i].key[f] == job.Unknown {
				ranks[i][f] = math.Inf(1)
			}
		}
	}

	order := make([]int, len(l.entries))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		for f := range l.fields {
			if keyA, keyB := l.entries[a].key[f], l.entries[b].key[f]; keyA != keyB {
				return cmp.Or(cmp.Compare(ranks[a][f], ranks[b][f]), cmp.Compare(keyA, keyB))
			}
		}
		return 0
	})
	return order
}

// upTo returns k without the fields after f.
func (k rowKey) upTo(f int) rowKey {
	clear(k[f+1:])
	return k
}

func waitOf(j *job.Job) (float64, bool) { return j.Wait.Seconds(), j.Wait != job.Unknown }

func limitUsedBy(j *job.Job) (float64, bool) {
	return float64(j.Run) / float64(j.RequestedTime), j.Run > 0 && j.RequestedTime > 0
}

// summarize hands each entry's summary of a value to each, and returns that of all jobs. It sorts the
// values by entry into one buffer, which has room for all jobs.
func (l *ledger) summarize(
	t *job.Table,
	valueOf func(*job.Job) (float64, bool),
	buffer []float64,
	each func(entry int, s Summary),
) Summary {
	values := make([][]float64, len(l.entries))
	free := buffer
	for i := range l.entries {
		values[i] = free[:0]
		free = free[l.entries[i].jobs:]
	}
	for i, j := range t.All() {
		if v, known := valueOf(j); known {
			values[l.entryOf[i]] = append(values[l.entryOf[i]], v)
		}
	}

	all := buffer[:0] // it only overwrites the entries that are done
	for i := range values {
		each(i, summarize(values[i]))
		all = append(all, values[i]...)
	}
	return summarize(all)
}

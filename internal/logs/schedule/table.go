package schedule

import (
	"context"
	"io"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/jobtable"
	"tracekit/job"
	"tracekit/replay"
)

// table has a row for each job under each policy.
type table struct {
	format string
	header job.Header
	log    *job.Table
	hasIDs bool // without them, a job goes by its line
	idKind columnar.Kind
}

func newTable(log *job.Table, format string, header job.Header) table {
	t := table{format: format, header: header, log: log, hasIDs: hasIDs(log), idKind: columnar.Integer}
	if t.hasIDs && jobtable.ShapeOf(log).Texts[0] { // the first field is the ID
		t.idKind = columnar.Text
	}
	return t
}

func hasIDs(log *job.Table) bool {
	for _, j := range log.All() {
		if j.ID != job.Unknown {
			return true
		}
	}
	return false
}

func (t table) columns() []columnar.Column {
	return []columnar.Column{
		{Name: "policy", Kind: columnar.Text},
		{Name: "id", Kind: t.idKind},
		{Name: "submit", Kind: columnar.Float},
		{Name: "start", Kind: columnar.Float},
		{Name: "end", Kind: columnar.Float},
		{Name: "procs", Kind: columnar.Integer},
		{Name: "wait", Kind: columnar.Float},
		{Name: "preemptions", Kind: columnar.Integer},
		{Name: "outcome", Kind: columnar.Text},
		{Name: "reason", Kind: columnar.Text},
	}
}

// appendRow appends a value for each of the columns.
func (t table) appendRow(row []columnar.Value, policy string, j replay.Job, r replay.Result) []columnar.Value {
	id := jobtable.Count(int(j.Source.Line))
	if t.hasIDs {
		id = jobtable.Name(j.Source.ID, t.log.Names(), t.idKind)
	}
	var reason columnar.Value // null for a job that is not denied
	if r.Denial != 0 {
		reason = columnar.String(r.Denial.String())
	}
	return append(row,
		columnar.String(policy),
		id,
		jobtable.Seconds(j.Submit),
		jobtable.Seconds(r.Start),
		jobtable.Seconds(r.End),
		jobtable.Count(j.Procs),
		jobtable.Seconds(r.Wait),
		jobtable.Count(int(r.Preemptions)),
		columnar.String(r.Outcome.String()),
		reason,
	)
}

func (t table) write(ctx context.Context, w io.Writer, policies []string, schedules []*replay.Schedule) error {
	out, err := columnar.NewWriter(w, t.format, t.columns(), jobtable.Metadata("schedule", t.header))
	if err != nil {
		return err
	}
	var row []columnar.Value
	for p, s := range schedules {
		for i, result := range s.Results {
			if err := ctx.Err(); err != nil {
				return err
			}
			row = t.appendRow(row[:0], policies[p], s.Job(i), result)
			if err := out.Write(row); err != nil {
				return err
			}
		}
	}
	return out.Close()
}

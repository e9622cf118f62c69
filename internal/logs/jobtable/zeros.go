package jobtable

import (
	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// zeroColumns finds the columns that a publisher has filled with 0 for lack of values.
type zeroColumns struct {
	status, procs zeroTally
	gpusAsNodes   int // rows with as many GPUs as nodes
	rows          int
}

// zeroTally tells whether a column holds only 0, besides empty cells.
type zeroTally struct {
	column string // its name, once it has held a 0
	other  bool   // whether a row has had another value
}

func (t zeroTally) onlyZeros() bool { return t.column != "" && !t.other }

func (z *zeroColumns) add(p *row) {
	r := &p.record
	z.rows++
	if p.ownFormat || p.isFromSlurm() || p.origin == batsim { // these mean what they write
		z.status.other = true
		z.procs.other = true
		return
	}

	if r.Status != job.Unknown && !z.status.other {
		v := p.raw(fStatus)
		isWord := v.Kind == columnar.Text && v.Text[0] > '9'
		z.status = zeroTally{column: p.columnName(fStatus), other: isWord || r.Status != job.Failed}
	}
	switch {
	case r.Width() != job.Unknown:
		z.procs.other = true
	case r.Procs == 0 && r.Details.Nodes > 0:
		z.procs.column = p.columnName(fProcs)
	}
	if r.Details.GPUs > 0 && r.Details.GPUs == r.Details.Nodes {
		z.gpusAsNodes++
	}
}

// finish makes statuses unknown that are all 0, and takes nodes for sizes that are all 0. It changes
// the jobs in place, as nothing else has seen the table yet.
func (z *zeroColumns) finish(log *intake.Log) {
	t := log.Table
	if z.status.onlyZeros() {
		log.Note("the column " + lines.Quote(z.status.column) + " is 0 in every row, so it is not evidence of " +
			"failure, and the statuses are unknown")
		for _, j := range t.All() {
			j.Status = job.Unknown
		}
	}
	if !z.procs.onlyZeros() {
		return
	}

	log.Note("the column " + lines.Quote(z.procs.column) + " is 0 in every row, so sizes, --procs and " +
		"core-hours count nodes")
	for _, j := range t.All() {
		j.Procs = t.Details(j).Nodes
	}
	if z.gpusAsNodes == z.rows {
		log.Note("every job has as many GPUs as nodes, so that column may count nodes too, " +
			"and the GPU-hours are then too low")
	}
}

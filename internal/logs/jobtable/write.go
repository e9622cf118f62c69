package jobtable

import (
	"io"
	"slices"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// Shape is what must be known of the jobs before the first is written.
type Shape struct {
	Texts  [len(intake.NameFields)]bool // which names may be other than numbers
	Limits bool                         // whether a job may have a MaxWait or a MinDelay
}

// ShapeOf returns the shape of the jobs in t.
func ShapeOf(t *job.Table) (s Shape) {
	for _, j := range t.All() {
		for i, name := range intake.Names(j) {
			s.Texts[i] = s.Texts[i] || *name < job.Unknown
		}
		s.Limits = s.Limits || j.MaxWait != job.Unknown || j.MinDelay != job.Unknown
	}
	return s
}

// Writer writes jobs as the rows of a table.
type Writer struct {
	*columnar.Writer
	names   *job.Names
	columns []columnar.Column
	row     []columnar.Value
}

// NewWriter starts a job table in the format "csv", "parquet" or "arrow".
func NewWriter(w io.Writer, format string, header job.Header, names *job.Names, shape Shape) (*Writer, error) {
	var columns []columnar.Column
	for f := range fStart {
		kind := columnar.Float
		switch i := slices.Index(intake.NameFields[:], f.String()); {
		case f >= fMaxWait && !shape.Limits:
			continue
		case i >= 0 && shape.Texts[i]:
			kind = columnar.Text
		case f.isName() || f == fProcs || f == fRequestedProcs || f == fStatus:
			kind = columnar.Integer
		}
		columns = append(columns, columnar.Column{Name: f.String(), Kind: kind})
	}
	out, err := columnar.NewWriter(w, format, columns, Metadata("jobs", header))
	return &Writer{Writer: out, names: names, columns: columns, row: make([]columnar.Value, fStart)}, err
}

// Seconds returns the cell of a time.
func Seconds(t job.Time) columnar.Value {
	if t < 0 {
		return columnar.Value{}
	}
	return columnar.Number(t.Seconds())
}

// Count returns the cell of a count or a code.
func Count(n int) columnar.Value {
	if n < 0 {
		return columnar.Value{}
	}
	return columnar.Int(int64(n))
}

// Name returns the cell of a name in a column of the given kind.
func Name(name job.Name, names *job.Names, kind columnar.Kind) columnar.Value {
	if kind == columnar.Text && name != job.Unknown {
		return columnar.String(names.Text(name))
	}
	return Count(int(name))
}

// WriteJob writes one job.
func (w *Writer) WriteJob(j *job.Job) error {
	amount := func(v float64) columnar.Value {
		if v >= 0 {
			return columnar.Number(v)
		}
		return columnar.Value{}
	}
	name := func(f field, name job.Name) { w.row[f] = Name(name, w.names, w.columns[f].Kind) }
	row := w.row
	row[fSubmit], row[fWait], row[fRun], row[fCPUTime] = Seconds(j.Submit), Seconds(
		j.Wait,
	), Seconds(j.Run), Seconds(
		j.CPUTime,
	)
	row[fRequestedTime], row[fThinkTime] = Seconds(j.RequestedTime), Seconds(j.ThinkTime)
	row[fMaxWait], row[fMinDelay] = Seconds(j.MaxWait), Seconds(j.MinDelay)
	row[fProcs], row[fRequestedProcs], row[fStatus] = Count(int(j.Procs)), Count(
		int(j.RequestedProcs),
	), Count(int(j.Status))
	row[fMemory], row[fRequestedMemory] = amount(j.Memory), amount(j.RequestedMemory)
	name(fID, j.ID)
	name(fUser, j.User)
	name(fGroup, j.Group)
	name(fExecutable, j.Executable)
	name(fQueue, j.Queue)
	name(fPartition, j.Partition)
	name(fPreceding, j.Preceding)
	return w.Write(row[:len(w.columns)])
}

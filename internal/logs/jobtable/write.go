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

// columnKind returns the type in which a field is stored.
func (s Shape) columnKind(f field) columnar.Kind {
	if i := slices.Index(intake.NameFields[:], f.String()); i >= 0 && s.Texts[i] {
		return columnar.Text
	}
	if kind := fieldInfo[f].kind; kind == nameValue || kind == countValue {
		return columnar.Integer
	}
	return columnar.Float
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
	for f := range fNodes {
		if (f == fMaxWait || f == fMinDelay) && !shape.Limits {
			continue
		}
		columns = append(columns, columnar.Column{Name: f.String(), Kind: shape.columnKind(f)})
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
	row := w.row
	row[fID] = w.name(fID, j.ID)
	row[fSubmit] = Seconds(j.Submit)
	row[fWait] = Seconds(j.Wait)
	row[fRun] = Seconds(j.Run)
	row[fProcs] = Count(int(j.Procs))
	row[fCPUTime] = Seconds(j.CPUTime)
	row[fMemory] = amount(j.Memory)
	row[fRequestedProcs] = Count(int(j.RequestedProcs))
	row[fRequestedTime] = Seconds(j.RequestedTime)
	row[fRequestedMemory] = amount(j.RequestedMemory)
	row[fStatus] = Count(int(j.Status))
	row[fUser] = w.name(fUser, j.User)
	row[fGroup] = w.name(fGroup, j.Group)
	row[fExecutable] = w.name(fExecutable, j.Executable)
	row[fQueue] = w.name(fQueue, j.Queue)
	row[fPartition] = w.name(fPartition, j.Partition)
	row[fPreceding] = w.name(fPreceding, j.Preceding)
	row[fThinkTime] = Seconds(j.ThinkTime)
	row[fMaxWait] = Seconds(j.MaxWait)
	row[fMinDelay] = Seconds(j.MinDelay)

	return w.Write(row[:len(w.columns)]) // the columns that may be left out are the last
}

func (w *Writer) name(f field, name job.Name) columnar.Value {
	return Name(name, w.names, w.columns[f].Kind)
}

func amount(v float64) columnar.Value {
	if v >= 0 {
		return columnar.Number(v)
	}
	return columnar.Value{}
}

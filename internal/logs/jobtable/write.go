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

	details     [fStart]bool // the fields of [job.Details] that some job has
	detailTexts [fStart]bool // those among them that may be other than numbers
}

// ShapeOf returns the shape of the jobs in t.
func ShapeOf(t *job.Table) (s Shape) {
	for _, j := range t.All() {
		for i, name := range intake.Names(j) {
			s.Texts[i] = s.Texts[i] || *name < job.Unknown
		}
		s.Limits = s.Limits || j.MaxWait != job.Unknown || j.MinDelay != job.Unknown
		if j.DetailsKey != 0 {
			d := t.Details(j)
			s.addDetails(&d)
		}
	}
	return s
}

func (s *Shape) addDetails(d *job.Details) {
	for f := fNodes; f < fStart; f++ {
		if fieldInfo[f].kind != nameValue {
			s.details[f] = s.details[f] || detailNumber(f, 0, d).Kind != columnar.Null
			continue
		}
		name := detailName(f, d)
		s.details[f] = s.details[f] || name != job.Unknown
		s.detailTexts[f] = s.detailTexts[f] || name < job.Unknown
	}
}

// DetailColumns returns the names of the columns that the jobs' details take.
func (s Shape) DetailColumns() []string {
	var names []string
	for f := fNodes; f < fStart; f++ {
		if s.details[f] {
			names = append(names, f.String())
		}
	}
	return names
}

// Numbered returns the shape of the same jobs once numbers have replaced their names. The details
// that list names are still texts.
func (s Shape) Numbered() Shape {
	s.Texts = [len(s.Texts)]bool{}
	s.detailTexts = [fStart]bool{fNodeList: true, fDependency: true, fOptions: true}
	return s
}

// columnKind returns the type in which a field is stored.
func (s Shape) columnKind(f field) columnar.Kind {
	if i := slices.Index(intake.NameFields[:], f.String()); i >= 0 && s.Texts[i] || s.detailTexts[f] {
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
	kinds   [fStart]columnar.Kind
	limits  bool
	details []field // those that have a column
	row     []columnar.Value
}

// NewWriter starts a job table in the format "csv", "parquet" or "arrow".
func NewWriter(w io.Writer, format string, header job.Header, names *job.Names, shape Shape) (*Writer, error) {
	rows := &Writer{names: names, limits: shape.Limits, row: make([]columnar.Value, fStart)}
	var columns []columnar.Column
	for f := range fStart {
		if (f == fMaxWait || f == fMinDelay) && !shape.Limits || f.isDetail() && !shape.details[f] {
			continue
		}
		if f.isDetail() {
			rows.details = append(rows.details, f)
		}
		rows.kinds[f] = shape.columnKind(f)
		columns = append(columns, columnar.Column{Name: f.String(), Kind: rows.kinds[f]})
	}

	var err error
	rows.Writer, err = columnar.NewWriter(w, format, columns, Metadata("jobs", header))
	return rows, err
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

// WriteJob writes one job. Of its details it writes those that the shape has.
func (w *Writer) WriteJob(j *job.Job, d *job.Details) error {
	row := w.row[:fMaxWait]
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
	if w.limits {
		row = append(row, Seconds(j.MaxWait), Seconds(j.MinDelay))
	}

	for _, f := range w.details {
		if fieldInfo[f].kind == nameValue {
			row = append(row, w.name(f, detailName(f, d)))
		} else {
			row = append(row, detailNumber(f, j.Submit, d))
		}
	}
	return w.Write(row)
}

func (w *Writer) name(f field, name job.Name) columnar.Value { return Name(name, w.names, w.kinds[f]) }

// detailNumber returns the cell of a detail that is not a name. Instants are on the log's clock.
func detailNumber(f field, submit job.Time, d *job.Details) columnar.Value {
	after := func(delay job.Time) columnar.Value {
		if delay == job.Unknown || submit == job.Unknown {
			return columnar.Value{}
		}
		return Seconds(min(submit+delay, job.MaxTime))
	}
	switch f {
	case fNodes:
		return Count(int(d.Nodes))
	case fRequestedNodes:
		return Count(int(d.RequestedNodes))
	case fGPUs:
		return Count(int(d.GPUs))
	case fArrayLimit:
		return Count(int(d.ArrayLimit))
	case fEligible:
		return after(d.Eligible)
	case fRequestedStart:
		return after(d.Begin)
	case fPriority:
		return amount(d.Priority)
	case fEnergy:
		return amount(d.Energy)
	}
	return columnar.Value{}
}

func detailName(f field, d *job.Details) job.Name {
	switch f {
	case fGPUType:
		return d.GPUType
	case fAccount:
		return d.Account
	case fQOS:
		return d.QOS
	case fNodeList:
		return d.NodeList
	case fReservation:
		return d.Reservation
	case fDependency:
		return d.Dependency
	case fOptions:
		return d.Options
	}
	return job.Unknown
}

func amount(v float64) columnar.Value {
	if v >= 0 {
		return columnar.Number(v)
	}
	return columnar.Value{}
}

package jobtable

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"tracekit/internal/columnar"
	"tracekit/internal/intake"
	"tracekit/internal/units"
	"tracekit/job"
)

// Version is that of the tables that are written to Parquet and Arrow files. It
// goes up when a column changes its meaning.
const Version = 1

// The keys of a table's metadata.
const (
	tableKey   = "tracekit.table" // what a row is
	versionKey = "tracekit.version"
	headerKey  = "tracekit.header" // JSON: a list of [key, value]
)

// Metadata returns what a stored table of the given kind says about itself and its log.
func Metadata(kind string, header job.Header) []columnar.Pair {
	facts := make([][2]string, len(header))
	for i, fact := range header {
		facts[i] = [2]string{fact.Key, fact.Value}
	}
	encoded, _ := json.Marshal(facts) // strings always can be
	return []columnar.Pair{{Key: tableKey, Value: kind}, {Key: versionKey, Value: strconv.Itoa(Version)}, {Key: headerKey, Value: string(encoded)}}
}

func storedHeader(f *columnar.File) (job.Header, error) {
	if version, ok := f.Metadata[versionKey]; ok && (atoi(version) < 1 || atoi(version) > Version) {
		return nil, fmt.Errorf("the table has format version %q, and this tracekit knows versions up to %d; use a later release", version, Version)
	}
	var header job.Header
	if encoded, ok := f.Metadata[headerKey]; ok {
		var facts [][2]string
		if err := json.Unmarshal([]byte(encoded), &facts); err != nil {
			return nil, fmt.Errorf("the table's metadata is damaged (%s: %w); fetch or write it again", headerKey, err)
		}
		for _, fact := range facts {
			header = append(header, job.Fact{Key: fact[0], Value: fact[1]})
		}
	}
	if zone, err := units.ParseZone(f.Zone); err == nil && header.Get("TimeZoneString") == "" {
		header = header.With("TimeZoneString", zone.String())
	}
	return header, nil
}

// ReadStored adds the rows of a Parquet or Arrow table. Their numbers stand for lines.
func (r *Reader) ReadStored(ctx context.Context, in *io.SectionReader, format string) error {
	f, err := columnar.Open(in, format)
	if err != nil {
		return err
	}
	header, err := storedHeader(f)
	if err != nil {
		return err
	}
	if f.Rows > job.MaxJobs {
		return fmt.Errorf("the table has more than %d million rows, the most that can be held; split it by date", job.MaxJobs/1_000_000)
	}
	layout, err := r.Layout(f.Names, Dialect{})
	if err != nil {
		return err
	}
	r.log.SetHeader(header)
	rows := 0
	return f.Scan(ctx, layout.used, func(cells []columnar.Value) error {
		rows++
		line := r.log.Line(rows)
		return r.log.Bad(line, r.Add(layout, line, cells))
	})
}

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
	return &Writer{out, names, columns, make([]columnar.Value, fStart)}, err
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
	row[fSubmit], row[fWait], row[fRun], row[fCPUTime] = Seconds(j.Submit), Seconds(j.Wait), Seconds(j.Run), Seconds(j.CPUTime)
	row[fRequestedTime], row[fThinkTime] = Seconds(j.RequestedTime), Seconds(j.ThinkTime)
	row[fMaxWait], row[fMinDelay] = Seconds(j.MaxWait), Seconds(j.MinDelay)
	row[fProcs], row[fRequestedProcs], row[fStatus] = Count(int(j.Procs)), Count(int(j.RequestedProcs)), Count(int(j.Status))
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

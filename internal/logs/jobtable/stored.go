package jobtable

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
	"tracekit/internal/render/units"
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
	return []columnar.Pair{
		{Key: tableKey, Value: kind},
		{Key: versionKey, Value: strconv.Itoa(Version)},
		{Key: headerKey, Value: string(encoded)},
	}
}

func storedHeader(f *columnar.File) (job.Header, error) {
	if version, ok := f.Metadata[versionKey]; ok && (atoi(version) < 1 || atoi(version) > Version) {
		return nil, fmt.Errorf("the table has format version %q, and this tracekit knows versions up to %d; "+
			"use a later release", version, Version)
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
	layout, err := r.Layout(f.Names, Dialect{})
	if err != nil {
		return err
	}
	r.log.SetHeader(header)

	wanted := slices.DeleteFunc(slices.Clone(layout.used), func(i int) bool { return i >= len(f.Names) })
	for _, i := range f.ZoneUnsaid {
		if r.log.Zone != nil && slices.Contains(wanted, i) {
			r.log.Note(fmt.Sprintf("the file does not say whether the times in column %s are local or in UTC; "+
				"they are read as local. If they are in UTC, pass --timezone UTC", lines.Quote(f.Names[i])))
		}
	}

	f.Skip = func(column int, cause error) bool {
		if r.needs(layout, column) {
			return false
		}
		r.log.Note(cause.Error() + ". The log is read without it")
		return true
	}

	rows := 0
	return f.Scan(ctx, wanted, func(cells []columnar.Value) error {
		rows++
		line := r.log.Line(rows)
		return r.log.Handle(line, r.Add(layout, line, cells))
	})
}

// needs reports whether a log is of no use without a column. It can do without a job's details,
// such as its nodes, unless the user asked for them.
func (r *Reader) needs(l *Layout, column int) bool {
	for f := range fieldCount {
		_, chosen := r.log.Columns[f.String()]
		isDetail := f >= fNodes && f < fStart && (f != fEligible || !r.log.Eligible)
		if l.columns[f].index == column && (chosen || !isDetail) {
			return true
		}
	}
	return false
}

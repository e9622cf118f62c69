package jobtable

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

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
	if f.Rows > job.MaxJobs {
		return fmt.Errorf("the table has more than %d million rows, the most that can be held; split it by date",
			job.MaxJobs/1_000_000)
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
		return r.log.Handle(line, r.Add(layout, line, cells))
	})
}

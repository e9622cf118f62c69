package columnar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// declared is what a file's metadata says about a column, beyond the type in which it is stored.
// Parquet has no durations, and its INT96 timestamps do not say whether they are in UTC.
type declared struct {
	kind       Kind   // Duration, Timestamp or LocalTime; Null if nothing is said
	perSecond  int64  // units of a Duration
	unreadable string // the name of the type, if it cannot be read
}

// The types of Arrow's Schema.fbs that are looked at here, and the slots of their tables.
const (
	intType       = 2
	boolType      = 6
	decimalType   = 7
	timestampType = 10
	durationType  = 18

	intWidth      = 0
	decimalWidth  = 2
	timestampZone = 1
	durationUnit  = 0
)

// declareArrow notes what an Arrow schema says. The schema must have been found plausible.
//
// The library refuses a whole schema for one type that it lacks, such as the int128 of Polars.
// So the result lists where in schema.Bytes each such type is named. See [masked].
func (f *File) declareArrow(schema flat) (lacking []int64) {
	var walk func(parent flat, list int, prefix string)
	walk = func(parent flat, list int, prefix string) {
		for i := range parent.length(list) {
			field := parent.follow(parent.entry(list, i, 4))
			path := prefix + field.text(fieldName)
			d := f.declaredField(field)
			if _, twice := f.declared[path]; !twice {
				f.declared[path] = d
			}
			if d.unreadable != "" {
				lacking = append(lacking, int64(field.Pos+field.offset(fieldType)))
			}
			if len(path) < maxPath {
				walk(field, fieldChildren, path+".")
			}
		}
	}
	walk(schema, schemaFields, "")
	return lacking
}

// maxPath is the most bytes of a name that are looked at, and of a path whose children are.
const maxPath = 1 << 10

func (t flat) text(n int) string {
	if t.offset(n) == 0 {
		return ""
	}
	b := t.ByteVector(t.Pos + t.offset(n))
	return string(b[:min(len(b), maxPath)])
}

func (f *File) declaredField(field flat) declared {
	details := field.child(fieldTypeTable)
	switch field.GetByteSlot(slot(fieldType), 0) {
	case intType:
		if width := details.GetInt32Slot(slot(intWidth), 0); width == 128 {
			return declared{unreadable: "int128"}
		}
	case decimalType:
		if width := details.GetInt32Slot(slot(decimalWidth), 128); width == 32 || width == 64 {
			// Parquet stores these as it does any decimal, so only Arrow files heed this.
			return declared{unreadable: fmt.Sprint("decimal", width)}
		}
	case timestampType:
		zone := details.text(timestampZone)
		if zone == "" {
			return declared{kind: LocalTime}
		}
		f.Zone = cmp.Or(f.Zone, zone)
		return declared{kind: Timestamp}
	case durationType:
		unit := details.GetInt16Slot(slot(durationUnit), 1)
		return declared{kind: Duration, perSecond: [...]int64{1, 1e3, 1e6, 1e9}[unit]}
	}
	return declared{}
}

// masked shows an Arrow file with Boolean in place of the types at some positions. Those types
// have the same two buffers, so all other columns read as they are.
type masked struct {
	file      io.ReaderAt
	positions []int64
}

func (m masked) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(p, offset)
	for _, position := range m.positions {
		if position >= offset && position < offset+int64(n) {
			p[position-offset] = boolType
		}
	}
	return n, err
}

const sparkKey = "org.apache.spark.sql.parquet.row.metadata"

// declareSpark notes what Spark's schema says. It stays with a table that pyarrow saves again, and
// then knows more than Arrow's schema: there an interval is an integer, and a timestamp has no zone.
func (f *File) declareSpark() error {
	encoded, ok := f.Metadata[sparkKey]
	if !ok {
		return nil
	}
	var schema struct {
		Fields []struct {
			Name string
			Type json.RawMessage // an object for a nested type
		}
	}
	if err := json.Unmarshal([]byte(encoded), &schema); err != nil {
		return fmt.Errorf("%s: %w", sparkKey, err)
	}

	for _, field := range schema.Fields {
		name := strings.Trim(string(field.Type), `"`)
		switch {
		case name == "timestamp":
			f.declared[field.Name] = declared{kind: Timestamp}
		case strings.HasPrefix(name, "interval year"), strings.HasPrefix(name, "interval month"):
			f.declared[field.Name] = declared{unreadable: name}
		case strings.HasPrefix(name, "interval ") && f.declared[field.Name].kind != Duration:
			f.declared[field.Name] = declared{kind: Duration, perSecond: 1e6}
		}
	}
	return nil
}

// declarePandas notes what the schema of pandas says. It is all that fastparquet writes.
func (f *File) declarePandas() error {
	encoded, ok := f.Metadata["pandas"]
	if !ok {
		return nil
	}
	var schema struct {
		Columns []struct {
			Name   string `json:"field_name"`
			Pandas string `json:"pandas_type"`
			NumPy  string `json:"numpy_type"`
		}
	}
	if err := json.Unmarshal([]byte(encoded), &schema); err != nil {
		return fmt.Errorf("pandas: %w", err)
	}

	perSecond := map[string]int64{
		"timedelta64[s]":  1,
		"timedelta64[ms]": 1e3,
		"timedelta64[us]": 1e6,
		"timedelta64[ns]": 1e9,
	}
	for _, column := range schema.Columns {
		switch {
		case column.Pandas == "datetime":
			f.declared[column.Name] = declared{kind: LocalTime}
		case column.Pandas == "datetimetz":
			f.declared[column.Name] = declared{kind: Timestamp}
		case perSecond[column.NumPy] != 0:
			f.declared[column.Name] = declared{kind: Duration, perSecond: perSecond[column.NumPy]}
		}
	}
	return nil
}

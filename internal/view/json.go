package view

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"

	"tracekit/internal/render/table"
)

// Number is a float that JSON shows as null unless it is finite.
type Number float64

// MarshalJSON writes the number, or null.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// Optional is a string that JSON shows as null when it is empty.
type Optional string

// MarshalJSON writes the string, or null.
func (s Optional) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// Timestamp writes a moment for programs. The zero time gives "".
func Timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// Field is a named value of a JSON object or a CSV row.
type Field struct {
	Name  string
	Value float64
}

// FieldNames returns the titles of CSV columns.
func FieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// FieldCells returns the cells of a CSV row.
func FieldCells(fields []Field) []table.Cell {
	cells := make([]table.Cell, len(fields))
	for i, f := range fields {
		cells[i] = table.Float(f.Value)
	}
	return cells
}

// Object is a JSON object that keeps its keys in the order in which they are added.
type Object struct {
	members []byte // each as ,"key":value
	err     error
}

// Member lists what can be added to an Object.
type Member interface {
	string | Optional | []string | Number | Object | []Object | map[string][2]Number
}

// Add adds a key to o.
func Add[T Member](o *Object, key string, value T) {
	name, keyErr := json.Marshal(key)
	encoded, err := json.Marshal(value)
	o.err = cmp.Or(o.err, keyErr, err)
	o.members = append(o.members, ',')
	o.members = append(o.members, name...)
	o.members = append(o.members, ':')
	o.members = append(o.members, encoded...)
}

// AddFields adds a key for each field. It is quick enough for a million rows, as our names need no escapes.
func (o *Object) AddFields(fields []Field) {
	const usualLength = 32 // bytes
	o.members = slices.Grow(o.members, usualLength*len(fields))
	for _, f := range fields {
		o.members = append(o.members, `,"`...)
		o.members = append(o.members, f.Name...)
		o.members = append(o.members, `":`...)
		if size := math.Abs(f.Value); size == 0 || size >= 1e-6 && size < 1e21 { // where JSON has no exponent
			o.members = strconv.AppendFloat(o.members, f.Value, 'f', -1, 64)
			continue
		}
		encoded, err := Number(f.Value).MarshalJSON()
		o.members = append(o.members, encoded...)
		o.err = cmp.Or(o.err, err)
	}
}

// MarshalJSON writes the object.
func (o Object) MarshalJSON() ([]byte, error) {
	withoutFirstComma := o.members[min(1, len(o.members)):]
	return slices.Concat([]byte("{"), withoutFirstComma, []byte("}")), o.err
}

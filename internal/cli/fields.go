package cli

import (
	"encoding/json"
	"math"
	"slices"

	"tracekit/internal/render/table"
)

// This file has the values of which results for programs are made.

// number is a float that JSON shows as null unless it is finite.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// optional is a string that JSON shows as null when it is empty.
type optional string

func (s optional) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// field is a named value of a JSON object or a CSV row.
type field struct {
	name  string
	value float64
}

func fieldNames(fields []field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

func fieldCells(fields []field) []table.Cell {
	cells := make([]table.Cell, len(fields))
	for i, f := range fields {
		cells[i] = table.Float(f.value)
	}
	return cells
}

// object is a JSON object that keeps its keys in the order of their adding.
type object struct {
	text []byte
	err  error
}

// member lists what can be added to an object.
type member interface {
	string | number | []object | map[string][2]number
}

func add[T member](o *object, key string, value T) {
	encoded, err := json.Marshal(map[string]T{key: value})
	if err != nil {
		o.err = err
		return
	}
	o.text = append(append(o.text, ','), encoded[1:len(encoded)-1]...)
}

func (o *object) addFields(fields []field) {
	for _, f := range fields {
		add(o, f.name, number(f.value))
	}
}

func (o object) MarshalJSON() ([]byte, error) {
	return slices.Concat([]byte("{"), o.text[min(1, len(o.text)):], []byte("}")), o.err
}

// Package columnar writes tables of plain columns as CSV, Parquet and Arrow IPC,
// row by row and in little memory, and reads the last two. It knows no jobs.
//
// The Arrow library panics on damaged files, and loses the errors of its writer.
// Both become errors here.
package columnar

import "strconv"

// Kind is the type of a [Value].
type Kind uint8

// The kinds. Only Integer, Float and Text can be written.
const (
	Null Kind = iota
	Text
	Integer
	Float
	Duration  // Float is in seconds
	Timestamp // Float is in seconds from 1970 in UTC
	LocalTime // Float is in seconds from 1970 on a wall clock
)

// Value is one cell of a table. The zero value is null.
type Value struct {
	Kind  Kind
	Text  string
	Float float64 // also of an Integer; a fourth field would slow every copy
}

// String returns a value of kind Text.
func String(text string) Value { return Value{Kind: Text, Text: text} }

// Int returns a value of kind Integer, or the digits of n if a float cannot hold it.
func Int(n int64) Value {
	if n > 1<<53 || n < -1<<53 {
		return String(strconv.FormatInt(n, 10))
	}
	return Value{Kind: Integer, Float: float64(n)}
}

// Number returns a value of kind Float.
func Number(v float64) Value { return Value{Kind: Float, Float: v} }

// Pair is an entry of a table's metadata.
type Pair struct{ Key, Value string }

// ticks returns the value of a count of units, of which a second has perSecond.
func ticks(kind Kind, n, perSecond int64) Value {
	return Value{Kind: kind, Float: float64(n/perSecond) + float64(n%perSecond)/float64(perSecond)}
}

// interval returns the duration of some days and a rest. Months have no length in seconds, so an
// interval with months is text, which no reader of durations takes.
func interval(months, days int32, rest Value) Value {
	if months != 0 {
		return String(strconv.Itoa(int(months)) + " months, of no fixed length")
	}
	rest.Float += 86400 * float64(days)
	return rest
}

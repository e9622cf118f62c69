package sweep

import (
	"encoding/json"
	"math"

	"tracekit/replay"
)

// Outcome is what a piece gives.
type Outcome struct {
	// Measures has, by name, a value for each repeat.
	Measures map[string][]Value `json:"measures"`
	// These count the measured jobs of all its repeats.
	Waits     Histogram `json:"waits"`
	Expansion Histogram `json:"expansion"`
}

// Value is a measure. JSON holds one that is not finite as null, which is read as NaN.
type Value float64

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value(math.NaN()) // null leaves it so
	return json.Unmarshal(text, (*float64)(v))
}

// Observe returns the outcome of one repeat, given its measures.
func Observe(s *replay.Schedule, trim replay.Trim, measures map[string]float64) Outcome {
	o := Outcome{Measures: map[string][]Value{}}
	for name, v := range measures {
		o.Measures[name] = []Value{Value(v)}
	}
	first, end := trim.Range(len(s.Results))
	for i := first; i < end; i++ {
		if r := s.Results[i]; r.Ran() {
			o.Waits.add(r.Wait.Seconds())
			o.Expansion.add(replay.ExpansionFactor(r.Wait, s.Job(i).Run))
		}
	}
	return o
}

// extend adds the repeats of next to o.
func (o *Outcome) extend(next Outcome) {
	if o.Measures == nil {
		o.Measures = map[string][]Value{}
	}
	for name, values := range next.Measures {
		o.Measures[name] = append(o.Measures[name], values...)
	}
	o.Waits.merge(next.Waits)
	o.Expansion.merge(next.Expansion)
}

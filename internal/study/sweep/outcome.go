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

// Histogram counts values on a fixed grid, so that histograms add up exactly. Bin 0
// has those up to 1, and bin k those above the last edge and up to 10^(k/40).
type Histogram []int64

const binsPerDecade = 40

func (h *Histogram) add(v float64) {
	bin := 0
	if v > 1 {
		bin = int(math.Ceil(binsPerDecade*math.Log10(v) - 1e-9))
	}
	h.grow(bin + 1)
	(*h)[bin]++
}

func (h *Histogram) grow(bins int) {
	if more := bins - len(*h); more > 0 {
		*h = append(*h, make(Histogram, more)...)
	}
}

func (h *Histogram) merge(other Histogram) {
	h.grow(len(other))
	for bin, count := range other {
		(*h)[bin] += count
	}
}

// CDF returns each edge, and the share of the values up to it.
func (h Histogram) CDF() (edges, shares []float64) {
	var total, below int64
	for _, count := range h {
		total += count
	}
	for bin, count := range h {
		below += count
		edges = append(edges, math.Pow(10, float64(bin)/binsPerDecade))
		shares = append(shares, float64(below)/float64(total))
	}
	return edges, shares
}

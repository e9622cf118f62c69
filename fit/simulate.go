package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// simulator makes samples like the data, from a law that was fitted to them.
type simulator struct {
	data    *histogram
	sampler *sampler // in steps, if there is a resolution
	// timestamps is set if draws are added up to timestamps, which are floored, and gaps outside
	// the range are dropped. Otherwise each draw is rounded, and the sampler keeps to the range.
	timestamps  bool
	least, most float64 // the range, in the sampler's unit
	common      []cell  // ready-made for each small number of steps, without a count
	body        []int32 // the cell of each value below a power law's tail
}

// leastKept is the least share of gaps in the range at which it pays to simulate the others too.
const leastKept = 0.05

func newSimulator(data *histogram, l conditionedLaw, timestamps bool) *simulator {
	s := &simulator{
		data:       data,
		timestamps: timestamps,
		least:      max(data.lower, smallest),
		most:       min(data.upper, largest),
	}
	r := data.resolution
	if r == 0 {
		s.sampler = newSampler(l, 1)
		return s
	}

	s.sampler = newSampler(l, r)
	s.least = math.Floor(data.lower/r + 0.75)
	s.most = math.Floor(data.upper / r)

	usualMax := s.sampler.quantile(1-1/data.n, false)
	s.common = make([]cell, int(min(usualMax, 1<<15, 8*data.n))+1)
	for k := range s.common {
		s.common[k] = data.cell(float64(k)*r, 0)
	}
	return s
}

// simulatorOf returns a simulator for a model that covers the whole sample.
func simulatorOf(ctx context.Context, f family, e estimate, data *histogram, gaps bool) *simulator {
	if !gaps || data.resolution == 0 {
		return newSimulator(data, truncatedLaw{law: e.law, recording: data.recording}, false)
	}

	// If the model is true, only the floored likelihood finds its parameters.
	h := data
	if !h.floored {
		exact := newHistogram(slices.Clone(h.cells), h.resolution, h.lower, h.upper, true)
		if truth := f.fit(ctx, exact); truth.params != nil {
			h, e = exact, truth
		}
	}

	if h.truncated() && e.law.logMass(h.whole) < math.Log(leastKept) {
		return newSimulator(data, truncatedLaw{law: e.law, recording: h.recording}, false)
	}
	unbounded := recording{upper: math.Inf(1), centre: h.centre}
	return newSimulator(data, truncatedLaw{law: e.law, recording: unbounded}, true)
}

// tailSimulator returns a simulator of the power law's tail, over the data's own values
// below it, as Clauset, Shalizi and Newman (2009) prescribe.
func tailSimulator(t *Tail, data *histogram) *simulator {
	l := t.law.(tailLaw)
	l.share = 1
	s := newSimulator(data, l, false)
	for i := 0; data.cells[i].value < t.Xmin; i++ {
		s.body = append(s.body, slices.Repeat([]int32{int32(i)}, int(data.cells[i].count))...)
	}
	return s
}

// simulate returns a sample of the data's size. The next use of work overwrites it.
func (s *simulator) simulate(ctx context.Context, random *rand.PCG, work *workspace) *histogram {
	work.zeroCounts(len(s.common))
	work.others = work.others[:0]
	phase := clock(random.Uint64() % tick)
	if s.timestamps {
		s.countGaps(ctx, random, phase, work)
	} else {
		s.countRounded(ctx, random, work)
	}

	work.cells = s.appendCells(work.cells[:0], work.counts, work.others)
	return s.data.with(work.cells)
}

// countRounded counts draws that are rounded one by one.
func (s *simulator) countRounded(ctx context.Context, random *rand.PCG, work *workspace) {
	picker := rand.New(random)
	var batch [512]float64
	for left := int(s.data.n); left > 0 && ctx.Err() == nil; left -= len(batch) {
		values := batch[:min(left, len(batch))]
		s.sampler.fill(values, random)
		s.mixInBody(values, picker)
		s.round(values)
		for _, x := range values {
			work.count(x)
		}
	}
}

// mixInBody replaces draws by values of the data below the tail, as often as the data have those.
func (s *simulator) mixInBody(values []float64, picker *rand.Rand) {
	if len(s.body) == 0 {
		return
	}

	n := int(s.data.n)
	for i := range values {
		if pick := picker.IntN(n); pick < len(s.body) {
			values[i] = s.data.cells[s.body[pick]].value / s.sampler.unit
		}
	}
}

// appendCells appends the cells of the common values' counts, then those of the others, which it sorts.
func (s *simulator) appendCells(cells []cell, counts []int32, others []float64) []cell {
	for k, count := range counts {
		if count > 0 {
			cells = append(cells, s.common[k])
			cells[len(cells)-1].count = float64(count)
		}
	}

	slices.Sort(others)
	for i, x := range others {
		if i == 0 || x != others[i-1] {
			cells = append(cells, s.data.cell(x*s.sampler.unit, 0))
		}
		cells[len(cells)-1].count++
	}
	return cells
}

// round rounds values to whole steps, if there is a resolution, and keeps them within the range,
// which they can leave only by rounding error.
func (s *simulator) round(values []float64) {
	for i, x := range values {
		if s.data.resolution > 0 {
			x = min(math.Floor(x+0.5), maxSteps)
		}
		values[i] = min(max(x, s.least), s.most)
	}
}

// workspace is memory that one replicate after another may use.
type workspace struct {
	counts []int32   // of each small number of steps, or of each cell
	others []float64 // the values that are too large for counts
	cells  []cell
}

func (w *workspace) zeroCounts(n int) []int32 {
	w.counts = append(w.counts[:0], make([]int32, n)...)
	return w.counts
}

// count adds a value, which is whole if it is small enough for counts.
func (w *workspace) count(x float64) {
	if x < float64(len(w.counts)) {
		w.counts[int(x)]++
	} else {
		w.others = append(w.others, x)
	}
}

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
	// stamps is set if draws are added up to timestamps, which are floored. Otherwise
	// each is rounded, and the sampler keeps to the range.
	stamps      bool
	least, most float64 // the range, in the sampler's unit
	common      []cell  // for each small number of steps, without a count
	// body has the cell of each value below a power law's tail.
	body []int32
}

// leastKept is the least share of gaps in the range at which it pays to simulate the others too.
const leastKept = 0.05

func newSimulator(data *histogram, l conditioned, stamps bool) *simulator {
	s := &simulator{data: data, stamps: stamps, least: max(data.lower, smallest), most: min(data.upper, largest)}
	r := data.resolution
	if r == 0 {
		s.sampler = newSampler(l, 1)
		return s
	}
	s.sampler = newSampler(l, r)
	s.least = math.Floor(data.lower/r + 0.75)
	s.most = math.Floor(data.upper / r)
	s.common = make([]cell, int(min(s.sampler.quantile(1-1/data.n, false), 1<<15, 8*data.n))+1)
	for k := range s.common {
		s.common[k] = data.cell(float64(k)*r, 0)
	}
	return s
}

// simulatorOf returns a simulator for a model that covers the whole sample.
func simulatorOf(ctx context.Context, f family, e estimate, data *histogram, gaps bool) *simulator {
	if !gaps || data.resolution == 0 {
		return newSimulator(data, truncatedLaw{law: e.law, frame: data.frame}, false)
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
		return newSimulator(data, truncatedLaw{law: e.law, frame: h.frame}, false)
	}
	return newSimulator(data, truncatedLaw{law: e.law, frame: frame{upper: math.Inf(1), centre: h.centre}}, true)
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

// simulate returns a sample of the data's size. It may keep it in room.
func (s *simulator) simulate(ctx context.Context, random *rand.PCG, room *workspace) *histogram {
	counts := room.zeroCounts(len(s.common))
	others := room.others[:0]
	unit := s.sampler.unit
	n := int(s.data.n)
	picker := rand.New(random)
	clock := int64(random.Uint64() % tick)
	var batch [512]float64
	for left := n; left > 0 && ctx.Err() == nil; {
		values := batch[:min(left, len(batch))]
		s.sampler.fill(values, random)
		for i := 0; i < len(values) && len(s.body) > 0; i++ {
			if pick := picker.IntN(n); pick < len(s.body) {
				values[i] = s.data.cells[s.body[pick]].value / unit
			}
		}
		if s.stamps {
			clock = stamp(values, clock)
		} else {
			s.round(values)
		}
		least := s.least
		most := s.most
		common := float64(len(counts))
		for _, x := range values {
			if x < least || x > most {
				continue
			}
			left--
			if x < common {
				counts[int(x)]++
			} else {
				others = append(others, x)
			}
		}
	}

	cells := room.cells[:0]
	for k, count := range counts {
		if count > 0 {
			cells = append(cells, s.common[k])
			cells[len(cells)-1].count = float64(count)
		}
	}
	slices.Sort(others)
	for i, x := range others {
		if i == 0 || x != others[i-1] {
			cells = append(cells, s.data.cell(x*unit, 0))
		}
		cells[len(cells)-1].count++
	}
	room.cells, room.others = cells, others
	return s.data.with(cells)
}

// tick is a step of the resolution, on the clock that stamp keeps.
const tick = 1 << 32

// stamp turns gaps into the differences of their floored timestamps. The clock holds the
// part of a step that has passed, and stamp returns it.
func stamp(gaps []float64, clock int64) int64 {
	for i, x := range gaps {
		if x < tick/4 {
			clock += int64(x * tick)
			gaps[i] = float64(clock >> 32)
			clock = clock & (tick - 1)
		} else { // too long for the clock, and for its fraction to matter
			gaps[i] = min(math.Floor(x), maxSteps)
		}
	}
	return clock
}

// round records values that are within the range but for rounding error.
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
	counts []int32
	others []float64
	cells  []cell
}

func (w *workspace) zeroCounts(n int) []int32 {
	w.counts = append(w.counts[:0], make([]int32, n)...)
	return w.counts
}

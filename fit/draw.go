package fit

import (
	"math"
	"math/rand/v2"
)

const (
	bodyBits = 12
	bodyBins = 1 << bodyBits

	tailShare = 1.0 / 64
	tailReach = 20 // in log-odds
	tailSteps = 16 // to a unit of them
)

// sampler draws from a law in a few nanoseconds, by interpolating its quantiles.
// A test holds its CDF to the law's.
type sampler struct {
	law  conditioned
	unit float64
	// body has bins of equal probability, and what one of 2^32 steps across each adds.
	// That is negative where no straight line will do.
	body [bodyBins]struct{ from, step float64 }
	// logs has the logarithms of quantiles, at even steps of the log-odds.
	logs [2*tailReach*tailSteps + 1]float64
}

// newSampler returns a sampler of l that measures in the given unit.
func newSampler(l conditioned, unit float64) *sampler {
	s := &sampler{law: l, unit: unit}
	share := func(i int) float64 { return logistic(float64(i)/tailSteps - tailReach) }
	var fill func(lo, hi int)
	fill = func(lo, hi int) {
		if middle := (lo + hi) / 2; middle > lo {
			s.logs[middle] = s.solve(share(middle), s.logs[lo], s.logs[hi])
			fill(lo, middle)
			fill(middle, hi)
		}
	}
	last, m := len(s.logs)-1, Model{law: l}
	s.logs[0], s.logs[last] = math.Log(m.Quantile(share(0))), math.Log(m.Quantile(share(last)))
	fill(0, last)

	var edges [bodyBins]float64
	for i := 1; i < bodyBins; i++ {
		edges[i] = s.quantile(float64(i)/bodyBins, true)
	}
	for i := range s.body {
		s.body[i].from, s.body[i].step = edges[i], -1
		if i > 1 && i < bodyBins-2 {
			before := edges[i] - edges[i-1]
			width := edges[i+1] - edges[i]
			after := edges[i+2] - edges[i+1]
			if max(before, width, after) <= 1.2*min(before, width, after) {
				s.body[i].step = width / (1 << 32)
			}
		}
	}
	return s
}

// solve returns the logarithm of a quantile, which is known to be between lo and hi.
// It goes by false position, and bisects now and then in case that crawls.
func (s *sampler) solve(p, lo, hi float64) float64 {
	lower, upper := s.law.support()
	excess := func(y float64) float64 {
		if p < 0.5 {
			return s.law.probability(lower, math.Exp(y))/p - 1
		}
		return 1 - s.law.probability(math.Exp(y), upper)/(1-p)
	}
	atLo, atHi := excess(lo), excess(hi)
	for tries := 1; atLo < 0 && atHi > 0 && hi-lo > 1e-12; tries++ {
		y := lo + (hi-lo)*atLo/(atLo-atHi)
		if tries%4 == 0 {
			y = (lo + hi) / 2
		}
		switch at := excess(y); {
		case math.Abs(at) < 1e-6:
			return y
		case at < 0:
			lo, atLo = y, at
		default:
			hi, atHi = y, at
		}
	}
	if atLo >= 0 {
		return lo
	}
	return hi
}

// quantile interpolates between the logs, unless it is to be exact.
func (s *sampler) quantile(p float64, exact bool) float64 {
	place := (math.Log(p/(1-p)) + tailReach) * tailSteps
	if place < 0 || place >= float64(len(s.logs)-1) {
		return (&Model{law: s.law}).Quantile(p) / s.unit
	}
	i := int(place)
	lo, hi := s.logs[i], s.logs[i+1]
	if exact {
		return math.Exp(s.solve(p, lo, hi)) / s.unit
	}
	return math.Exp(lo+(place-float64(i))*(hi-lo)) / s.unit
}

// fill draws as many values as there is room for.
func (s *sampler) fill(values []float64, source *rand.PCG) {
	random := *source
	for i := range values {
		bits := random.Uint64()
		if bin := &s.body[bits>>(64-bodyBits)]; bin.step >= 0 {
			values[i] = bin.from + bin.step*float64(uint32(bits))
		} else {
			p := (float64(bits>>12) + 0.5) / (1 << 52)
			values[i] = s.quantile(p, p > tailShare && p < 1-tailShare)
		}
	}
	*source = random
}

// newStream returns the random numbers of one purpose in one replicate. ChaCha8
// keeps neighbouring seeds unrelated, and PCG is fast.
func newStream(seed uint64, replicate int, purpose string) *rand.PCG {
	var key [32]byte
	for i := range 8 {
		key[i], key[8+i] = byte(seed>>(8*i)), byte(uint64(replicate)>>(8*i))
	}
	copy(key[16:], purpose)
	seeds := rand.NewChaCha8(key)
	return rand.NewPCG(seeds.Uint64(), seeds.Uint64())
}

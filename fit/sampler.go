package fit

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

const (
	bodyBits = 12
	bodyBins = 1 << bodyBits

	tailShare = 1.0 / 64 // at each end, where draws are interpolated
	tailReach = 20       // the table of quantiles covers log-odds from −20 to 20
	tailSteps = 16       // entries of that table, to a unit of log-odds
)

// sampler draws from a law in a few nanoseconds, by interpolating its quantiles.
//
// Most draws take the top bits of a random number for one of 4,096 bins of equal probability, and
// other bits for a uniform place in it. That needs a density that is nearly flat across the bin.
// Elsewhere a draw solves for its quantile, or in the tails interpolates in a table of them.
// A test holds the CDF of the draws to within 2e-5 of the law's.
type sampler struct {
	law  conditionedLaw
	unit float64
	// body has the lower edge of each bin, and its width over 2^32. That step is negative
	// where the density is not flat enough.
	body [bodyBins]struct{ from, step float64 }
	// logQuantiles has the logarithms of quantiles, at even steps of the log-odds.
	logQuantiles [2*tailReach*tailSteps + 1]float64
}

// newSampler returns a sampler of l that measures in the given unit.
func newSampler(l conditionedLaw, unit float64) *sampler {
	s := &sampler{law: l, unit: unit}
	s.tabulateQuantiles()
	s.tabulateBody()
	return s
}

// tabulateQuantiles fills logQuantiles by halving, so that two known quantiles bracket each new one.
func (s *sampler) tabulateQuantiles() {
	logs := &s.logQuantiles
	share := func(i int) float64 { return logistic(float64(i)/tailSteps - tailReach) }

	var fillBetween func(lo, hi int)
	fillBetween = func(lo, hi int) {
		if middle := (lo + hi) / 2; middle > lo {
			logs[middle] = s.solve(share(middle), logs[lo], logs[hi])
			fillBetween(lo, middle)
			fillBetween(middle, hi)
		}
	}

	m := Model{law: s.law}
	last := len(logs) - 1
	logs[0] = math.Log(m.Quantile(share(0)))
	logs[last] = math.Log(m.Quantile(share(last)))
	fillBetween(0, last)
}

// tabulateBody fills body. A bin counts as flat if it and its neighbours differ in width by at most a fifth.
func (s *sampler) tabulateBody() {
	var edges [bodyBins]float64
	for i := 1; i < bodyBins; i++ {
		edges[i] = s.quantile(float64(i)/bodyBins, true)
	}

	for i := range s.body {
		s.body[i].from = edges[i]
		s.body[i].step = -1
		if i <= 1 || i >= bodyBins-2 {
			continue
		}

		before := edges[i] - edges[i-1]
		width := edges[i+1] - edges[i]
		after := edges[i+2] - edges[i+1]
		if max(before, width, after) <= 1.2*min(before, width, after) {
			s.body[i].step = width / (1 << 32)
		}
	}
}

// solve returns the logarithm of the quantile p, which is known to be between lo and hi. It uses
// the method of false position, and bisects at every fourth step in case that is slow.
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

// quantile returns the quantile p, for 0 < p < 1, in the sampler's unit. Unless it is to be exact,
// it interpolates in logQuantiles.
func (s *sampler) quantile(p float64, exact bool) float64 {
	place := (math.Log(p/(1-p)) + tailReach) * tailSteps
	if place < 0 || place >= float64(len(s.logQuantiles)-1) {
		return (&Model{law: s.law}).Quantile(p) / s.unit
	}

	i := int(place)
	lo, hi := s.logQuantiles[i], s.logQuantiles[i+1]
	if exact {
		return math.Exp(s.solve(p, lo, hi)) / s.unit
	}
	return math.Exp(lo+(place-float64(i))*(hi-lo)) / s.unit
}

// drawFlat is draw, if the bits fall into a flat bin.
func (s *sampler) drawFlat(bits uint64) (x float64, flat bool) {
	bin := &s.body[bits>>(64-bodyBits)]
	return bin.from + bin.step*float64(uint32(bits)), bin.step >= 0
}

// draw turns random bits into a draw.
func (s *sampler) draw(bits uint64) float64 {
	if x, flat := s.drawFlat(bits); flat {
		return x
	}
	p := (float64(bits>>12) + 0.5) / (1 << 52)
	return s.quantile(p, p > tailShare && p < 1-tailShare)
}

// fill sets each of the values to a new draw.
func (s *sampler) fill(values []float64, source *rand.PCG) {
	random := *source // a local copy is faster
	for i := range values {
		bits := random.Uint64()
		x, flat := s.drawFlat(bits) // which is inlined
		if !flat {
			x = s.draw(bits)
		}
		values[i] = x
	}
	*source = random
}

// newStream returns the random numbers of one purpose in one replicate. ChaCha8
// keeps neighbouring seeds unrelated, and PCG is fast.
func newStream(seed uint64, replicate int, purpose string) *rand.PCG {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(replicate))
	copy(key[16:], purpose)

	seeds := rand.NewChaCha8(key)
	return rand.NewPCG(seeds.Uint64(), seeds.Uint64())
}

package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var endless = recording{upper: math.Inf(1), centre: 1}

func TestSamplerFollowsItsLaw(t *testing.T) {
	floored := recording{resolution: 1, floored: true, lower: 0.5, upper: 900.5, centre: 1, spread: 2}
	floored.whole = floored.span(floored.lower, floored.upper)
	zeta := powerLaw{alpha: 2.2, xmin: 3, end: math.Inf(1), discrete: true}
	for name, l := range map[string]conditionedLaw{
		"stretched":   truncatedLaw{law: locationScale{standardLaw: gumbel{}, a: -1, b: 0.2}, recording: endless},
		"narrow":      truncatedLaw{law: locationScale{standardLaw: normal{}, a: -400, b: 100}, recording: endless},
		"gamma":       truncatedLaw{law: newGammaLaw(vector{-2, 5}), recording: endless},
		"two peaks":   truncatedLaw{law: newMixtureLaw(vector{0.3, 0, -2.3, 6, 0}), recording: endless},
		"conditioned": truncatedLaw{law: locationScale{standardLaw: normal{}, a: 1, b: 0.3}, recording: floored},
		"zeta":        tailLaw{powerLaw: zeta, lower: 2.5, upper: math.Inf(1), resolution: 1, share: 1},
	} {
		values := make([]float64, 20_000)
		random := rand.NewPCG(1, 2)
		replica := *random
		newSampler(l, 1).fill(values, random)
		lower, _ := l.support()
		var worst float64
		for _, x := range values {
			// The top bits choose a bin, and the place within it comes from the next or the lowest.
			bits := replica.Uint64()
			p := float64(bits) / (1 << 64)
			got := l.probability(lower, x)
			inBin := (float64(bits>>(64-bodyBits)) + float64(uint32(bits))/(1<<32)) / bodyBins
			worst = max(worst, min(math.Abs(got-p), math.Abs(got-inBin)))
		}
		if !(worst < 2e-5) {
			t.Errorf("%s: the CDF is off by %g", name, worst)
		}
	}
}

func TestFloorTimestamps(t *testing.T) {
	gaps := []float64{0.25, 0.25, 0.25, 2.5, 0.125, 0.75, 7}
	// From 0.5 the times are 0.75, 1, 1.25, 3.75, 3.875, 4.625 and 11.625.
	c := clock(tick / 2)
	floored := make([]int64, len(gaps))
	for i, gap := range gaps {
		c, floored[i] = c.after(gap)
	}
	if !slices.Equal(floored, []int64{0, 1, 0, 2, 0, 1, 7}) || c != tick/8*5 {
		t.Errorf("got %v, and %v on the clock", floored, c)
	}
}

func TestShortcutsAgreeWithAFullFit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := make([]float64, 30_000)
	for i := range values {
		values[i] = math.Round(math.Exp(float64(3+3*(i%2)) + 1.2*random.NormFloat64()))
	}
	data, err := bin(t.Context(), Sample{Values: values}, Options{Resolution: 1})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range families {
		e := f.fit(t.Context(), data.histogram)
		simulator := simulatorOf(t.Context(), f, e, data.histogram, true)
		h := simulator.simulate(t.Context(), rand.NewPCG(5, 6), new(workspace))
		quick, ok := e.warmStart(t.Context(), h)
		fresh := newHistogram(slices.Clone(h.cells), 1, 0, math.Inf(1), false)
		whole := f.fit(t.Context(), fresh)
		if !ok || h.n != data.n || len(quick.params) != len(whole.params) {
			t.Fatalf("%s: %v of %v values gave %v", f.name, h.n, data.n, quick.params)
		}
		for i, p := range whole.params {
			if off := math.Abs(quick.params[i].value-p.value) / math.Sqrt(p.variance); !(off < 0.01) {
				t.Errorf("%s: %s is off by %g standard errors", f.name, p.name, off)
			}
		}
		if got, want := ksDistance(whole.law, fresh), plainDistance(whole.law, fresh); !(math.Abs(got-want) < 1e-8) {
			t.Errorf("%s: the distance is %v, want %v", f.name, got, want)
		}
	}
}

// plainDistance looks at both edges of every cell.
func plainDistance(l law, h *histogram) (largest float64) {
	fitted, below := truncatedLaw{law: l, recording: h.recording}, 0.0
	for _, c := range h.cells {
		before := fitted.probability(0, c.value-h.resolution/2)
		upTo := fitted.probability(0, c.value+h.resolution/2)
		largest = max(largest, math.Abs(before-below/h.n), math.Abs(upTo-(below+c.count)/h.n))
		below += c.count
	}
	return largest
}

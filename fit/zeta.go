package fit

import "math"

// bernoulli holds B(2k)/(2k)! for k from 1.
var bernoulli = [...]float64{1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600, 1.0 / 47900160}

// zetaSum returns the sum of (k/from)^−s over k = from, from + 1, … below end, for
// s > 0. An infinite end needs s > 1, and gives the Hurwitz zeta function times
// from^s. Unlike the function itself, this does not underflow for a steep tail.
func zetaSum(s, from, end float64) float64 {
	// Add the first terms one by one. f is that of k.
	var sum float64
	k := from
	f := 1.0
	for k < end && k < 16+2*s {
		sum += f
		k++
		f = powerRatio(s, from, k)
		if f < 1e-18 {
			return sum
		}
	}
	if k >= end {
		return sum
	}

	// The rest is the integral, with Euler and Maclaurin's correction at each end.
	sum += f * (k*powerIntegral(s, k, end) + eulerMaclaurin(s, k))
	if !math.IsInf(end, 1) {
		sum -= powerRatio(s, from, end) * eulerMaclaurin(s, end)
	}
	return sum
}

// eulerMaclaurin returns Σ (j/k)^−s over j ≥ k, less the integral from k:
// ½ + Σ B(2i)/(2i)! · s(s + 1)…(s + 2i − 2)/k^(2i − 1). It is accurate for k ≥ 16 + 2s.
func eulerMaclaurin(s, k float64) float64 {
	sum, factor := 0.5, s/k
	for i, b := range bernoulli {
		sum += b * factor
		factor *= (s + float64(2*i+1)) * (s + float64(2*i+2)) / (k * k)
	}
	return sum
}

// powerIntegral returns the integral of u^−s from 1 to end/from. An infinite end needs s > 1.
func powerIntegral(s, from, end float64) float64 {
	switch {
	case math.IsInf(end, 1):
		return 1 / (s - 1)
	case s == 1:
		return logRatio(end, from)
	}
	return -math.Expm1((1-s)*logRatio(end, from)) / (s - 1)
}

// powerRatio returns (x/from)^−s.
func powerRatio(s, from, x float64) float64 { return math.Exp(-s * logRatio(x, from)) }

// logRatio returns ln(x/from) for x ≥ from, exactly even if they are close.
func logRatio(x, from float64) float64 { return math.Log1p((x - from) / from) }

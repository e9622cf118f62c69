package hysteresis_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"tracekit/netcap/internal/hysteresis"
)

func TestForecastRepeatsALoadThatLasts(t *testing.T) {
	var f hysteresis.Forecast
	for i := range 200 {
		busy := i/25%2 == 1
		f.Observe(busy, math.NaN())
		if (f.Busy() > 0.5) != busy {
			t.Fatalf("window %d: got %g", i, f.Busy())
		}
	}
}

// Where each window is busy with a chance p of its own, repeating the last has a mean squared
// error of 2p(1−p), and no forecast has less than p(1−p).
func TestForecastAveragesALoadThatComesAndGoes(t *testing.T) {
	const p, n = 0.3, 20000
	var f hysteresis.Forecast
	random := rand.New(rand.NewPCG(1, 2))
	squares := 0.0
	for range n {
		f.Observe(random.Float64() < p, math.NaN())
		squares += (p*math.Pow(1-f.Busy(), 2) + (1-p)*math.Pow(f.Busy(), 2)) / n
	}
	if squares > 1.1*p*(1-p) {
		t.Errorf("the mean squared error is %g, and the best %g", squares, p*(1-p))
	}
}

package hysteresis

import "math"

// Horizon is how many windows ahead a [Forecast] looks.
const Horizon = 3

// weights are those of the latest window in two running means: one repeats it, and one
// averages some twenty.
var weights = [...]float64{1, 0.05}

// clearly is the share of the other's squared error below which the average is followed. For a
// load with no memory the share is a half. Where it is merely a little better, it does harm.
const clearly = 0.7

// Forecast predicts a node's probability of being busy. It repeats the latest window for a node
// whose load lasts, and gives the average for one whose load comes and goes, by which of the two
// has lately predicted better. The zero value has seen nothing.
type Forecast struct {
	seen   int
	means  [Horizon][len(weights)]float64 // after each of the latest windows, the newest first
	errors [len(weights)]float64          // running means of the squares
}

// Observe takes a window's verdict, with its probability of being busy or NaN.
func (f *Forecast) Observe(busy bool, chance float64) {
	const memory = 0.02
	if math.IsNaN(chance) {
		chance = 0
		if busy {
			chance = 1
		}
	}
	f.seen++
	next := f.means[0]
	for i, weight := range weights {
		if miss := f.means[Horizon-1][i] - chance; f.seen > Horizon {
			f.errors[i] += memory * (miss*miss - f.errors[i])
		}
		next[i] += max(weight, 1/float64(f.seen)) * (chance - next[i])
	}
	copy(f.means[1:], f.means[:])
	f.means[0] = next
}

// Busy returns the probability for the window that lies [Horizon] ahead.
func (f *Forecast) Busy() float64 {
	if f.errors[1] < clearly*f.errors[0] {
		return f.means[0][1]
	}
	return f.means[0][0]
}

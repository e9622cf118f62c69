package hysteresis

// Horizon is how many windows ahead a [Forecast] looks.
const Horizon = 3

// The weights of the latest window in exponential moving averages.
const (
	lastValueWeight = 1    // repeats the latest window
	averageWeight   = 0.05 // averages about 20 windows
	errorWeight     = 0.02
)

// maxErrorRatio is how small the average's squared error must be, as a share of the last value's,
// for the average to be used. For a load that is independent from window to window, the share is
// a half. Near 1, switching between the two does more harm than good.
const maxErrorRatio = 0.7

// Forecast predicts a node's probability of being busy. It runs two predictors, and uses the one
// that has recently been better: the last value suits a load that lasts, and the average a load
// that comes and goes. The zero value has seen nothing.
type Forecast struct {
	seen               int
	lastValue, average predictor
}

// predictor is an exponential moving average, with a record of how well it predicts.
type predictor struct {
	means        [Horizon]float64 // after each of the latest windows, the newest first
	squaredError float64          // a moving average
}

// Observe takes a window's verdict, with its probability of being busy or NaN.
func (f *Forecast) Observe(busy bool, chance float64) {
	chance = chanceOrVerdict(busy, chance)
	f.seen++
	f.lastValue.observe(chance, lastValueWeight, f.seen)
	f.average.observe(chance, averageWeight, f.seen)
}

// observe takes the value of window number seen, which counts from 1.
func (p *predictor) observe(value, weight float64, seen int) {
	if seen > Horizon {
		miss := p.means[Horizon-1] - value // the oldest mean was the prediction for this window
		p.squaredError += errorWeight * (miss*miss - p.squaredError)
	}
	weight = max(weight, 1/float64(seen)) // the first windows get a plain mean
	next := p.means[0] + weight*(value-p.means[0])
	copy(p.means[1:], p.means[:])
	p.means[0] = next
}

// Busy returns the probability for the window that lies [Horizon] ahead.
func (f *Forecast) Busy() float64 {
	if f.average.squaredError < maxErrorRatio*f.lastValue.squaredError {
		return f.average.means[0]
	}
	return f.lastValue.means[0]
}

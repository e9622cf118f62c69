package logstat

import (
	"math"
	"slices"
)

// Quantity is something that is measured on each job, or between jobs. Its text is what
// --of takes on the command line.
type Quantity string

// The quantities.
const (
	Gap      Quantity = "gap"       // seconds from one submit to the next
	Run      Quantity = "run"       // the run time, in seconds
	Wait     Quantity = "wait"      // seconds from submit to start
	Procs    Quantity = "procs"     // the size: the processors of a job
	Area     Quantity = "area"      // processors × seconds of run time
	StartGap Quantity = "start-gap" // seconds from one start to the next
)

// Quantities returns all quantities. Later versions may add more at the end.
func Quantities() []Quantity { return []Quantity{Gap, Run, Wait, Procs, Area, StartGap} }

// Resolution returns the step at which a log recorded these values of q.
//
// That is 1, or the decimal place that fractions need, down to 0.001. It is another step,
// such as a minute, only if so many different values are multiples of it that this cannot
// be chance: 0, 60 and 120 give 1, but twenty different whole minutes give 60.
func (q Quantity) Resolution(values []float64) float64 {
	if q == Procs {
		return 1
	}
	step, certain := commonStep(values)
	if certain && q != Area { // the factors of an area come from the job's size, not from the clock
		return float64(step) / 1000
	}

	decimal := int64(1000)
	for step%decimal != 0 {
		decimal /= 10
	}
	return float64(decimal) / 1000
}

// commonStep returns the greatest common divisor of the values, in thousandths, and
// whether enough different values have it to rule out chance.
func commonStep(values []float64) (step int64, certain bool) {
	const (
		enough   = 20   // so many different values are all even once in a million times
		tooLarge = 1e15 // for a float to keep its thousandths
	)
	var different []int64
	for _, v := range values {
		changesNothing := step == 1000 && v == math.Trunc(v) // the usual case
		if changesNothing || v > tooLarge {
			continue
		}
		whole, fraction := math.Modf(v)
		thousandths := 1000*int64(whole) + int64(1000*fraction+0.5)
		if thousandths > 0 && len(different) < enough && !slices.Contains(different, thousandths) {
			different = append(different, thousandths)
		}
		step = gcd(thousandths, step)
	}
	return step, len(different) == enough
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

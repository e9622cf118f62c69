package plots

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"tracekit/internal/render/units"
	"tracekit/plots/internal/canvas"
)

// tick is a mark on an axis. A minor one has no lines of text.
type tick struct {
	value float64
	lines []string
}

// ticker chooses the finest ticks whose labels keep clear of each other.
type ticker struct {
	*scale
	canvas.Ruler
	// stacked is set where labels lie side by side with their long edges, as on a Y axis.
	stacked bool
}

// maxTicks is more than any axis has room for.
const maxTicks = 200

func (t ticker) ticks() []tick {
	switch {
	case len(t.Categories) > 0:
		return t.categories()
	case t.Ticks == Durations && t.Log:
		return t.logDurations()
	case t.Log:
		return t.logarithmic()
	case t.Ticks == Seconds && !t.Origin.IsZero() && t.hi-t.lo >= 5 && max(-t.lo, t.hi) < 1e12:
		return t.dates()
	case t.Ticks == Seconds || t.Ticks == Durations:
		return t.durations()
	}
	return t.linear(1, "")
}

// clear reports whether the labels keep a gap, and their ticks a pitch, both in ems.
func (t ticker) clear(ticks []tick, gap, pitch vg.Length) bool {
	at := t.mapping()
	last := vg.Length(math.Inf(-1))
	lastHalf := vg.Length(0)
	for _, k := range ticks {
		if k.lines == nil {
			continue
		}
		half := t.Size / 2
		if !t.stacked {
			half = t.Width(k.lines...) / 2
		}
		if at(k.value)-last < max(lastHalf+half+gap*t.Size, pitch*t.Size) {
			return false
		}
		last = at(k.value)
		lastHalf = half
	}
	return true
}

// wellSpaced is like clear, but asks for more room: at most about 9 labels on a Y axis, and 13 on an X axis.
func (t ticker) wellSpaced(ticks []tick) bool {
	if len(ticks) <= 3 {
		return t.clear(ticks, 0.4, 0)
	}
	if t.stacked {
		return t.clear(ticks, 0, max(1.8, (t.to-t.from)/t.Size/9))
	}
	return t.clear(ticks, 0.9, max(2.6, (t.to-t.from)/t.Size/13))
}

// multiples returns a tick at each multiple of step, or false if there are too many.
func (t ticker) multiples(step float64, write func(float64) string) ([]tick, bool) {
	tolerance := 1e-9 * (t.hi - t.lo)
	first := math.Ceil((t.lo - tolerance) / step)
	last := math.Floor((t.hi + tolerance) / step)
	if last-first > maxTicks {
		return nil, false
	}
	var ticks []tick
	for i := range int(last-first) + 1 {
		v := (first + float64(i)) * step
		ticks = append(ticks, tick{value: v, lines: []string{write(v)}})
	}
	return ticks, t.wellSpaced(ticks)
}

// linear puts ticks at 1, 2 or 5 times a power of ten of some unit.
func (t ticker) linear(unit float64, suffix string) []tick {
	if t.Ticks == Shares {
		unit = 0.01
		suffix = "%"
	}
	power := int(math.Floor(math.Log10((t.hi-t.lo)/unit))) - 2
	if t.Ticks == Counts {
		power = max(power, 0)
	}
	size := max(-t.lo, t.hi) / unit
	for ; ; power++ {
		for _, digit := range []float64{1, 2, 5} {
			ticks, ok := t.multiples(digit*math.Pow10(power)*unit, func(v float64) string {
				switch {
				case v == 0 && suffix != "%":
					return "0"
				case size >= 1e7 || size < 1e-3:
					return scientific(v/unit, power) + suffix
				}
				return minus(units.Fixed(v/unit, max(0, -power))) + suffix
			})
			if ok {
				return ticks
			}
		}
	}
}

func minus(number string) string { return strings.Replace(number, "-", "−", 1) }

// scientific writes v as 2.5×10⁷, down to the place of a power of ten.
func scientific(v float64, place int) string {
	if v == 0 {
		return "0"
	}
	power := int(math.Floor(math.Log10(math.Abs(v)) + 1e-9))
	return minus(strconv.FormatFloat(v/math.Pow10(power), 'f', max(0, power-place), 64)) + "×" + powerOfTen(power)
}

func powerOfTen(power int) string {
	return "10" + strings.Map(func(c rune) rune {
		return []rune("⁻⁰¹²³⁴⁵⁶⁷⁸⁹")[strings.IndexRune("-0123456789", c)]
	}, strconv.Itoa(power))
}

// logarithmic labels 1, 2 and 5 over a short range, and else every so many decades.
func (t ticker) logarithmic() []tick {
	decades := math.Log10(t.hi / t.lo)
	if decades < 0.9 {
		return t.linear(1, "")
	}
	if decades < 2.2 {
		if ticks := t.decades(1, 1, 2, 5); t.clear(ticks, 0.5, 0) {
			return ticks
		}
	}
	for stride := 1; ; stride++ {
		if ticks := t.decades(stride, 1); t.clear(ticks, 0.6, 0) {
			return ticks
		}
	}
}

// decades labels some digits of every stride-th decade.
func (t ticker) decades(stride int, digits ...int) []tick {
	perDecade := (t.to - t.from) / vg.Length(math.Log10(t.hi/t.lo))
	plain := t.lo > 0.002 && t.hi < 9999
	var ticks []tick
	for power := int(math.Floor(math.Log10(t.lo))); power <= int(math.Ceil(math.Log10(t.hi))); power++ {
		for digit := 1; digit <= 9; digit++ {
			k := tick{value: float64(digit) * math.Pow10(power)}
			switch {
			case k.value < t.lo*(1-1e-9) || k.value > t.hi*(1+1e-9):
				continue
			case power%stride != 0 || !slices.Contains(digits, digit):
				if digit > 1 && (stride > 1 || perDecade < 2*t.Size) || perDecade < t.Size/4 {
					continue
				}
			case t.Ticks == Shares && t.lo > 1e-6:
				k.lines = []string{units.Fixed(100*k.value, max(0, -power-2)) + "%"}
			case plain:
				k.lines = []string{units.Fixed(k.value, max(0, -power))}
			case len(digits) > 1:
				k.lines = []string{scientific(k.value, power)}
			default:
				k.lines = []string{powerOfTen(power)}
			}
			ticks = append(ticks, k)
		}
	}
	return ticks
}

// categories labels every category, or every so many if they are crowded.
func (t ticker) categories() []tick {
	for stride := 1; ; stride++ {
		var ticks []tick
		for i := 0; i < len(t.Categories); i += stride {
			if t.holds(float64(i)) {
				ticks = append(ticks, tick{value: float64(i), lines: t.Categories[i : i+1]})
			}
		}
		if t.clear(ticks, 0.1, 0) {
			return ticks
		}
	}
}

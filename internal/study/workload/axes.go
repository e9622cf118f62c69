package workload

// Axes are the settings of a workload that a sweep can vary. An empty list leaves its
// setting as it is.
type Axes struct {
	Procs []int
	Loads []float64
	Betas []float64
}

// Variant has one value of each axis. A value of 0 leaves its setting as it is.
type Variant struct {
	Procs      int
	Load, Beta float64
}

// NumVariants counts the variants without making them. It is a float, which cannot overflow.
func (a Axes) NumVariants() float64 {
	count := 1.0
	for _, length := range []int{len(a.Procs), len(a.Loads), len(a.Betas)} {
		count *= float64(max(length, 1))
	}
	return count
}

// Variants returns every combination. β changes fastest, and the machine slowest:
// sweep.Plan.Pairs relies on that order.
func (a Axes) Variants() []Variant {
	var variants []Variant
	for _, procs := range orZero(a.Procs) {
		for _, load := range orZero(a.Loads) {
			for _, beta := range orZero(a.Betas) {
				variants = append(variants, Variant{Procs: procs, Load: load, Beta: beta})
			}
		}
	}
	return variants
}

func orZero[T int | float64](list []T) []T {
	if len(list) == 0 {
		return []T{0}
	}
	return list
}

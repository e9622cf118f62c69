package replay

// paretoFront holds the minimal shapes of a set: those that no other shape dominates.
// As processors × length, the front of {2×10, 4×5, 4×20} is {2×10, 4×5}.
//
// It has two uses. As a summary of waiting tasks: if no shape of the front fits somewhere,
// no task does. As a filter, named excluded: it stands for all shapes that it dominates,
// so {5×0} means "5 processors or more". Each operation costs O(shapes in the front).
type paretoFront []shape

// dominates reports whether some shape of f dominates s. Fronts are short, so it looks at
// every shape without a branch: a shape dominates s if neither difference has its sign bit set.
func (f paretoFront) dominates(s shape) bool {
	signs := int64(-1)
	for _, minimal := range f {
		signs &= int64(s.procs-minimal.procs) | int64(s.length-minimal.length)
	}
	return signs >= 0
}

func (f paretoFront) dominatesAll(shapes []shape) bool {
	for _, s := range shapes {
		if !f.dominates(s) {
			return false
		}
	}
	return true
}

// add puts s into the set.
func (f *paretoFront) add(s shape) {
	if !f.dominates(s) {
		f.addMinimal(s)
	}
}

// addMinimal adds a shape that f does not dominate, and drops those that it dominates.
func (f *paretoFront) addMinimal(s shape) {
	kept := (*f)[:0]
	for _, other := range *f {
		if !s.dominates(other) {
			kept = append(kept, other)
		}
	}
	kept = append(kept, s)
	*f = kept
}

// setWiderThan makes f the front of all shapes with more than procs processors, and returns f.
func (f *paretoFront) setWiderThan(procs int) *paretoFront {
	*f = append((*f)[:0], shape{procs: procs + 1, length: 0})
	return f
}

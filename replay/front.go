package replay

// front holds the smallest shapes of a set: those that no other one covers. If none
// of them fits somewhere, nothing in the set does.
type front []shape

// covers reports whether s is at least as large as a shape of f. Fronts are short, so
// a branch for each shape would cost more than it saves.
func (f front) covers(s shape) bool {
	all := int64(-1)
	for _, small := range f {
		all &= int64(s.procs-small.procs) | int64(s.length-small.length)
	}
	return all >= 0
}

func (f front) coversAll(shapes []shape) bool {
	for _, s := range shapes {
		if !f.covers(s) {
			return false
		}
	}
	return true
}

// add puts s into the set.
func (f *front) add(s shape) {
	if !f.covers(s) {
		f.addSmallest(s)
	}
}

func (f *front) addSmallest(s shape) {
	kept := (*f)[:0]
	for _, other := range *f {
		if !s.covers(other) {
			kept = append(kept, other)
		}
	}
	kept = append(kept, s)
	*f = kept
}

// widerThan makes f the front of all shapes with more than so many processors.
func (f *front) widerThan(procs int) *front {
	*f = append((*f)[:0], shape{procs: procs + 1, length: 0})
	return f
}

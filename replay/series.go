package replay

import (
	"slices"

	"tracekit/job"
)

// series places jobs of one shape, such as the tasks of an array, in a single pass over
// a profile. One by one, each would cost a pass over all the steps that it spans.
//
// It copies the profile as far as a job that starts at the current step would reach, with
// a step added for each end of its own. Every start so far lowers all of the copy from the
// current step on, so one sum stands for that until a step is passed.
type series struct {
	shape
	rest    profile // what is not yet copied
	ends    []step  // of its own jobs, likewise
	level   int     // of the last step taken from rest
	ended   int     // processors, in the ends that are copied
	started int     // processors, in all

	steps   profile
	current int
	lowest  []int // the steps from the current on that are below all later ones
}

// begin starts on p, which stays as it is.
func (s *series) begin(p profile, of shape) {
	*s = series{shape: of, rest: p, ends: s.ends[:0], steps: s.steps[:0], lowest: s.lowest[:0]}
}

// next returns the earliest fit, and how many processors are free throughout it.
func (s *series) next() (start job.Time, free int) {
	for ; ; s.current++ {
		if s.current == len(s.steps) {
			s.copyStep(never)
		}
		start = s.steps[s.current].at
		for s.copyStep(start + s.length) {
		}
		free = s.steps[s.lowest[0]].procs - s.started
		if free >= s.procs {
			return start, free
		}
		s.steps[s.current].procs -= s.started
		if s.lowest[0] == s.current {
			s.lowest = s.lowest[1:]
		}
	}
}

// take reserves so many jobs at the start that next has returned.
func (s *series) take(count int) {
	s.started += count * s.procs
	s.ends = append(s.ends, step{at: s.steps[s.current].at + s.length, procs: count * s.procs})
}

// finish returns the profile with all that was taken. It keeps the old one for its memory.
func (s *series) finish(old profile) profile {
	for s.copyStep(never) {
	}
	for i := range s.steps[s.current:] {
		s.steps[s.current+i].procs -= s.started
	}
	p := slices.CompactFunc(s.steps, func(a, b step) bool { return a.procs == b.procs })
	s.steps = old
	return append(p, s.rest...)
}

// copyStep copies the next step, if that is before limit.
func (s *series) copyStep(limit job.Time) bool {
	at := s.rest[0].at
	if len(s.ends) > 0 {
		at = min(at, s.ends[0].at)
	}
	if at >= limit {
		return false
	}
	if s.rest[0].at == at {
		s.level, s.rest = s.rest[0].procs, s.rest[1:]
	}
	for ; len(s.ends) > 0 && s.ends[0].at == at; s.ends = s.ends[1:] {
		s.ended += s.ends[0].procs
	}
	procs := s.level + s.ended
	for len(s.lowest) > 0 && s.steps[s.lowest[len(s.lowest)-1]].procs >= procs {
		s.lowest = s.lowest[:len(s.lowest)-1]
	}
	s.lowest = append(s.lowest, len(s.steps))
	s.steps = append(s.steps, step{at: at, procs: procs})
	return true
}

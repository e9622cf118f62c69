package replay

import (
	"slices"

	"tracekit/job"
)

// arraySweep places many jobs of one shape in a single pass over a profile. For k starts and
// n steps it costs O(n + k), where one reservation after another would cost O(n·k).
//
// It slides a window of the jobs' length over the profile, from the current step on. A job fits if
// the window's minimum is at least its size. The steps are copied as the window reaches them, with
// a step added for each end of the sweep's own jobs.
//
// Every job so far has started at or before the current step, so it lowers all steps from there on
// by the same amount, and its end raises them again. So the free processors are
//
//	steps[i].procs            for i < current
//	steps[i].procs − started  for i ≥ current
//
// and a start changes one number. With 8 free throughout and jobs of 4 × 10, next gives (0, 8);
// take(2) makes started 8, and adds an end of 8 at 10; next then gives (10, 8 + 8 − 8).
type arraySweep struct {
	shape
	rest    profile // the steps that are not yet copied
	ends    []step  // of the sweep's own jobs, not yet copied
	level   int     // processors, in the last step that was copied from rest
	ended   int     // processors, in the ends that are copied
	started int     // processors, in all of the sweep's jobs

	steps   profile // the copy
	current int     // the step at which the window begins
	minima  []int   // the steps of the window that are below all later ones; the first is its minimum
}

// begin starts on p, which stays as it is.
func (s *arraySweep) begin(p profile, of shape) {
	*s = arraySweep{shape: of, rest: p, ends: s.ends[:0], steps: s.steps[:0], minima: s.minima[:0]}
}

// next returns the earliest fit, and how many processors are free throughout it.
func (s *arraySweep) next() (start job.Time, free int) {
	for ; ; s.current++ {
		if s.current == len(s.steps) {
			s.copyStep(never)
		}
		start = s.steps[s.current].at
		for s.copyStep(start + s.length) {
		}

		free = s.steps[s.minima[0]].procs - s.started
		if free >= s.procs {
			return start, free
		}

		// The step leaves the window, and gets its final value.
		s.steps[s.current].procs -= s.started
		if s.minima[0] == s.current {
			s.minima = s.minima[1:]
		}
	}
}

// take reserves count jobs at the start that next has returned.
func (s *arraySweep) take(count int) {
	s.started += count * s.procs
	s.ends = append(s.ends, step{at: s.steps[s.current].at + s.length, procs: count * s.procs})
}

// finish returns the profile with all that was taken. It keeps the old one for its memory.
func (s *arraySweep) finish(old profile) profile {
	for s.copyStep(never) {
	}
	for i := range s.steps[s.current:] {
		s.steps[s.current+i].procs -= s.started
	}

	p := slices.CompactFunc(s.steps, func(a, b step) bool { return a.procs == b.procs })
	s.steps = old
	return append(p, s.rest...)
}

// copyStep copies the next step if that is before limit, and reports whether it was.
func (s *arraySweep) copyStep(limit job.Time) bool {
	at := s.rest[0].at
	if len(s.ends) > 0 {
		at = min(at, s.ends[0].at)
	}
	if at >= limit {
		return false
	}

	if s.rest[0].at == at {
		s.level = s.rest[0].procs
		s.rest = s.rest[1:]
	}
	for ; len(s.ends) > 0 && s.ends[0].at == at; s.ends = s.ends[1:] {
		s.ended += s.ends[0].procs
	}

	procs := s.level + s.ended
	for len(s.minima) > 0 && s.steps[s.minima[len(s.minima)-1]].procs >= procs {
		s.minima = s.minima[:len(s.minima)-1]
	}
	s.minima = append(s.minima, len(s.steps))
	s.steps = append(s.steps, step{at: at, procs: procs})
	return true
}

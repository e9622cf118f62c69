package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tracekit/job"
)

// Check returns an error unless the schedule keeps to what every policy must: no
// more processors are busy than the machine has, no job starts before its window,
// no promise is broken, each job gets just its run time, and each denial has its
// cause. A recorded schedule often fails on the first.
func (s *Schedule) Check() error {
	var changes []step
	for i := range s.Results {
		if err := s.checkJob(i); err != nil {
			return fmt.Errorf("job %d in arrival order: %w", i, err)
		}
		procs := s.Job(i).Procs
		for start, end := range s.Stretches(i) {
			changes = append(changes, step{at: start, procs: procs}, step{at: end, procs: -procs})
		}
	}

	// At one instant, ends come before starts.
	slices.SortFunc(changes, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.procs, b.procs))
	})
	busy := 0
	for _, c := range changes {
		busy += c.procs
		if busy > s.Workload.procs {
			return fmt.Errorf("at %.3f s, %d of %d processors are busy", c.at.Seconds(), busy, s.Workload.procs)
		}
	}
	return nil
}

func (s *Schedule) checkJob(i int) error {
	j := s.Job(i)
	r := s.Results[i]
	request, _ := s.Policy.Request(s.Workload, i)
	if r.Outcome == Denied && !s.hasCause(r.Denial, j, request) {
		return fmt.Errorf("it is denied as %q without cause", r.Denial)
	}
	if !r.Ran() {
		return nil
	}

	var running job.Time
	var stretches int32
	last := j.Submit + request.MinDelay // before which the next stretch may not start
	for start, end := range s.Stretches(i) {
		if start < last || end <= start || stretches == 0 && start != r.Start {
			const tooEarly = "it runs from %.3f to %.3f s, but may not before %.3f s"
			return fmt.Errorf(tooEarly, start.Seconds(), end.Seconds(), last.Seconds())
		}
		running += end - start
		stretches++
		last = end
	}

	// A restart can be cut short by the next interruption, but the last one is paid in full.
	restarting := running - j.Run
	leastRestarting := job.Time(min(r.Preemptions, 1)) * s.Policy.RestartCost
	mostRestarting := job.Time(r.Preemptions) * s.Policy.RestartCost

	switch {
	case last != r.End || stretches != r.Preemptions+1 || r.Wait != r.End-j.Submit-running:
		return errors.New("its end, wait and preemptions do not agree")
	case restarting < leastRestarting || restarting > mostRestarting:
		return fmt.Errorf("it runs for %.3f s, not %.3f s", running.Seconds(), j.Run.Seconds())
	case request.MaxWait != job.Unknown && r.Wait > request.MaxWait:
		return fmt.Errorf("it waits for %.3f s, but was promised %.3f s", r.Wait.Seconds(), request.MaxWait.Seconds())
	}
	return nil
}

// hasCause reports whether a job can be denied for that reason.
func (s *Schedule) hasCause(reason Denial, j Job, request Request) bool {
	promised := request.MaxWait != job.Unknown
	switch reason {
	case TooWide:
		return j.Procs > s.Workload.procs
	case EmptyWindow:
		return promised && request.MinDelay > request.MaxWait
	case TooLate:
		return promised
	case NoNode, OverLimit: // only the site can tell
		return true
	}
	return false
}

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
		for start, end := range s.Stretches(i) {
			changes = append(changes, step{at: start, procs: s.Job(i).Procs}, step{at: end, procs: -s.Job(i).Procs})
		}
	}
	slices.SortFunc(
		changes,
		func(a, b step) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.procs, b.procs)) },
	)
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
	j, r := s.Job(i), s.Results[i]
	request, _ := s.Policy.Request(s.Workload, i)
	promised := request.MaxWait != job.Unknown
	if r.Outcome == Denied {
		caused := r.Denial == TooWide && j.Procs > s.Workload.procs || r.Denial == TooLate && promised ||
			r.Denial == EmptyWindow && promised && request.MinDelay > request.MaxWait
		if !caused {
			return fmt.Errorf("it is denied as %q without cause", r.Denial)
		}
	}
	if !r.Ran() {
		return nil
	}

	var running job.Time
	var stretches int32
	last := j.Submit + request.MinDelay
	for start, end := range s.Stretches(i) {
		if start < last || end <= start || stretches == 0 && start != r.Start {
			return fmt.Errorf(
				"it runs from %.3f to %.3f s, but may not before %.3f s",
				start.Seconds(),
				end.Seconds(),
				last.Seconds(),
			)
		}
		running = running + end - start
		stretches = stretches + 1
		last = end
	}
	switch restarts := running - j.Run; {
	case last != r.End || stretches != r.Preemptions+1 || r.Wait != r.End-j.Submit-running:
		return errors.New("its end, wait and interruptions do not agree")
	case restarts < job.Time(min(r.Preemptions, 1))*s.Policy.RestartCost || restarts > job.Time(r.Preemptions)*s.Policy.RestartCost:
		return fmt.Errorf("it runs for %.3f s, not %.3f s", running.Seconds(), j.Run.Seconds())
	case promised && r.Wait > request.MaxWait:
		return fmt.Errorf("it waits for %.3f s, but was promised %.3f s", r.Wait.Seconds(), request.MaxWait.Seconds())
	}
	return nil
}

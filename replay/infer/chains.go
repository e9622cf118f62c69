package infer

import (
	"slices"

	"tracekit/job"
)

// A chain says that a held job waited for the end of an earlier job of its user: by a dependency,
// or by a limit on that user alone. It has no delay, so it copies no time from the log.

const (
	leastLinks = 3
	// mostKin is how many of a user's ends are looked at for one job.
	mostKin = 200
)

// habit counts how a user's held jobs, of those that had room, start around the user's own ends.
// By chance as many start just before one as just after.
type habit struct{ jobs, justAfter, justBefore int }

func (b habit) chains() bool { return b.justAfter >= leastLinks+b.justBefore*3/2 }

// mostlyChains reports whether chains, beyond chance, explain a large part of the user's holds.
func (b habit) mostlyChains() bool { return b.chains() && 3*(b.justAfter-b.justBefore) >= b.jobs }

// findParents returns for each held job the one that it waited for, or nil.
func (h *history) findParents(held []*record) []*record {
	ends := map[job.Name][]*record{} // by user
	for _, j := range h.byEnd {
		ends[j.names[byUser]] = append(ends[j.names[byUser]], j)
	}
	delete(ends, job.Unknown)

	parents := make([]*record, len(held))
	habits := map[job.Name]habit{}
	for i, j := range held {
		own := ends[j.names[byUser]]
		let := j.start // the latest at which it was let go
		if !j.isHeld {
			let = j.ready
		}
		before := let - h.latency - job.Millisecond
		if j.isHeld && !j.isAllowed(before) {
			continue
		}

		parents[i] = lastKin(j, own, before, let)
		if j.isHeld && h.busy.valueAt(before)+j.procs > h.site.Procs {
			continue // any job's end might have started it
		}
		b := habits[j.names[byUser]]
		b.jobs++
		if parents[i] != nil {
			b.justAfter++
		}
		if lastKin(j, own, let, let+h.latency+job.Millisecond) != nil {
			b.justBefore++
		}
		habits[j.names[byUser]] = b
	}

	for i, j := range held {
		switch b := habits[j.names[byUser]]; {
		case !b.chains():
			parents[i] = nil
		case parents[i] == nil && j.isHeld && b.mostlyChains():
			parents[i] = firstKin(j, ends[j.names[byUser]], j.ready-h.leastChance(), j.start)
		}
	}
	return parents
}

// kin returns those of a user's jobs that end after from and after j's submit, and by to.
func kin(j *record, own []*record, from, to job.Time) []*record {
	own = own[:endingAfter(own, to)]
	return own[endingAfter(own, max(from, j.source.Submit)):]
}

// firstKin and lastKin take only a job that came before j, so that no chain forms a ring.
func firstKin(j *record, own []*record, from, to job.Time) *record {
	own = kin(j, own, from, to)
	for _, other := range own[:min(len(own), mostKin)] {
		if other.index < j.index {
			return other
		}
	}
	return nil
}

func lastKin(j *record, own []*record, from, to job.Time) *record {
	own = kin(j, own, from, to)
	for _, other := range slices.Backward(own[max(len(own)-mostKin, 0):]) {
		if other.index < j.index {
			return other
		}
	}
	return nil
}

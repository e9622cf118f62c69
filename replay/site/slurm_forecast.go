package site

import "tracekit/job"

// forecast tells when a job would fit as the running jobs end, in the way of Slurm's "will run" test.
//
// It does not try after each end, but after batches of them. With e the first planned end,
// raised to a multiple of 30 s, a batch takes the ends up to e + w. At first w is 30 s; then it
// doubles until it reaches the next end. The job's start is the last end of its batch.
type forecast struct {
	*engine
	settings *Slurm

	// released is how many of the running jobs the last call of whenFits let end. free holds what
	// the nodes then have, but only if isCounted.
	released  int
	free      *vacancy
	isCounted bool
	preferred nodeSet
}

func newForecast(e *engine, settings *Slurm) forecast {
	return forecast{
		engine:    e,
		settings:  settings,
		free:      newVacancy(e.machine),
		preferred: e.machine.noNodes(),
	}
}

// whenFits returns when t would start on the usable nodes, or never if not by latest.
//
// A sum of idle processors costs only a step for each running job, and rules most batches out.
// The nodes are looked at one by one only where that sum is enough.
func (f *forecast) whenFits(t *task, usable nodeSet, latest job.Time) job.Time {
	if f.roomWhenIdle(t, usable) < t.wanted() {
		return never
	}
	f.released = 0
	f.isCounted = false
	idle := f.machine.free.procsOn(usable)
	hasRoom := func() bool {
		return idle >= int(t.procs) && (t.isPlain() || fits(t, usable, f.countFree()))
	}
	if hasRoom() {
		return f.now
	}

	const firstWidth = 30 * job.Second
	width := firstWidth
	base := job.Time(job.Unknown)
	for i, r := range f.running {
		freed := procsOn(r.allocation, usable)
		if freed == 0 {
			continue
		}
		end := f.expectedEnd(r)
		if end > latest {
			break
		}
		if base == job.Unknown {
			base = (end + firstWidth - 1) / firstWidth * firstWidth
		}
		idle += freed
		f.releaseUpTo(i + 1)

		following := f.nextEndOn(usable, i+1)
		if following <= base+width {
			continue
		}
		if hasRoom() {
			return end
		}
		for following < never && following > base+width {
			width = f.widen(width)
		}
	}
	return never
}

func (f *forecast) widen(width job.Time) job.Time {
	if f.settings.WindowLinear > 0 {
		return width + f.settings.WindowLinear
	}
	return 2 * width
}

// nextEndOn returns the first end, from running job i on, that frees one of the nodes.
func (f *forecast) nextEndOn(nodes nodeSet, i int) job.Time {
	for _, r := range f.running[i:] {
		for _, s := range r.allocation {
			if nodes.countRange(int(s.first), int(s.end)) > 0 {
				return f.expectedEnd(r)
			}
		}
	}
	return never
}

func procsOn(a allocation, nodes nodeSet) int {
	procs := 0
	for _, s := range a {
		procs += int(s.each.procs) * nodes.countRange(int(s.first), int(s.end))
	}
	return procs
}

func (f *forecast) releaseUpTo(count int) {
	if f.isCounted {
		f.addToFree(f.running[f.released:count])
	}
	f.released = count
}

func (f *forecast) countFree() *vacancy {
	if !f.isCounted {
		f.free.copyFrom(f.machine.free)
		f.addToFree(f.running[:f.released])
		f.isCounted = true
	}
	return f.free
}

func (f *forecast) addToFree(tasks []*task) {
	for _, t := range tasks {
		f.free.release(t.allocation)
	}
}

// chooseNodes sets chosen to the nodes that t would get, after whenFits has found that it fits.
// With bf_busy_nodes it keeps to nodes that run a job now, if those will do.
func (f *forecast) chooseNodes(t *task, usable, chosen nodeSet) {
	var a allocation
	if f.settings.BusyNodes {
		copy(f.preferred, usable)
		f.preferred.removeAll(f.machine.free.idle)
		a = f.placer.place(t, f.preferred, f.countFree())
	}
	if a == nil {
		a = f.placer.place(t, usable, f.countFree())
	}

	clear(chosen)
	for _, s := range a {
		chosen.addRange(int(s.first), int(s.end))
	}
}

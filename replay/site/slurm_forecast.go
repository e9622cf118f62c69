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

	released int // the running jobs that the last call of whenFits let end
	usable   nodeCounter

	free      *vacancy // what the nodes have when the first few running jobs have ended
	counted   int      // that many; −1 if the machine has changed since
	preferred nodeSet
}

func newForecast(e *engine, settings *Slurm) forecast {
	return forecast{
		engine:    e,
		settings:  settings,
		usable:    make(nodeCounter, len(e.scratch)+1),
		free:      newVacancy(e.machine),
		preferred: e.machine.noNodes(),
	}
}

// forget is to be called when a job has started or ended.
func (f *forecast) forget() { f.counted = -1 }

// whenFits returns when t would start on the usable nodes, or never if not by latest.
//
// A sum of idle processors costs only a step for each running job, and rules most batches out.
// The nodes are looked at one by one only where that sum is enough.
func (f *forecast) whenFits(t *task, usable nodeSet, latest job.Time) job.Time {
	f.usable.load(usable)
	if t.roomWhenIdle(f.usable.countRange) < t.wanted() {
		return never
	}
	f.released = 0
	idle := f.machine.free.procsOn(usable)
	hasRoom := func() bool {
		return idle >= int(t.procs) && (t.isPlain() || fits(t, usable, f.countFree()))
	}
	if hasRoom() {
		return f.now
	}

	const firstWidth = 30 * job.Second
	width := firstWidth
	next, freed, following := f.nextEnd(0)
	base := (following + firstWidth - 1) / firstWidth * firstWidth
	for following <= latest {
		end := following
		idle += freed
		f.released = next + 1
		next, freed, following = f.nextEnd(f.released)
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

// nextEnd finds the first running job, from the given one on, that frees any usable processors.
// Without one, the end is never.
func (f *forecast) nextEnd(from int) (index, freed int, end job.Time) {
	for i, r := range f.running[from:] {
		for _, s := range r.allocation {
			freed += int(s.each.procs) * f.usable.countRange(int(s.first), int(s.end))
		}
		if freed > 0 {
			return from + i, freed, f.expectedEnd(r)
		}
	}
	return 0, 0, never
}

// countFree returns what the nodes have when the released jobs have ended. One job after another
// is planned for about the same time, so it goes on from its last answer.
func (f *forecast) countFree() *vacancy {
	if f.counted < 0 || f.released < f.counted/2 {
		f.free.copyFrom(f.machine.free)
		f.counted = 0
	}
	for ; f.counted < f.released; f.counted++ {
		f.free.release(f.running[f.counted].allocation)
	}
	for ; f.counted > f.released; f.counted-- {
		f.free.take(f.running[f.counted-1].allocation)
	}
	return f.free
}

// chooseNodes sets chosen to the nodes that t would get, after whenFits has found that it fits.
// With bf_busy_nodes it keeps to nodes that run a job now, if those will do.
func (f *forecast) chooseNodes(t *task, usable, chosen nodeSet) {
	var a allocation
	if f.settings.BusyNodes {
		copy(f.preferred, usable)
		f.preferred.removeAll(f.machine.free.idle)
		a = f.placer.sketch(t, f.preferred, f.countFree())
	}
	if a == nil {
		a = f.placer.sketch(t, usable, f.countFree())
	}

	clear(chosen)
	for _, s := range a {
		chosen.addRange(int(s.first), int(s.end))
	}
}

package site

// This file tells whether a task could start now, given the running jobs and the outages.

// openNodes returns the nodes of t that are open now, and are not among the closed ones,
// which may be nil. It returns nil if the machine has too few idle processors. The next call in
// this file overwrites the set.
func (e *engine) openNodes(t *task, closed nodeSet) nodeSet {
	if int(t.procs) > e.machine.idleProcs {
		return nil
	}
	procsOut := e.usableNow(t, e.scratch)
	if int(t.procs) > e.machine.idleProcs-procsOut {
		return nil
	}
	e.scratch.removeAll(closed)
	return e.scratch
}

func (e *engine) fitsNow(t *task, closed nodeSet) bool {
	if t.anywhere && closed == nil && len(e.outages.upTo(e.now+t.length)) == 0 {
		return int(t.procs) <= e.machine.idleProcs
	}
	return fits(t, e.openNodes(t, closed), e.machine.free)
}

// startIfFits reports whether it has started t.
func (e *engine) startIfFits(t *task, closed nodeSet) bool {
	a := e.placer.place(t, e.openNodes(t, closed), e.machine.free)
	if a != nil {
		e.start(t, a)
	}
	return a != nil
}

// couldFitBesideOutages reports whether t could start now, if no job were running.
func (e *engine) couldFitBesideOutages(t *task) bool {
	if len(e.outages.upTo(e.now+t.length)) == 0 {
		return true
	}
	procsOut := e.usableNow(t, e.scratch)
	return t.roomWhenIdle(e.scratch.countRange)-procsOut >= t.wanted()
}

// roomWhenIdle returns the room that some nodes would have for t, if no job ran on them. countRange
// is that of their set.
func (t *task) roomWhenIdle(countRange func(first, end int) int) int {
	room := 0
	for _, c := range t.partition.classes {
		room += int(t.room(c, c.capacity)) * countRange(c.first, c.end())
	}
	return room
}

// mayStart reports whether the rules let t start now, if there is room.
func (e *engine) mayStart(t *task) bool {
	return t.limitReached(e.now) == nil && !t.isShutOut(e.now) && !e.hasStarted(t)
}

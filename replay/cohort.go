package replay

import "tracekit/job"

// cohort is waiting jobs of one shape that are neighbours in the queue, and whose slots are in
// the same order as they are. They are most often the tasks of a job array.
//
// When such jobs move up one by one, they end where they would if all were taken out of the plan
// and put back in order: those behind a job hold nothing before its slot. That is also the only
// arrangement in which none of them can move. So any moves will do that go on until none is left.
//
// Say that the slots are 1:00, 2:00 and 3:00, and room for one job opens from 0:00 to 3:00. By the
// rule each job takes the slot of the one before. To the plan that is one move, from 3:00 to 0:00.
type cohort struct {
	shape
	eligible job.Time // the earliest start; it is past if there are several jobs
	tasks    []*task
	slots    []job.Time // of each task

	// The steps of the plan in which the first slot and a job's end last lay. They drift slowly.
	startStep, endStep int
}

func newCohort(t *task, slot job.Time) cohort {
	return cohort{shape: t.shape, eligible: t.eligible, tasks: []*task{t}, slots: []job.Time{slot}}
}

func (c *cohort) lastTask() *task    { return c.tasks[len(c.tasks)-1] }
func (c *cohort) lastSlot() job.Time { return c.slots[len(c.slots)-1] }

// join appends the jobs of other.
func (c *cohort) join(other *cohort) {
	c.tasks = append(c.tasks, other.tasks...)
	c.slots = append(c.slots, other.slots...)
}

// takeFirst takes out the first task, and returns it.
func (c *cohort) takeFirst() *task {
	t := c.tasks[0]
	c.tasks = c.tasks[1:]
	c.slots = c.slots[1:]
	return t
}

// countUntil returns how many of the sorted times are not after an instant.
func countUntil(times []job.Time, at job.Time) (n int) {
	for size := len(times); size > 0; size /= 2 {
		n += (size - size/2) &^ beforeMask(at, times[n+size/2])
	}
	return n
}

// moveEarlier moves each job to its earliest fit.
func (c *cohort) moveEarlier(plan *indexedProfile) {
	// The first job can slide back through the room just before its slot, or jump into a hole before that.
	c.startStep = plan.findNear(c.startStep, c.slots[0]-1)
	slide := max(c.eligible, plan.roomSince(c.procs, c.slots[0], c.startStep))
	from := min(slide, plan.firstHole(c.shape, c.eligible, slide-c.length))

	for step := c.startStep; from < c.lastSlot(); {
		room := plan.nextRoom(c.shape, from, c.lastSlot(), plan.findNear(step, from))
		step = room.step

		// Any job can take a room that is long enough. A shorter one has to reach the job's own slot.
		n := len(c.slots)
		if room.end < min(room.start+c.length, c.lastSlot()) {
			n = countUntil(c.slots, room.end)
		}
		if n == 0 || c.slots[n-1] <= room.start {
			from = room.end
			continue
		}

		c.fill(plan, room, n)
		from = room.start // where some may be left
	}
}

// fill moves as many slots to the start of a room as it holds: the latest of the first n.
func (c *cohort) fill(plan *indexedProfile, room room, n int) {
	settled := countUntil(c.slots[:n], room.start)
	count := min(room.procs/c.procs, n-settled)

	for moving := c.slots[n-count : n]; len(moving) > 0; {
		together := countUntil(moving, moving[0])
		c.move(plan, c.times(together), moving[0], room)
		moving = moving[together:]
	}

	copy(c.slots[settled+count:n], c.slots[settled:])
	for i := range count {
		c.slots[settled+i] = room.start
	}
}

// move moves the reservation of s from slot to a room. Where the two overlap, nothing changes.
func (c *cohort) move(plan *indexedProfile, s shape, slot job.Time, to room) {
	end := to.start + s.length
	plan.addAt(plan.findNear(to.step, to.start), to.start, min(end, slot), -s.procs)

	c.endStep = plan.findNear(c.endStep, max(end, slot))
	plan.release(c.endStep, max(end, slot), slot+s.length, s.procs)
}

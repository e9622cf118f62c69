package replay

import (
	"math"
	"math/bits"

	"tracekit/job"
)

// never is later than any instant, and leaves room to add a requested time.
const never job.Time = math.MaxInt64 / 2

// shape is what a job asks for: so many processors for so long.
type shape struct {
	procs  int
	length job.Time
}

// covers reports whether s fits wherever big does.
func (s shape) covers(big shape) bool { return s.procs <= big.procs && s.length <= big.length }

// task is a job between its arrival and its end.
type task struct {
	shape // its length is what remained of the request when the job last joined the queue
	position

	release  job.Time // the earliest start
	deadline job.Time // the latest start, or restart, that keeps its promise; or never

	// In a plan: the start that the task holds, and the one that it is tried at.
	slot, trial job.Time
	after       int // the serial of the last placement before a draft started the task, or 0

	pinned      bool // while processors are given out: it has got its own already
	running     bool
	interrupted bool
	started     job.Time // the start of the current stretch
	work        job.Time // how long that stretch, or the next, takes if left alone
	restart     job.Time // how much of it is restart cost
	place       int      // in the heap that holds the task
	order       Order
	request     Request
}

func (t *task) promised() bool { return t.deadline != never }

// position is a place in the queue.
type position struct {
	lane *lane
	rank rank
}

// rank orders the tasks of a lane.
type rank struct {
	key, second uint64
	index       int
}

// ordinal maps numbers to integers of the same order.
func ordinal(x float64) uint64 {
	b := math.Float64bits(x + 0) // -0 becomes 0
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// below returns 1 if r goes before s, and else 0. It does not branch, so searches
// that compute with it have nothing to mispredict.
func (r *rank) below(s *rank) int {
	_, borrow := bits.Sub64(uint64(r.index), uint64(s.index), 0)
	_, borrow = bits.Sub64(r.second, s.second, borrow)
	_, borrow = bits.Sub64(r.key, s.key, borrow)
	return int(borrow)
}

func (r rank) before(s rank) bool { return r.below(&s) == 1 }

// timer is a heap of tasks by a time.
type timer []alarm

type alarm struct {
	at   job.Time
	task *task
}

// next returns the earliest time, or never.
func (h timer) next() job.Time {
	if len(h) == 0 {
		return never
	}
	return h[0].at
}

func (h *timer) add(at job.Time, t *task) {
	*h = append(*h, alarm{})
	h.settle(len(*h)-1, alarm{at: at, task: t})
}

// remove takes out the task at place i, and returns it.
func (h *timer) remove(i int) *task {
	t, last := (*h)[i].task, (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	if i < len(*h) {
		h.settle(i, last)
	}
	return t
}

// settle puts a into the hole at i, which it first moves up or down.
func (h timer) settle(i int, a alarm) {
	for i > 0 && a.at < h[(i-1)/2].at {
		h[i] = h[(i-1)/2]
		h[i].task.place, i = i, (i-1)/2
	}
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) {
			child += 1 & earlier(h[child+1].at, h[child].at)
		}
		if h[child].at >= a.at {
			break
		}
		h[i] = h[child]
		h[i].task.place, i = i, child
	}
	h[i], a.task.place = a, i
}

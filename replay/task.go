package replay

import (
	"math"
	"math/bits"

	"tracekit/job"
)

// never is later than any instant, and leaves room to add a requested time.
const never job.Time = math.MaxInt64 / 2

// shape is what a job asks for: a number of processors for a length of time.
type shape struct {
	procs  int
	length job.Time
}

// dominates reports whether s is neither wider nor longer than other, and so fits wherever other does.
func (s shape) dominates(other shape) bool { return s.procs <= other.procs && s.length <= other.length }

// times returns the shape of count jobs of shape s that run side by side.
func (s shape) times(count int) shape { return shape{procs: count * s.procs, length: s.length} }

// task is a job between its arrival and its end. After that, it is used again for another job.
type task struct {
	shape // its length is what remained of the requested time when the job last joined the queue
	position

	eligible job.Time // the earliest start
	deadline job.Time // the latest start, or restart, that keeps its promise; or never

	slot        job.Time // its start in the adopted plan
	trialSlot   job.Time // its start in a plan that is being tried
	startSerial int      // the last serial number that a partial plan gave out before it started the task, or 0

	pinned      bool // while preemption.choose runs: the task has its processors already
	running     bool
	interrupted bool     // whether it ever was
	started     job.Time // the start of the current stretch
	work        job.Time // how long that stretch, or the next, takes if left alone; no rule may plan with it
	restart     job.Time // how much of that is restart cost
	heapIndex   int      // in the eventHeap that holds the task
	order       Order
	request     Request
}

func (t *task) promised() bool { return t.deadline != never }

// requestedEnd returns when a task that has started must end at the latest.
func (t *task) requestedEnd() job.Time { return t.started + t.length }

// position is a place in the queue. It stays comparable after its task has left.
type position struct {
	subqueue *subqueue
	rank     rank
}

// rank orders the tasks of a subqueue: by key, then by tieBreak, then by index. No two are equal.
type rank struct {
	key, tieBreak uint64
	index         int // in arrival order
}

// sortableBits maps numbers to integers in the same order. It sets the sign bit of a positive
// number, and flips all bits of a negative one.
func sortableBits(x float64) uint64 {
	b := math.Float64bits(x + 0) // -0 becomes 0
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// beforeBit returns 1 if r goes before s, and else 0. It subtracts them as numbers of three
// words, and returns the borrow. That needs no branch, which a search would often mispredict.
func (r *rank) beforeBit(s *rank) int {
	_, borrow := bits.Sub64(uint64(r.index), uint64(s.index), 0)
	_, borrow = bits.Sub64(r.tieBreak, s.tieBreak, borrow)
	_, borrow = bits.Sub64(r.key, s.key, borrow)
	return int(borrow)
}

func (r rank) before(s rank) bool { return r.beforeBit(&s) == 1 }

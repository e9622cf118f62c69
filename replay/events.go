package replay

import "tracekit/job"

// eventHeap is a binary heap of tasks by a time, the earliest first. Each task knows its index,
// so any of them can be removed in O(log n). A task is in at most one heap.
//
// Events of equal time come out in no set order, so no result may depend on that.
type eventHeap []event

type event struct {
	at   job.Time
	task *task
}

// next returns the earliest time, or never.
func (h eventHeap) next() job.Time {
	if len(h) == 0 {
		return never
	}
	return h[0].at
}

func (h *eventHeap) add(at job.Time, t *task) {
	*h = append(*h, event{})
	h.sift(len(*h)-1, event{at: at, task: t})
}

// remove takes out the task at index i, and returns it.
func (h *eventHeap) remove(i int) *task {
	t := (*h)[i].task
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	if i < len(*h) {
		h.sift(i, last)
	}
	return t
}

// sift moves the empty place at index i up or down to where e belongs, and puts e there.
func (h eventHeap) sift(i int, e event) {
	for i > 0 && e.at < h[(i-1)/2].at {
		parent := (i - 1) / 2
		h.set(i, h[parent])
		i = parent
	}

	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) {
			child += 1 & beforeMask(h[child+1].at, h[child].at)
		}
		if h[child].at >= e.at {
			break
		}
		h.set(i, h[child])
		i = child
	}

	h.set(i, e)
}

func (h eventHeap) set(i int, e event) {
	h[i] = e
	e.task.heapIndex = i
}

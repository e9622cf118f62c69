package site

import (
	"cmp"
	"fmt"
	"slices"

	"tracekit/job"
)

// window is an Outage on the log's clock and the machine's nodes.
type window struct {
	Outage
	start, end job.Time
	nodes      nodeSet
}

// stops reports whether the window keeps out a job that would run from start for length.
func (w *window) stops(start, length job.Time) bool {
	if w.Drain {
		return w.start < start+length && start < w.end
	}
	return w.start <= start && start < w.end
}

// outages holds the windows of a site.
type outages struct {
	ofMachine []*window // by start; those that have ended are dropped
	ofJobs    []*window // by start
	named     map[string][]*window
	edges     []job.Time // the starts and ends that are still to come, in order
}

func newOutages(s *Site, m *machine, t *job.Table) (outages, error) {
	o := outages{named: map[string][]*window{}}
	for i, described := range s.Outages {
		start, startOK := described.Start.On(t)
		end, endOK := described.End.On(t)
		if !startOK || !endOK {
			return o, errNoDates
		}
		if end <= start {
			return o, fmt.Errorf("outage %s does not end after its start", cmp.Or(described.Name, fmt.Sprint(i+1)))
		}

		w := &window{Outage: described, start: start, end: end, nodes: m.nodesIn(described.Nodes)}
		o.edges = append(o.edges, start, end)
		if w.Jobs != nil {
			o.ofJobs = append(o.ofJobs, w)
			continue
		}
		o.ofMachine = append(o.ofMachine, w)
		if w.Name != "" {
			o.named[w.Name] = append(o.named[w.Name], w)
		}
	}
	byStart := func(a, b *window) int { return cmp.Compare(a.start, b.start) }
	slices.SortStableFunc(o.ofMachine, byStart)
	slices.SortStableFunc(o.ofJobs, byStart)
	slices.Sort(o.edges)
	return o, nil
}

// reservation returns the first window of that name to end after submit, else the last, else nil.
func (o *outages) reservation(name string, submit job.Time) *window {
	var found *window
	for _, w := range o.named[name] {
		found = w
		if w.end > submit {
			break
		}
	}
	return found
}

// advance forgets what is over, and reports whether an edge has been passed.
func (o *outages) advance(now job.Time) bool {
	passed, _ := slices.BinarySearch(o.edges, now+1)
	if passed == 0 {
		return false
	}
	o.edges = o.edges[passed:]
	o.ofMachine = slices.DeleteFunc(o.ofMachine, func(w *window) bool { return w.end <= now })
	return true
}

func (o *outages) nextEdge() job.Time {
	if len(o.edges) == 0 {
		return never
	}
	return o.edges[0]
}

// upTo returns the windows of the machine that start before until.
func (o *outages) upTo(until job.Time) []*window {
	n := 0
	for n < len(o.ofMachine) && o.ofMachine[n].start < until {
		n++
	}
	return o.ofMachine[:n]
}

// outagesOverBy counts the first outages of o that have ended by now, which may not go back.
func (o *owner) outagesOverBy(now job.Time) int {
	for o.outagesOver < len(o.outages) && o.outages[o.outagesOver].end <= now {
		o.outagesOver++
	}
	return o.outagesOver
}

// isShutOut reports whether t may not start now, whatever is free: an outage picks it, or its
// reservation is not open.
func (t *task) isShutOut(now job.Time) bool {
	if r := t.reservation; r != nil && (now < r.start || now >= r.end) {
		return true
	}
	for _, w := range t.outages[t.pastOutages:] {
		if w.start >= now+t.length {
			break
		}
		if w.stops(now, t.length) && w.Jobs.takesSize(t) {
			return true
		}
	}
	return false
}

// usableNow sets nodes to those of t that no outage closes to a start now. It returns how many
// processors of a pool are out for t.
func (e *engine) usableNow(t *task, nodes nodeSet) (procsOut int) {
	copy(nodes, t.allowed)
	for _, w := range e.outages.upTo(e.now + t.length) {
		switch {
		case w == t.reservation || !w.stops(e.now, t.length):
		case w.Procs > 0:
			procsOut += w.Procs
		default:
			nodes.removeAll(w.nodes)
		}
	}
	return procsOut
}

package site

import (
	"context"
	"fmt"
	"strings"

	"tracekit/job"
	"tracekit/replay"
)

// Trace is a replay, with the nodes that each job ran on.
type Trace struct {
	*Replay
	Nodes []string // such as "0:4 1:2", for 4 processors of node 0 and 2 of node 1
}

// RunTraced is Run with the checker and the reasons, and with every timer starting at the first submit.
func RunTraced(ctx context.Context, w *replay.Workload, s *Site) (Trace, error) {
	if err := s.Validate(); err != nil {
		return Trace{}, err
	}
	e, err := newEngine(ctx, w, s, Options{Check: true, Reasons: true}, func() float64 { return 0 })
	if err == nil {
		err = e.run()
	}
	if err != nil {
		return Trace{}, err
	}

	trace := Trace{Replay: e.replay, Nodes: make([]string, w.Len())}
	for _, r := range e.records {
		var nodes []string
		for _, share := range r.allocation {
			for node := share.first; node < share.end; node++ {
				nodes = append(nodes, fmt.Sprintf("%d:%d", node, share.each.procs))
			}
		}
		trace.Nodes[r.index] = strings.Join(nodes, " ")
	}
	return trace, e.check()
}

// PrioritiesAt returns the priority that each job has at some instant, if all jobs start and end
// as the log records. The priority's period first ends that share of it after the first submit.
func PrioritiesAt(w *replay.Workload, s *Site, phase float64, instant func(*job.Job) job.Time) ([]float64, error) {
	e, err := newEngine(context.Background(), w, s, Options{}, func() float64 { return phase })
	if err != nil {
		return nil, err
	}
	m := e.priority.(*multifactor)
	var starts, looks timer[*task]
	for i := range w.Len() {
		r := e.requestOf(i)
		tasks, _ := e.admit(&r)
		if tasks == nil {
			return nil, fmt.Errorf("job %d is denied", i)
		}
		tasks[0].agingSince = r.Submit
		looks.add(instant(r.Source), i, tasks[0])
		if start := r.Source.Start(); start != job.Unknown {
			starts.add(start, i, tasks[0])
		}
	}

	priorities := make([]float64, w.Len())
	for len(looks) > 0 {
		e.now = min(looks.next(), starts.next(), e.ending.next())
		m.advance()
		switch e.now {
		case e.ending.next():
			e.finish(e.ending.takeNext())
		case looks.next():
			t := looks.takeNext()
			priorities[t.index] = m.priorityOf(t)
		default:
			t := starts.takeNext()
			procs := w.Job(t.index).Source.Width()
			e.start(t, allocation{{first: 0, end: 1, each: resources{procs: int32(procs), gpus: int32(t.size.gpus)}}})
		}
	}
	return priorities, nil
}

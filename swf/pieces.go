package swf

import (
	"fmt"

	"tracekit/job"
)

// The statuses that mark a line as one piece of an interrupted job.
const (
	pieceContinued job.Status = 2
	pieceCompleted job.Status = 3
	pieceFailed    job.Status = 4
)

func isPiece(s job.Status) bool { return s >= pieceContinued && s <= pieceFailed }

// pieces adds up the pieces of each interrupted job.
type pieces struct {
	sums []job.Job        // in file order, each at the line of its first piece
	open map[job.Name]int // by ID, the sums that still await their last piece
}

// add counts a piece in. It fails if that makes more jobs than a table holds.
func (p *pieces) add(piece *job.Job) error {
	i, continues := p.open[piece.ID]
	switch {
	case continues:
		p.sums[i].Run = addTimes(p.sums[i].Run, piece.Run)
		p.sums[i].CPUTime = addTimes(p.sums[i].CPUTime, piece.CPUTime)
	case len(p.sums) == job.MaxJobs:
		return fmt.Errorf("the log has more than %d million preempted jobs, the most that can be held; "+
			"split it by date", job.MaxJobs/1_000_000)
	default:
		// The first piece has the submit time, and the wait until the first start.
		i = len(p.sums)
		p.sums = append(p.sums, *piece)
	}

	delete(p.open, piece.ID)
	switch piece.Status {
	case pieceCompleted:
		p.sums[i].Status = job.Completed
	case pieceFailed:
		p.sums[i].Status = job.Failed
	default:
		p.sums[i].Status = job.Unknown // unless a last piece follows
		if piece.ID != job.Unknown {
			p.open[piece.ID] = i
		}
	}
	return nil
}

// addTimes returns a + b. A sum stops just above job.MaxTime: it cannot overflow, and a table refuses it.
func addTimes(a, b job.Time) job.Time {
	if a == job.Unknown || b == job.Unknown {
		return job.Unknown
	}
	return min(a+b, job.MaxTime+1)
}

// mergeInto returns t with the sums of those jobs that have no summary line in it.
func (p *pieces) mergeInto(t *job.Table) (*job.Table, error) {
	if len(p.sums) == 0 {
		return t, nil
	}
	summarized := map[job.Name]bool{}
	for i := range p.sums {
		summarized[p.sums[i].ID] = false
	}
	for _, j := range t.All() {
		if _, ok := summarized[j.ID]; ok && j.ID != job.Unknown {
			summarized[j.ID] = true
		}
	}
	// Both lists are in file order, and so is the result.
	merged := t.Empty()
	sums := p.sums
	for i := 0; i < t.Len() || len(sums) > 0; {
		var next *job.Job
		if len(sums) > 0 && (i == t.Len() || sums[0].Line < t.At(i).Line) {
			next = &sums[0]
			sums = sums[1:]
			if summarized[next.ID] {
				continue
			}
		} else {
			next = t.At(i)
			i++
		}
		if err := merged.Add(next); err != nil {
			return nil, fmt.Errorf("line %d: %w", next.Line, err)
		}
	}
	return merged, nil
}

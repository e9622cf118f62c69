package synth

import (
	"errors"
	"math/rand/v2"
	"sort"

	"tracekit/job"
)

const week = 7 * job.Day

// ErrShortLog is returned for a log with too few weeks to draw from.
var ErrShortLog = errors.New("resampling draws whole weeks, and needs a log of at least four")

// Blocks resamples a log: it joins blocks of whole weeks, drawn at random, to the log's length.
// That keeps the daily and weekly cycles, and the bursts within a block.
//
// The log's whole weeks, counted from its first submit, form a ring. A block begins at any of
// them, and goes on from the last to the first. So each week is drawn equally often, but the
// days after the last whole week never are.
//
// Any number of goroutines may draw at once.
type Blocks struct {
	jobs        *job.Table // in arrival order
	first, last job.Time
	starts      []int // the first job of each whole week, and that of the rest
}

// NewBlocks fails with [ErrShortLog] if t spans less than four weeks.
func NewBlocks(t *job.Table) (*Blocks, error) {
	const fewestWeeks = 4
	b := &Blocks{jobs: t.ByArrival()}
	b.first, b.last = t.Span()
	if b.last-b.first < fewestWeeks*week {
		return nil, ErrShortLog
	}
	for start := b.first; start <= b.last; start += week {
		b.starts = append(b.starts, sort.Search(t.Len(), func(i int) bool { return b.jobs.At(i).Submit >= start }))
	}
	return b, nil
}

// Weeks returns the number of the log's whole weeks.
func (b *Blocks) Weeks() int { return len(b.starts) - 1 }

// BlockWeeks returns the length of a block: four weeks, or one if the log is shorter than three
// such blocks. Longer ones would give nearly the same log each time.
func (b *Blocks) BlockWeeks() int {
	const usual = 4
	if b.Weeks() < 3*usual {
		return 1
	}
	return usual
}

// Draw returns one resampled log, whose jobs are numbered from 1. They keep their recorded waits,
// but not their dependencies. The same seed gives the same log.
func (b *Blocks) Draw(seed uint64) (*job.Table, error) {
	t := b.jobs.Empty()
	for place, source := range b.drawWeeks(newRandom(seed, blockStream)) {
		shift := job.Time(place-source) * week
		for i := b.starts[source]; i < b.starts[source+1]; i++ {
			j := *b.jobs.At(i)
			j.Submit += shift
			if j.Submit > b.last {
				break
			}
			j.ID = job.Name(t.Len() + 1)
			detach(&j)
			if err := t.Add(&j); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// drawWeeks returns the week of the log that fills each week of a draw, the last, broken one included.
func (b *Blocks) drawWeeks(r *rand.Rand) []int {
	var weeks []int
	for len(weeks) <= b.Weeks() {
		start := r.IntN(b.Weeks())
		for i := range b.BlockWeeks() {
			weeks = append(weeks, (start+i)%b.Weeks())
		}
	}
	return weeks[:b.Weeks()+1]
}

package sweep

import (
	"context"
	"maps"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tracekit/internal/study"
)

// State is how far a sweep has come.
type State struct {
	Manifest
	Pieces []Piece

	folder   *Folder    // nil if nothing is stored
	outcomes []*Outcome // of each piece; nil until it is loaded or run
}

// NewState begins a sweep that is kept only in memory.
func NewState(m Manifest) *State {
	pieces := m.Plan.Pieces()
	return &State{Manifest: m, Pieces: pieces, outcomes: make([]*Outcome, len(pieces))}
}

// StateIn continues the sweep of a folder, and stores its new pieces there.
func StateIn(f *Folder) *State {
	s := NewState(f.Manifest)
	s.folder = f
	return s
}

// Load reads the stored pieces of a shard, and returns those that are missing.
func (s *State) Load(shard Shard) ([]Piece, error) {
	var missing []Piece
	for i, piece := range s.Pieces {
		if !shard.Has(piece) {
			continue
		}
		if s.outcomes[i] == nil && s.folder != nil {
			stored, err := s.folder.load(piece)
			if err != nil {
				return nil, err
			}
			s.outcomes[i] = stored
		}
		if s.outcomes[i] == nil {
			missing = append(missing, piece)
		}
	}
	return missing, nil
}

// Done returns the number of pieces that have been loaded or run.
func (s *State) Done() int {
	done := 0
	for _, outcome := range s.outcomes {
		if outcome != nil {
			done++
		}
	}
	return done
}

// RepeatFunc runs one repeat of a cell. It is called from several goroutines.
type RepeatFunc func(ctx context.Context, cell, repeat int) (Outcome, error)

// Run does the pieces on all cores, a repeat at a time. Each piece is stored as soon as it
// is whole, so an interrupted run loses only those that it was working on.
func (s *State) Run(ctx context.Context, pieces []Piece, repeat RepeatFunc, progress study.Progress) error {
	var repeats int64
	for _, piece := range pieces {
		repeats += int64(piece.Repeats())
	}
	tracker := progress.Start("sweeping", repeats)
	defer tracker.Finish()

	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, piece := range pieces {
		parts := make([]Outcome, piece.Repeats())
		var finished atomic.Int32
		for i := 0; i < len(parts) && running.Err() == nil; i++ {
			group.Go(func() (err error) {
				parts[i], err = repeat(running, piece.Cell, piece.First+i)
				if err != nil {
					return err
				}
				tracker.Add(1)
				if int(finished.Add(1)) < len(parts) {
					return nil
				}
				return s.keep(ctx, piece, parts)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// keep joins the repeats of a piece in their order, however they were run. It needs no
// lock: only the repeat that finishes last calls it, and each piece has its own element.
func (s *State) keep(ctx context.Context, piece Piece, parts []Outcome) error {
	var whole Outcome
	for _, part := range parts {
		whole.extend(part)
	}
	s.outcomes[piece.Index] = &whole
	if s.folder == nil {
		return nil
	}
	return s.folder.save(ctx, piece, whole)
}

// Result joins the pieces of each cell. It is nil while any piece is missing.
func (s *State) Result() *Result {
	cells := make([]Outcome, len(s.Plan.Cells))
	for i, piece := range s.Pieces {
		if s.outcomes[i] == nil {
			return nil
		}
		cells[piece.Cell].extend(*s.outcomes[i])
	}
	// A sweep that an older version began lacks the newer measures in some repeats.
	for _, cell := range cells {
		maps.DeleteFunc(cell.Measures, func(_ string, values []Value) bool { return len(values) != s.Plan.Repeats })
	}
	return &Result{Manifest: s.Manifest, Outcomes: cells}
}

package cli

import (
	"context"
	"fmt"
	"sync"

	"tracekit/internal/render/units"
	"tracekit/internal/study/sweep"
)

// maxCurves is the most cells in one figure.
const maxCurves = 18

// sweepState is how far a sweep has come.
type sweepState struct {
	manifest sweep.Manifest
	folder   *sweep.Folder // nil without --out
	pieces   []sweep.Piece

	lock     sync.Mutex
	outcomes map[sweep.Piece]sweep.Outcome
}

// sweep does what is missing of a sweep. For a shard it returns no result.
func (c *console) sweep(ctx context.Context, r *sweepRequest, draws bool) (*sweepResult, error) {
	s := &sweepState{outcomes: map[sweep.Piece]sweep.Outcome{}}
	var setUp *sweepSetUp
	var err error
	if r.merge {
		s.folder, err = sweep.Open(r.out)
		if err != nil {
			return nil, err
		}
	}
	if !r.merge || len(r.options) > 0 || r.log != "" { // a bare merge needs no log
		setUp, err = c.setUpSweep(ctx, r)
		if err != nil {
			return nil, err
		}
		s.manifest = setUp.manifest
		if r.out != "" {
			s.folder, err = sweep.Create(ctx, r.out, s.manifest)
			if err != nil {
				return nil, err
			}
		}
	}
	if s.folder != nil {
		s.manifest = s.folder.Manifest
	}
	if cells := len(s.manifest.Plan.Cells); draws && cells > maxCurves {
		return nil, usageError{
			fmt.Errorf("a figure can tell %d cells apart, not %d; shorten the lists, or drop --plot", maxCurves, cells),
		}
	}
	s.pieces = s.manifest.Plan.Pieces()

	missing, err := s.load(r.shard)
	if err != nil {
		return nil, err
	}
	if done := len(s.outcomes); done > 0 && len(missing) > 0 && !r.merge {
		c.noticeAbout(
			r.out,
			fmt.Sprintf("resuming, with %s of %s done", units.Count(done), units.Plural(done+len(missing), "piece")),
		)
	}
	advice := "run the sweep without --merge to do only those"
	switch {
	case r.merge || len(missing) == 0:
	case r.slurm:
		advice = "see the task logs there, then run the same command again to do only those"
		err = c.runOnSlurm(ctx, r, s, missing)
		if err == nil {
			missing, err = s.load(r.shard)
		}
	default:
		missing, err = nil, c.runPieces(ctx, s, missing, setUp)
	}
	switch {
	case err != nil:
		return nil, err
	case len(missing) > 0:
		return nil, fmt.Errorf(
			"%s lacks %s of %s: %s; %s",
			r.out,
			units.Count(len(missing)),
			units.Plural(len(s.pieces), "piece"),
			s.describe(missing),
			advice,
		)
	case r.shard.N > 0:
		c.noticeAbout(
			r.out,
			fmt.Sprintf(
				"shard %d/%d is done, with %s; --merge prints the result once all are",
				r.shard.Index,
				r.shard.N,
				units.Plural(len(s.outcomes), "piece"),
			),
		)
		return nil, nil
	}
	return &sweepResult{Manifest: s.manifest, outcomes: s.manifest.Plan.Merge(s.outcomes)}, nil
}

// load reads the stored pieces of a shard, and returns the indexes of those that are missing.
func (s *sweepState) load(shard sweep.Shard) (missing []int, err error) {
	for i, piece := range s.pieces {
		if _, loaded := s.outcomes[piece]; loaded || !shard.Has(i) {
			continue
		}
		var outcome sweep.Outcome
		var stored bool
		if s.folder != nil {
			outcome, stored, err = s.folder.Load(piece)
			if err != nil {
				return nil, err
			}
		}
		if stored {
			s.outcomes[piece] = outcome
		} else {
			missing = append(missing, i)
		}
	}
	return missing, nil
}

// describe names the given pieces, joining those that follow each other in a cell.
func (s *sweepState) describe(indexes []int) string {
	const most = 50
	var joined []sweep.Piece
	for _, i := range indexes {
		if n, piece := len(joined)-1, s.pieces[i]; n >= 0 && joined[n].Cell == piece.Cell &&
			joined[n].End == piece.First {
			joined[n].End = piece.End
		} else {
			joined = append(joined, piece)
		}
	}
	var names []string
	for _, piece := range joined[:min(len(joined), most)] {
		names = append(names, s.manifest.Plan.Describe(piece))
	}
	if len(joined) > most {
		names = append(names, units.Count(len(joined)-most)+" more")
	}
	return enumerate(names)
}

func (c *console) runPieces(ctx context.Context, s *sweepState, indexes []int, setUp *sweepSetUp) error {
	var pieces []sweep.Piece
	var repeats int64
	for _, i := range indexes {
		pieces = append(pieces, s.pieces[i])
		repeats = repeats + int64(s.pieces[i].End-s.pieces[i].First)
	}
	bar := c.progress("sweeping", repeats)
	defer bar.finish()
	return sweep.Run(ctx, pieces, func(ctx context.Context, cell, repeat int) (sweep.Outcome, error) {
		defer bar.add(1)
		return setUp.repeat(ctx, cell, repeat)
	}, func(piece sweep.Piece, outcome sweep.Outcome) error {
		s.lock.Lock()
		s.outcomes[piece] = outcome
		s.lock.Unlock()
		if s.folder == nil {
			return nil
		}
		return s.folder.Save(ctx, piece, outcome)
	})
}

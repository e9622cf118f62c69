package sweep

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Run does the pieces on all cores, a repeat at a time. As soon as a piece is whole,
// it hands its outcome to finished. Both functions are called from several goroutines.
func Run(ctx context.Context, pieces []Piece, repeat func(ctx context.Context, cell, repeat int) (Outcome, error),
	finished func(Piece, Outcome) error,
) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, piece := range pieces {
		parts := make([]Outcome, piece.End-piece.First)
		var done atomic.Int32
		for i := 0; i < len(parts) && inner.Err() == nil; i++ {
			group.Go(func() (err error) {
				parts[i], err = repeat(inner, piece.Cell, piece.First+i)
				if err != nil || int(done.Add(1)) < len(parts) {
					return err
				}
				var whole Outcome
				for _, part := range parts {
					whole.extend(part)
				}
				return finished(piece, whole)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

package replay

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// PolicyRun is what becomes of a workload under one policy.
type PolicyRun struct {
	Name     string
	Schedule *Schedule
	Measures Measures // of all jobs
}

// Compare runs w under each of the policies, in parallel, and returns the runs in the
// order of the names. The names are those of [ParsePolicy].
//
// The results are those of "tracekit replay --policy", with no other flag: random orders
// have the seed 1, and every job is measured. For other settings, call [Workload.Run].
func Compare(ctx context.Context, w *Workload, names ...string) ([]PolicyRun, error) {
	policies := make([]Policy, len(names))
	for i, name := range names {
		p, err := ParsePolicy(name)
		if err != nil {
			return nil, fmt.Errorf("policy %q: %w", name, err)
		}
		p.Seed = 1
		policies[i] = p
	}

	runs := make([]PolicyRun, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			s, err := w.Run(ctx, policies[i], nil)
			if err != nil {
				return fmt.Errorf("policy %q: %w", name, err)
			}
			runs[i] = PolicyRun{Name: name, Schedule: s, Measures: s.Measure(Trim{})}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return runs, nil
}

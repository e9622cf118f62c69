// Package compare replays the jobs of a log under several policies, and measures each run.
//
// NewExperiment settles what is to be run. Experiment.Compare runs it with the log's own
// arrivals, and Experiment.CompareArrivals with other ones.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"tracekit/internal/study/discipline"
	"tracekit/job"
	"tracekit/replay"
)

// The names that a Request takes beside those of discipline.IsName.
const (
	Recorded = "recorded" // the log's own schedule
	All      = "all"      // every policy that suits the log and the settings
)

// Request says which policies to run, how they are set, and which jobs are measured.
type Request struct {
	Names    []string // empty for the default policy
	Baseline string   // the policy that the others are compared with; empty for the default
	Settings discipline.Settings
	Exact    bool // whether jobs are planned with their real run times
	Trim     replay.Trim
}

// PolicyNames returns the policies to run, each once, with All spelled out. promises says
// whether any job has a maximum wait, and recorded whether All includes Recorded.
func (r Request) PolicyNames(promises, recorded bool) []string {
	asked := slices.Clone(r.Names)
	if len(asked) == 0 {
		asked = append(asked, r.Settings.Default(promises))
	}
	if r.Baseline != "" {
		asked = append(asked, r.Baseline)
	}
	all := r.Settings.All(promises)
	if recorded {
		all = append(all, Recorded)
	}

	var names []string
	for _, entry := range asked {
		meant := []string{entry}
		if entry == All {
			meant = all
		}
		for _, name := range meant {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// UsesShares reports whether fair share can have a part in any of the policies.
func (r Request) UsesShares() bool {
	return slices.Contains(r.Names, All) || r.Settings.UsesShares(append([]string{r.Baseline}, r.Names...))
}

// Policy returns the named policy for the jobs of t. If some of them have a maximum wait
// (promises) that the policy cannot keep, the error is a *PromiseError.
func (r Request) Policy(name string, t *job.Table, promises bool) (discipline.Policy, error) {
	p, err := r.Settings.Policy(name, t)
	if err != nil {
		return p, err
	}
	if err := p.Check(promises); err != nil {
		return p, err
	}
	keepsPromises := p.Preempt || p.Backfill == replay.Replan || p.Backfill == replay.Conservative
	if promises && !keepsPromises {
		return p, &PromiseError{Policy: name, FromSettings: r.Settings.SetsMaxWait()}
	}
	return p, nil
}

// PromiseError reports a policy that cannot keep a maximum wait.
type PromiseError struct {
	Policy       string
	FromSettings bool // whether the request sets a maximum wait, and not only the log
}

func (e *PromiseError) Error() string {
	order := orderOf(e.Policy)
	return fmt.Sprintf("the policy %s plans too little ahead to keep a maximum wait; use %s+replan or %s+conservative",
		e.Policy, order, order)
}

// IsRandom reports whether a policy's order depends on the seed.
func IsRandom(policy string) bool { return strings.HasPrefix(orderOf(policy), "mrs") }

// orderOf returns the name of a policy's order: jd for jd+easy and for jd, and mfifo for easy.
func orderOf(policy string) string {
	_, _, aliases := discipline.Vocabulary()
	for _, alias := range aliases {
		if alias.Name == policy {
			policy = alias.About // documented to be ORDER+RULE
		}
	}
	order, _, _ := strings.Cut(policy, "+")
	return order
}

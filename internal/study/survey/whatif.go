package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tracekit/internal/study/compare"
	"tracekit/internal/study/sites"
	"tracekit/replay/site"
)

// WhatIfs is the changes that an operator would try first, each replayed at the recorded site.
type WhatIfs struct {
	Tried []WhatIf // by their mean wait, with the shortest first
	Err   error
}

// WhatIf is one change. Just one of Procs, Class, Lifted and Policy is set.
type WhatIf struct {
	Procs  int           // the size of a larger pool
	Class  string        // the class that gets more nodes
	Nodes  int           // how many more
	Lifted site.Resource // what each user may have without limit
	Policy string        // in place of the site's order

	Result sites.Result
}

// The reasons for which no what-if is tried.
var (
	ErrNoCauses  = errors.New("the causes of waiting are unknown")
	ErrNoWaiting = errors.New("no job waited")
	ErrSomeJobs  = errors.New("the selection leaves out jobs that shared the machine")
	ErrOwnWhatIf = errors.New("the request has a what-if of its own")
)

// Changes returns the --set values of w.
func (w WhatIf) Changes() []sites.Change {
	switch {
	case w.Procs > 0:
		return []sites.Change{sites.Resize(w.Procs)}
	case w.Class != "":
		return []sites.Change{{Key: "nodes." + w.Class, Value: fmt.Sprint("+", w.Nodes)}}
	case w.Lifted != "":
		return []sites.Change{{Key: "max_" + string(w.Lifted) + "_per_user", Value: "none"}}
	}
	return nil
}

// Run returns the run with the change.
func (w WhatIf) Run() sites.Run { return w.Result.Featured() }

// Helps reports whether the mean wait falls by more than chance, and not by turning jobs away.
func (w WhatIf) Helps() bool {
	baseline := w.Result.Baseline()
	falls := sites.Differ(baseline.MeanWait, w.Run().MeanWait).Verdict == sites.Shorter
	return falls && w.Run().Denied <= baseline.Denied
}

func (s *Survey) tryWhatIfs(ctx context.Context, o sites.Options) WhatIfs {
	switch {
	case s.Site != nil && len(s.Site.Rivals()) > 0:
		return WhatIfs{Err: ErrOwnWhatIf}
	case s.Causes.Err != nil:
		return WhatIfs{Err: ErrNoCauses}
	case s.Causes.Waited == 0:
		return WhatIfs{Err: ErrNoWaiting}
	case s.dropsCompetitors():
		return WhatIfs{Err: ErrSomeJobs}
	}

	settled := s.Causes.Settled
	if s.Log.Len() < s.Log.Whole.Len() { // a replay knows only the selected jobs
		var err error
		settled, err = s.Request.RecordedSite().Settle(ctx, s.Log.Table, 0, o.Progress)
		if err != nil {
			return WhatIfs{Err: err}
		}
	}

	var tried []WhatIf
	for _, w := range proposeWhatIfs(settled.Site) {
		request := sites.Request{Site: settled.Source(), Changes: w.Changes()}
		request.Setup.Settings.Seed = s.Request.Setup.Settings.Seed
		if w.Policy != "" {
			request.Setup.Names = []string{w.Policy}
		}
		e, err := sites.NewExperiment(ctx, s.Log.Table, request, o.Progress)
		if err != nil {
			return WhatIfs{Err: err}
		}
		w.Result, err = e.Compare(ctx, o)
		if err != nil {
			return WhatIfs{Err: err}
		}
		tried = append(tried, w)
	}
	slices.SortStableFunc(tried, func(a, b WhatIf) int { return cmp.Compare(a.Run().Wait.Mean, b.Run().Wait.Mean) })
	return WhatIfs{Tried: tried}
}

// dropsCompetitors allows for a partition whose size is given, which is then a machine of its own.
func (s *Survey) dropsCompetitors() bool {
	procs := s.Request.GivenProcs
	if s.Request.RecordedSite().Site != nil {
		procs = 0
	}
	return compare.DropsCompetitors(s.Request.Setup.Selected, procs)
}

// proposeWhatIfs returns a tenth more of the machine or of each of its largest classes of nodes, the end
// of each limit on users, and a policy that favors short jobs.
func proposeWhatIfs(s *site.Site) []WhatIf {
	const mostClasses = 3
	tenth := func(n int) int { return (n + 9) / 10 }

	var list []WhatIf
	if len(s.Nodes) == 0 {
		list = append(list, WhatIf{Procs: s.Procs + tenth(s.Procs)})
	}
	classes := slices.Clone(s.Nodes)
	slices.SortStableFunc(classes, func(a, b site.NodeClass) int { return b.Count*b.Procs - a.Count*a.Procs })
	for _, class := range classes[:min(len(classes), mostClasses)] {
		list = append(list, WhatIf{Class: class.Name, Nodes: max(tenth(class.Count), 1)})
	}

	for _, resource := range []site.Resource{site.Jobs, site.Procs, site.GPUs} {
		w := WhatIf{Lifted: resource}
		if lifted, err := sites.Apply(s, w.Changes()...); err == nil && len(lifted.Limits) < len(s.Limits) {
			list = append(list, w)
		}
	}
	return append(list, WhatIf{Policy: "easy-sjbf"})
}

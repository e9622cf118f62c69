package grid_test

import (
	"maps"
	"strings"
	"testing"

	"tracekit/fit"
	"tracekit/internal/study/compare"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep"
	"tracekit/internal/study/sweep/grid"
	"tracekit/internal/study/workload"
	"tracekit/job"
	"tracekit/replay/site"
	"tracekit/synth"
)

// The grid lays the cells out, and the plan finds its pairs by their places alone.
func TestEachPairDiffersOnlyInItsSetting(t *testing.T) {
	axes := workload.Axes{Procs: []int{4000, 6000}, Loads: []float64{0.5, 0.6, 0.7}, Betas: []float64{0.4, 0.8}}
	origin := workload.FromPreset("", workload.Request{Model: fit.StretchedExponential, Axes: axes})
	policies := compare.Request{Names: []string{"easy", "fcfs"}}
	g, err := grid.New(t.Context(), grid.Generated{Origin: origin}, grid.Request{Axes: axes, Policies: policies})
	if err != nil {
		t.Fatal(err)
	}

	counts := map[sweep.Setting]int{}
	for _, pair := range g.Plan.Pairs() {
		counts[pair.Setting]++
		from, to := g.Plan.Cells[pair.From], g.Plan.Cells[pair.To]
		for setting, differs := range map[sweep.Setting]bool{
			sweep.Procs:  from.Procs != to.Procs,
			sweep.Load:   from.Load != to.Load,
			sweep.Beta:   from.Beta != to.Beta,
			sweep.Policy: from.Policy != to.Policy,
		} {
			if differs != (setting == pair.Setting) {
				t.Errorf("a pair for %s goes from %s to %s", pair.Setting, from, to)
			}
		}
	}
	want := map[sweep.Setting]int{sweep.Procs: 12, sweep.Load: 16, sweep.Beta: 12, sweep.Policy: 12}
	if !maps.Equal(counts, want) {
		t.Errorf("got %v pairs, want %v", counts, want)
	}
}

func TestEachPairAtASiteDiffersOnlyInItsKey(t *testing.T) {
	axes := workload.Axes{Loads: []float64{0.5, 0.6}}
	origin := workload.FromPreset("", workload.Request{Model: fit.StretchedExponential, Axes: axes})
	g, err := grid.New(t.Context(), grid.Generated{Origin: origin}, grid.Request{
		Axes: axes,
		Site: &sites.Settled{Site: &site.Site{Procs: 6000}},
		Set: grid.SetAxes{
			{Key: "procs", Values: []string{"+0", "6000", "7000"}}, // two of them give one size
			{Key: "scheduler.grace", Values: []string{"1m"}},
			{Key: "max_jobs_per_user", Values: []string{"1", "none"}},
		},
	})
	if err != nil {
		t.Fatal(err)
	}

	counts := map[sweep.Setting]int{}
	for _, pair := range g.Plan.Pairs() {
		counts[pair.Setting]++
		from, to := g.Plan.Cells[pair.From], g.Plan.Cells[pair.To]
		right := (from.MeanGap != to.MeanGap) == (pair.Setting == sweep.Load)
		for i, change := range from.Set {
			right = right && (change != to.Set[i]) == (pair.Setting == sweep.Setting(change.Key))
		}
		if !right {
			t.Errorf("a pair for %s goes from %s to %s", pair.Setting, from, to)
		}
	}
	want := map[sweep.Setting]int{sweep.Procs: 8, "max_jobs_per_user": 6, sweep.Load: 6}
	if !maps.Equal(counts, want) {
		t.Errorf("got %v pairs, want %v", counts, want)
	}
}

// With a lognormal and a given mean gap, no cell shows the fit, so only a setting can tell.
func TestAFolderFittedAtAFinerStepIsNotResumed(t *testing.T) {
	log := &job.Table{Header: job.Header{{Key: "MaxProcs", Value: "5418"}}}
	spec := synth.Spec{Jobs: 2000, Gaps: synth.Stretched(30, 0.8), Mix: synth.Presets()[0].Mix, Resolution: job.Minute}
	if err := synth.Generate(t.Context(), spec, log.Add); err != nil {
		t.Fatal(err)
	}
	origin, err := workload.FromLog(t.Context(), "busy", log, workload.Request{Model: fit.Lognormal, MeanGap: 900})
	if err != nil {
		t.Fatal(err)
	}
	g, err := grid.New(t.Context(), grid.Generated{Origin: origin}, grid.Request{Repeats: 1})
	if err != nil {
		t.Fatal(err)
	}

	older := g.Plan
	older.Settings = maps.Clone(g.Plan.Settings)
	delete(older.Settings, "resolution")
	dir := t.TempDir()
	if _, err := sweep.Create(t.Context(), dir, sweep.Manifest{Plan: older}); err != nil {
		t.Fatal(err)
	}
	_, err = sweep.Create(t.Context(), dir, sweep.Manifest{Plan: g.Plan})
	if err == nil || !strings.Contains(err.Error(), `resolution was "", and is "60 s"`) {
		t.Errorf("got %v", err)
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/units"
	"tracekit/internal/study/arrivals"
	"tracekit/internal/study/burst"
	"tracekit/plots"
	"tracekit/replay"
)

// This file has the sections of a report that replay the log.

// addReplays fails for a fault in the flags. What the log lacks is only explained.
func (r *reporter) addReplays(ctx context.Context) error {
	s := r.section("policies", "Queue policies")
	e, err := r.experiment()
	if errors.As(err, new(usageError)) {
		return err
	}
	result := &replayResult{experiment: e, weights: replay.Weights{Wait: 1, Idle: 1, Denied: 1}}
	var schedules []*replay.Schedule
	if err == nil {
		schedules, err = r.compare(ctx, result, false, true)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		r.omit(s, sentence("No policies are compared: "+r.cause(err)))
		return nil
	}
	s.Docs = append(s.Docs, result.doc())
	s.Command = r.replayCommand("replay", e.names)
	s.Say(explainPolicies(e.names))
	s.Say(
		"The loss is the mean wait over the mean run time, plus the idle share of the machine, plus the share of jobs denied. " +
			"The expansion factor (EF) is 1 + wait / run time; the bounded slowdown (BSLD) counts a run as at least 10 s.",
	)
	found := []string{
		strings.Replace(
			result.headline(result.ranked()),
			"lowest loss",
			"lowest loss (waiting, idleness and denials together)",
			1,
		),
	}
	waits := slices.ContainsFunc(
		result.runs,
		func(run policyRun) bool { return run.name != recordedPolicy && run.Wait.Max > 0 },
	)
	if result.simulated() > 0 && !waits && result.base().Denied == 0 {
		found[0] = fmt.Sprintf(
			"In a replay on %s, no job waits under any policy.",
			units.Plural(e.workload.Procs(), "processor"),
		)
	} else if result.simulated() > 0 {
		found = append(found, "These simulated waits compare with each other, not with recorded ones.")
	}
	if load := e.workload.Load(); load >= 1 {
		s.Say(sentence(overloadWarning(load)))
		found = append(found, sentence(overloadWarning(load)))
	}
	r.find(s, found...)

	// Over time, several policies would hide each other.
	base := max(0, slices.Index(e.names, result.baseline))
	overTime := []int{base}
	if i := slices.Index(e.names, recordedPolicy); i >= 0 && i != base {
		overTime = append(overTime, i)
	}
	for _, k := range []struct {
		kind     plots.Kind
		policies []int
		caption  string
	}{
		{plots.Waits, indexes(len(e.names)), "The share of jobs that start within each wait. Higher is better."},
		{plots.Slowdown, indexes(len(e.names)), "The share of jobs up to each bounded slowdown. Higher is better."},
		{plots.Utilization, overTime, "The share of the processors in use."},
		{plots.Queue, overTime, "The number of jobs waiting."},
	} {
		var names []string
		var runs []plots.Run
		for _, i := range k.policies {
			names = append(names, e.names[i])
			runs = append(runs, plots.Run{Name: e.names[i], Schedule: schedules[i]})
		}
		description := plots.NewReplay(k.kind, runs...)
		description.Trim = e.request.trim
		r.draw(
			s,
			string(k.kind),
			k.caption,
			r.replayCommand("plot "+string(k.kind), names, "-o", string(k.kind)+".pdf"),
			description.Figure,
		)
	}
	if waits && r.repeats != 0 {
		return r.addArrivals(ctx, result)
	}
	return nil
}

// experiment has the policies that were asked for, or else a few that are quick on
// any log: those that plan for every waiting job take minutes over a long queue.
func (r *reporter) experiment() (*experiment, error) {
	e, err := r.newExperiment(r.path, r.log.Table, r.request)
	if err != nil || len(r.request.names) > 0 || e.names[0] != "easy" {
		return e, err
	}
	e.request.names = []string{allPolicies}
	if err := e.choosePolicies(); err != nil {
		return nil, err
	}
	e.request.names = slices.DeleteFunc(e.names, func(name string) bool {
		return !slices.Contains([]string{"fcfs", "easy", "easy-sjbf", recordedPolicy}, name)
	})
	e.policies, e.notes = nil, nil
	return e, e.choosePolicies()
}

// replayCommand is command for one that replays under some policies.
func (r *reporter) replayCommand(name string, policies []string, further ...string) string {
	unwanted := []string{"policy"}
	if !r.request.settings.UsesShares(policies) {
		unwanted = append(unwanted, "shares", "half-life") // which would be refused
	}
	flags := slices.DeleteFunc(slices.Concat(logFlags(), replayFlags(), []cli.Flag{seedFlag("")}),
		func(flag cli.Flag) bool { return slices.Contains(unwanted, flag.Names()[0]) })
	return r.command(name, flags, append([]string{"--policy", strings.Join(policies, ",")}, further...)...)
}

// explainPolicies says what the policies are that have a name of their own.
func explainPolicies(names []string) string {
	known := policyList{}.parts()
	var parts []string
	for _, term := range slices.Concat(known[0].terms, known[1].terms) {
		if i := slices.Index(names, term.Name); i >= 0 && term.Name != recordedPolicy {
			meaning, _, _ := strings.Cut(term.About, ": ")
			parts = append(parts, term.Name+" is "+meaning)
			names = slices.Delete(slices.Clone(names), i, i+1)
		}
	}
	if len(parts) == 0 {
		return `"tracekit replay --list" explains the policies.`
	}
	return "Of the policies, " + strings.Join(parts, "; ") + "."
}

// addArrivals replays the baseline with each kind of arrivals. It shuffles the jobs too,
// so that Poisson arrivals stand for a workload without any correlation.
func (r *reporter) addArrivals(ctx context.Context, compared *replayResult) error {
	const budget, fewest = 2_000_000, 5 // jobs to replay with each kind, and repeats
	s := r.section("arrivals", "What bursts cost")
	e := *compared.experiment
	if e.workload.Len() < burst.MinJobs {
		s.Say(fmt.Sprintf("Other arrivals are not tried, as that takes %d jobs.", burst.MinJobs))
		return nil
	}
	base := slices.Index(e.names, compared.baseline)
	e.names = e.names[base : base+1]
	e.policies = e.policies[base : base+1]
	e.notes = nil
	request := arrivalsRequest{kinds: arrivals.Kinds(), repeats: r.repeats, shuffleJobs: true}
	if r.repeats == byLogSize {
		request.repeats = min(max(budget/e.workload.Len(), fewest), defaultArrivalRepeats)
	}
	replays := &replayResult{experiment: &e, weights: compared.weights}
	result, err := r.compareArrivals(ctx, replays, request, false)
	if errors.Is(err, errNoGapLaw) {
		s.Say(sentence(r.cause(err)))
		request.kinds = slices.DeleteFunc(
			request.kinds,
			func(kind arrivals.Kind) bool { return kind == arrivals.Fitted },
		)
		result, err = r.compareArrivals(ctx, replays, request, false)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		s.Say(sentence("Other arrivals are not tried: " + r.cause(err)))
		return nil
	}
	flags := []string{
		"--arrivals",
		strings.Join(texts(request.kinds), ","),
		"--shuffle-jobs",
		"--repeats",
		strconv.Itoa(request.repeats),
	}
	s.Docs = append(s.Docs, result.doc())
	s.Command = r.replayCommand("replay", e.names, flags...)
	r.find(s, result.headline())
	r.draw(
		s,
		"arrivals",
		"The mean wait with each kind of arrivals. Bars span the single repeats.",
		r.replayCommand(
			"replay",
			e.names,
			append(flags, "--plot", "arrivals.pdf")...),
		func() (plots.Figure, error) { return result.figure(), nil },
	)
	return nil
}

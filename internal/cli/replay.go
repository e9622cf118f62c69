package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/breakdown"
	"tracekit/internal/lines"
	"tracekit/replay"
)

func replayCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "tell what waits would have been under other queue disciplines",
		ArgsUsage: "LOG",
		Description: `tracekit replay log.swf --policy all
tracekit replay log.swf --policy easy,jd --by width
tracekit replay log.swf --policy fcfs,easy --plot waits.pdf
tracekit replay log.swf --arrivals all --repeats 20
tracekit replay log.swf --procs 1400 --schedule bigger.csv
tracekit replay log.swf --policy mfifo,wtr --max-wait 4h
tracekit replay log.swf --stream queue=1:mfifo:max-wait=10m --stream 'procs<=4:jd' --preempt`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "list", Usage: "explain each policy in a line, and stop"},
			choiceFlag{&cli.StringFlag{Name: "by", Usage: "FIELD: break the measures down by " + strings.Join(breakdown.Fields, ", ")}, breakdown.Fields},
			&cli.StringFlag{Name: "baseline", Usage: "POLICY: compare with this one; by default easy, else the first"},
			lossFlag(),
			&cli.StringFlag{Name: "schedule", Usage: "FILE: write what became of each job; the extension gives the format"},
			&cli.BoolFlag{Name: "check", Usage: "verify each schedule: capacity, windows, promises and work"},
		}, arrivalFlags(), replayPlotFlags(), replayFlags(), logFlags(), outputFlags()),
		Action: c.replay,
	}
}

func (c *console) replay(ctx *cli.Context) error {
	f := &flagReader{Context: ctx}
	out := readOutput(f)
	if f.Bool("list") {
		if err := f.err(); err != nil {
			return err
		}
		return out.print(c.stdout, policyList{})
	}
	path, request := f.files(false)[0], readReplayRequest(f)
	result := &replayResult{by: f.choice("by"), weights: readLoss(f), baseline: readBaseline(f, &request.policyRequest)}
	file, figure, gaps := readScheduleFile(f, path), readReplayFigure(f), readArrivals(f, request.names)
	if err := f.err(); err != nil {
		return err
	}
	if err := figure.check([]string{path}); err != nil {
		return err
	}
	var err error
	if result.experiment, err = c.loadExperiment(ctx.Context, path, request); err != nil {
		return err
	}
	if gaps.sideBySide() {
		return c.replayArrivals(f, result, gaps, figure.figureRequest, out)
	}
	if len(gaps.kinds) > 0 {
		if err := c.redrawOnce(ctx.Context, result.experiment, gaps); err != nil {
			return err
		}
	}
	if err := file.accepts(result.names); err != nil {
		return err
	}
	schedules, err := c.compare(ctx.Context, result, f.Bool("check"), file.wanted() || figure.wanted())
	if err != nil {
		return err
	}
	if err := c.writeSchedules(ctx.Context, file, result.names, schedules); err != nil {
		return err
	}
	if err := c.writeReplayFigure(ctx.Context, figure, result.experiment, schedules); err != nil {
		return err
	}
	c.noticeNotes(out, result.notes)
	return out.print(c.stdout, result)
}

// noticeNotes gives notes as notices, in the formats for programs. The others print them.
func (c *console) noticeNotes(out output, notes []string) {
	if out.format == "json" || out.format == "csv" {
		for _, note := range notes {
			c.notice(note)
		}
	}
}

func lossFlag() cli.Flag {
	return &cli.StringFlag{Name: "loss", Value: "1,1,1", Usage: "A,B,C: the weights of waiting, idleness and denial in the loss"}
}

func readLoss(f *flagReader) replay.Weights {
	return parsed(f, "loss", func(text string) (replay.Weights, error) {
		var weights []float64
		for part := range strings.SplitSeq(text, ",") {
			if v, err := lines.ParseNumber(strings.TrimSpace(part)); err == nil && v >= 0 && v <= 1e100 {
				weights = append(weights, v)
			}
		}
		if len(weights) != 3 || strings.Count(text, ",") != 2 || slices.Max(weights) == 0 {
			return replay.Weights{}, errors.New("write three weights from 0 up, not all 0, such as 1,1,10")
		}
		return replay.Weights{Wait: weights[0], Idle: weights[1], Denied: weights[2]}, nil
	})
}

// readBaseline returns the baseline that was asked for, which it adds to the policies.
func readBaseline(f *flagReader, r *policyRequest) string {
	name := parsed(f, "baseline", parsePolicyName)
	if name == recordedPolicy || name == allPolicies {
		f.check("baseline", name, errors.New("the baseline must be one simulated policy, such as easy"))
	}
	if name != "" {
		r.names = append(r.names, name)
	}
	return name
}

// replayResult is a comparison of policies.
type replayResult struct {
	*experiment
	by       string
	weights  replay.Weights
	baseline string

	groups, streams breakdown.Groups
	runs            []policyRun // for each policy
}

// policyRun holds the measures of one policy.
type policyRun struct {
	name string
	tally
	groups, streams []tally
}

// tally is the measures of some jobs, with the reasons for their denials.
type tally struct {
	replay.Measures
	denials [replay.TooLate + 1]int
}

// compare runs the experiment of r, and measures it. With keep, it returns the schedules.
func (c *console) compare(ctx context.Context, r *replayResult, check, keep bool) ([]*replay.Schedule, error) {
	if r.by != "" {
		r.groups = breakdown.By(r.workload, r.by)
	}
	if streams := r.request.settings.Streams; len(streams) > 0 {
		var names []string
		for _, s := range streams {
			names = append(names, s.Name)
		}
		r.streams = breakdown.ByStream(r.workload, &r.shared, names)
		for i, members := range r.streams.Members {
			if len(members) == 0 {
				c.noticeAbout(r.path, fmt.Sprintf("the stream %q matches no job that an earlier stream has not taken", names[i]))
			}
		}
	}
	r.chooseBaseline()
	r.runs = make([]policyRun, len(r.names))
	schedules := make([]*replay.Schedule, len(r.names))
	return schedules, c.runExperiment(ctx, r.experiment, func(i int, s *replay.Schedule) error {
		if check && r.names[i] != recordedPolicy {
			if err := checkSchedule(r.names[i], s); err != nil {
				return err
			}
		}
		if r.runs[i] = r.measure(r.names[i], s); keep {
			schedules[i] = s
		}
		return nil
	})
}

func (r *replayResult) chooseBaseline() {
	if simulated := slices.IndexFunc(r.names, func(name string) bool { return name != recordedPolicy }); r.baseline == "" && simulated >= 0 {
		r.baseline = r.names[simulated]
		for _, usual := range []string{"mfifo", "easy"} {
			if slices.Contains(r.names, usual) && (usual == "easy" || slices.Contains(r.request.names, allPolicies)) {
				r.baseline = usual
			}
		}
	}
}

func checkSchedule(policy string, s *replay.Schedule) error {
	if err := s.Check(); err != nil {
		return fmt.Errorf("the schedule of %s is wrong, which is a fault in tracekit: %w", policy, err)
	}
	return nil
}

func (r *replayResult) measure(name string, s *replay.Schedule) policyRun {
	trim := r.request.trim
	first, end := trim.Range(len(s.Results))
	run := policyRun{name: name, tally: tally{Measures: s.Measure(trim)}}
	for _, result := range s.Results[first:end] {
		run.denials[result.Denial]++
	}
	measureGroups := func(g breakdown.Groups) (tallies []tally) {
		if len(g.Members) == 0 {
			return nil
		}
		for k, m := range s.MeasureGroups(trim, g.Members) {
			t := tally{Measures: m}
			for _, i := range g.Members[k] {
				if i >= first && i < end {
					t.denials[s.Results[i].Denial]++
				}
			}
			tallies = append(tallies, t)
		}
		return tallies
	}
	run.groups, run.streams = measureGroups(r.groups), measureGroups(r.streams)
	return run
}

func (r *replayResult) loss(m replay.Measures) float64 {
	wait, idle, denied := m.Loss(r.weights)
	return wait + idle + denied
}

// ranked returns the simulated runs by their loss, lowest first, and then the recorded one.
func (r *replayResult) ranked() []policyRun {
	place := func(run policyRun) int {
		switch {
		case run.name == recordedPolicy:
			return 2
		case run.Jobs == 0:
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(r.runs), func(a, b policyRun) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(r.loss(a.Measures), r.loss(b.Measures)))
	})
}

package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/lines"
	"tracekit/internal/study/breakdown"
	"tracekit/replay"
)

func replayCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "tell what waits would have been under other queue disciplines",
		ArgsUsage: "LOG",
		Description: `tracekit replay log.swf --policy all
tracekit replay log.swf --policy easy,jd --by size
tracekit replay log.swf --policy fcfs,easy --plot waits.pdf
tracekit replay log.swf --arrivals all --repeats 20
tracekit replay log.swf --procs 1400 --baseline-procs 1152 --by user
tracekit replay log.swf --policy sjf+easy --schedule jobs.csv
tracekit replay log.swf --policy mfifo,wtr --max-wait 4h
tracekit replay log.swf --stream queue=1:mfifo:max-wait=10m --stream 'procs<=4:jd' --preempt`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "list", Usage: "explain each policy in a line, and stop"},
			choiceFlag{
				StringFlag: &cli.StringFlag{
					Name:  "by",
					Usage: "FIELD: break the measures down by " + strings.Join(breakdown.Fields, ", "),
				},
				choices: breakdown.Fields,
			},
			&cli.StringFlag{Name: "baseline", Usage: "POLICY: compare with this one; by default easy, else the first"},
			&cli.StringFlag{Name: "baseline-procs", Usage: "N: compare with the baseline on a machine of this size"},
			lossFlag(),
			&cli.StringFlag{
				Name:  "schedule",
				Usage: "FILE: write what became of each job; the extension gives the format",
			},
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
	path := f.files(false)[0]
	request := readReplayRequest(f)
	request.baseline = parsed(f, "baseline", parseBaseline)
	result := &replayResult{
		by:        f.choice("by"),
		weights:   readLoss(f),
		baseProcs: parsed(f, "baseline-procs", parseCount),
	}
	figure := readReplayFigure(f)
	gaps := readArrivals(f, request.names)
	file := readScheduleFile(f, path, request.sharesFile, request.streamsFile, figure.data)
	if result.baseProcs > 0 && request.baseline == "" && slices.Equal(request.names, []string{recordedPolicy}) {
		f.refuse(errors.New("--baseline-procs needs a policy to simulate, such as easy"))
	}
	f.exclude("baseline-procs", "vary one thing at a time", "arrivals")
	if err := f.err(); err != nil {
		return err
	}
	if err := figure.check([]string{path, request.sharesFile, request.streamsFile}); err != nil {
		return err
	}
	if err := file.check(); err != nil {
		return err
	}
	var err error
	result.experiment, err = c.loadExperiment(ctx.Context, path, request)
	if err != nil {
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
	return &cli.StringFlag{
		Name:  "loss",
		Value: "1,1,1",
		Usage: "A,B,C: the weights of waiting, idleness and denial in the loss",
	}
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

func parseBaseline(text string) (string, error) {
	name, err := parsePolicyName(text)
	if name == recordedPolicy || name == allPolicies {
		err = errors.New("the baseline must be one simulated policy, such as easy")
	}
	return name, err
}

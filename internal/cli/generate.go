package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/units"
	"tracekit/job"
	"tracekit/synth"
	"tracekit/trace"
)

func generateCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "generate",
		Usage:     "write a synthetic log, like a real one or a preset",
		ArgsUsage: "-o FILE",
		Description: `tracekit generate --preset blue-mountain -o mountain.swf
tracekit generate --like log.swf --beta 0.4 --jobs 1e6 -o burstier.parquet
tracekit generate --like log.swf --model exponential --load 0.9 -o poisson.swf.gz
tracekit generate --levels 4 -o - | tracekit replay -`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "FILE: the log to write, or - for standard output"},
			outputFormatFlag(),
			seedFlag(""),
		}, workloadFlags(false), logFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			request, seed := readWorkloadRequest(f), readSeed(f)
			switch {
			case !f.IsSet("output") || f.NArg() > 0:
				f.refuse(errors.New("name the file to write with -o, and a log to imitate with --like"))
			case max(len(request.betas), len(request.loads), len(request.procs)) > 1:
				f.refuse(errors.New(`one log has one β, load and size; "tracekit sweep" takes lists`))
			case request.like == "":
				excludeLogFlags(f)
			}
			target := c.readLogTarget(f, f.String("output"), request.like, trace.WriteOptions{})
			if err := f.err(); err != nil {
				return err
			}
			return c.generate(ctx.Context, request, seed, target)
		},
	}
}

func (c *console) generate(ctx context.Context, request workloadRequest, seed uint64, target logTarget) error {
	o, err := c.loadOrigin(ctx, request)
	if err != nil {
		return err
	}
	r, err := o.recipe(cmp.Or(o.betas...), cmp.Or(o.loads...), cmp.Or(o.procs...))
	if err != nil {
		return err
	}
	if r.Seed = seed; r.load >= 1 {
		c.notice(overloadWarning(r.load))
	}
	target.options.Header, target.options.Like = o.header(r), o.log
	bar := c.progress("writing "+shortName(target.path), int64(r.Jobs))
	defer bar.finish()
	notes, err := c.streamLog(ctx, target, func(w *trace.Writer) error {
		return synth.Generate(ctx, r.Spec, func(j *job.Job) error {
			bar.add(1)
			return w.Write(j)
		})
	})
	if bar.finish(); err != nil {
		return err
	}
	c.notice(fmt.Sprintf("jobs like those of %s; %s", o.Name, r.describe()))
	c.reportWritten(target, notes, units.Plural(r.Jobs, "job"))
	return nil
}

func (r recipe) describe() string {
	text := fmt.Sprintf("gaps from the %s, with a mean of %s s", r.Gaps, units.Short(r.meanGap))
	if !math.IsNaN(r.load) {
		text += fmt.Sprintf("; offered load %s of %s", units.Percent(r.load), units.Plural(r.procs, "processor"))
	}
	return text
}

// header says how a log was made, and which parts are our assumptions.
func (o *origin) header(r recipe) job.Header {
	h := job.Header{{Key: "Computer", Value: "synthetic, like " + o.Name}, {Key: "MaxJobs", Value: strconv.Itoa(r.Jobs)}}
	if r.procs != job.Unknown {
		h = append(h, job.Fact{Key: "MaxProcs", Value: strconv.Itoa(r.procs)})
	}
	note := func(text string) { h = append(h, job.Fact{Key: "Note", Value: text}) }
	note(fmt.Sprintf("No job here is real. Made by tracekit %s generate, with seed %d.", version, r.Seed))
	note("Independent " + r.describe())
	if o.like != "" {
		note("Jobs are drawn whole, with replacement, from " + strings.TrimSpace(o.Name+" "+o.selection.String()))
	}
	for _, text := range o.Published {
		note("Published by Kleban and Clearwater (SC 2003): " + text)
	}
	for _, text := range o.Assumed {
		note("Our assumption: " + text)
	}
	for _, fact := range o.log.Header {
		if strings.EqualFold(fact.Key, "Queue") || strings.EqualFold(fact.Key, "Partition") {
			h = append(h, fact)
		}
	}
	return h
}

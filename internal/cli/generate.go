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

	"tracekit/internal/render/units"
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
			&cli.StringFlag{
				Name:    "output",
				Aliases: []string{"o"},
				Usage:   "FILE: the log to write, or - for standard output",
			},
			outputFormatFlag(),
			seedFlag(""),
		}, workloadFlags(false), logFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			request := readWorkloadRequest(f)
			seed := readSeed(f)
			switch {
			case f.NArg() > 0:
				f.refuse(
					errors.New(
						"generate takes no bare file name; name the file to write with -o, and a log to imitate with --like",
					),
				)
			case !f.IsSet("output"):
				f.refuse(errors.New("name the file to write, as in -o log.swf"))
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
	r.Seed = seed
	if r.load >= 1 {
		c.notice(overloadWarning(r.load))
	}
	target.options.Header = o.header(r)
	target.options.Like = o.log
	bar := c.progress("writing "+shortName(target.path), int64(r.Jobs))
	defer bar.finish()
	var last job.Time
	var tooWide int
	notes, err := c.streamLog(ctx, target, func(w *trace.Writer) error {
		return synth.Generate(ctx, r.Spec, func(j *job.Job) error {
			bar.add(1)
			last = j.Submit
			if r.procs != job.Unknown && int(cmp.Or(max(j.RequestedProcs, 0), j.Procs)) > r.procs {
				tooWide++
			}
			return w.Write(j)
		})
	})
	bar.finish()
	if err != nil {
		return err
	}
	c.notice("gaps from the " + spokenLaw(r.Gaps))
	c.notice(fmt.Sprintf("jobs like those of %s, %s", o.Name, r.rate()))
	// With a heavy tail, much of the mean lies in gaps too rare to be drawn.
	if drawn := last.Seconds() / float64(r.Jobs-1); r.Jobs > 1 && math.Abs(drawn/r.meanGap-1) > 0.2 {
		c.notice(
			fmt.Sprintf(
				"the gaps that were drawn have a mean of %s s, so this log's load differs too",
				units.Short(drawn),
			),
		)
	}
	if tooWide > 0 {
		c.notice(fmt.Sprintf("jobs wider than the machine, which a replay skips: %s", units.Count(tooWide)))
	}
	c.reportWritten(target, notes, units.Plural(r.Jobs, "job"))
	return nil
}

// spokenLaw names a law and its parameters as a table of fits does.
func spokenLaw(g synth.Gaps) string {
	var params []string
	for _, name := range strings.Fields("x0 beta mu sigma mean alpha xmin shape scale weight mu1 sigma1 mu2 sigma2") {
		if value, ok := g.Params[name]; ok {
			text := symbols[name][0] + " = " + units.Short(value)
			if slices.Contains([]string{"x0", "mean", "xmin", "scale"}, name) {
				text += " s"
			}
			params = append(params, text)
		}
	}
	return spoken(g.Model) + " with " + strings.Join(params, ", ")
}

// rate gives the mean gap and the load.
func (r recipe) rate() string {
	text := fmt.Sprintf("at a mean gap of %s s", units.Short(r.meanGap))
	if !math.IsNaN(r.load) {
		text += fmt.Sprintf("; offered load %s of %s", units.Percent(r.load), units.Plural(r.procs, "processor"))
	}
	return text
}

// header says how a log was made, and which parts are our assumptions.
func (o *origin) header(r recipe) job.Header {
	h := job.Header{
		{Key: "Computer", Value: "synthetic, like " + o.Name},
		{Key: "MaxJobs", Value: strconv.Itoa(r.Jobs)},
	}
	if r.procs != job.Unknown {
		h = append(h, job.Fact{Key: "MaxProcs", Value: strconv.Itoa(r.procs)})
	}
	note := func(text string) { h = append(h, job.Fact{Key: "Note", Value: text}) }
	note(fmt.Sprintf("No job here is real. Made by tracekit %s generate, with seed %d.", version, r.Seed))
	note(fmt.Sprintf("Independent gaps from the %s, %s", r.Gaps, r.rate()))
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

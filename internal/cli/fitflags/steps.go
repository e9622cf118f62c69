package fitflags

import (
	"context"
	"io"

	"tracekit/internal/cli/command"
	"tracekit/internal/logs/values"
	"tracekit/internal/study/fitting"
	"tracekit/internal/view/fitview"
	"tracekit/job"
	"tracekit/logstat"
	"tracekit/plots"
)

// File is what one file gives to fit.
type File struct {
	Path     string
	Sample   logstat.Sample
	Problems job.Problems
	Jobs     *job.Table // only if they are to be grouped, since they take much memory
}

// Load reads a log or plain numbers, and reports what is left out of the sample.
func (o Options) Load(ctx context.Context, c *command.Console, path string) (File, error) {
	if o.Request.Plain() {
		return o.loadValues(ctx, c, path)
	}
	log, err := c.LoadLog(ctx, path, o.Input)
	if err != nil {
		return File{}, err
	}
	sample, err := o.Request.SampleOf(log.Table)
	if err != nil {
		return File{}, command.About(path, fitview.SampleError(err, o.Request))
	}
	if sample.Lacking > 0 {
		c.NoticeAbout(path, fitview.LackingNotice(sample.Lacking, o.Request.Of))
	}

	file := File{Path: path, Sample: sample, Problems: log.Problems}
	if o.Request.By != "" {
		file.Jobs = log.Table
	}
	return file, nil
}

func (o Options) loadValues(ctx context.Context, c *command.Console, path string) (File, error) {
	var problems job.Problems
	numbers, err := command.LoadFile(ctx, c, path, func(r io.Reader) (numbers []float64, err error) {
		numbers, problems, err = values.Read(r, o.Input.Options.SkipBad)
		return numbers, err
	})
	c.NoticeProblems(path, problems, nil)
	if err != nil {
		return File{}, err
	}
	return File{Path: path, Sample: o.Request.SampleOfValues(numbers), Problems: problems}, nil
}

// Fit fits the sample of a file, and gives the fit's warnings as notices.
func (o Options) Fit(ctx context.Context, c *command.Console, file File) (fitting.Fit, error) {
	fitted, err := o.Request.Fit(ctx, file.Sample, c.Progress(file.Path))
	if err != nil {
		return fitting.Fit{}, command.About(file.Path, fitview.FitError(err, o.Request, file.Sample.Resolution))
	}
	for _, w := range fitted.Warnings {
		c.NoticeAbout(file.Path, fitview.Warning(w, o.Request))
	}
	return fitted, nil
}

// WriteDistribution draws d, with the scales and the range that were asked for. These are
// set first, because its bins and curves depend on them.
func WriteDistribution(ctx context.Context, c *command.Console, d plots.Distribution, target command.Figure) error {
	if err := target.X.Shape(&d.X); err != nil {
		return err
	}
	d.LogY = target.Y.Log(fitview.LogY(d.Kind, d.X.Log))

	return c.BuildFigure(ctx, d.Figure, target)
}

package workloadflags

import (
	"context"
	"errors"

	"tracekit/internal/cli/command"
	"tracekit/internal/study/workload"
	"tracekit/internal/view"
	"tracekit/internal/view/workloadview"
)

// LoadOrigin returns the preset, or reads and fits the log.
func (w Workload) LoadOrigin(ctx context.Context, c *command.Console) (*workload.Origin, error) {
	if w.Like == "" {
		return workload.FromPreset(w.Preset, w.Request), nil
	}
	log, err := c.LoadLog(ctx, w.Like, w.Input)
	if err != nil {
		return nil, err
	}
	origin, err := workload.FromLog(ctx, view.ShortName(w.Like), log.Table, w.Request)
	if err != nil {
		return nil, command.About(w.Like, err)
	}
	for _, warning := range origin.Warnings {
		c.NoticeAbout(w.Like, workloadview.Warning(warning))
	}
	return origin, nil
}

// Likeness returns the clauses that compare a recipe with the log that it imitates. A preset has none.
func Likeness(
	ctx context.Context, c *command.Console, origin *workload.Origin, r workload.Recipe, seed uint64,
) ([]string, error) {
	if !origin.IsLog() {
		return nil, nil
	}
	bar := c.StartBar("comparing with "+origin.Preset.Name, 0)
	defer bar.Finish()
	likeness, err := origin.Likeness(ctx, r, seed)
	if err != nil {
		return nil, err
	}
	return workloadview.Likeness(likeness), nil
}

// Notice gives each warning as a notice.
func Notice(c *command.Console, warnings []workload.Warning) {
	for _, warning := range warnings {
		c.Notice(workloadview.Warning(warning))
	}
}

// About is command.About for the errors of package workload. Only a fault of the log
// names the file, and a fault of the request is wrong usage.
func About(path string, err error) error {
	if missing, ok := errors.AsType[*workload.MissingParamError](err); ok {
		return command.UsageError{Err: errors.New(workloadview.MissingParam(missing))}
	}
	if _, ok := errors.AsType[workload.RequestError](err); ok {
		return command.UsageError{Err: err}
	}
	if _, ok := errors.AsType[workload.LogError](err); ok {
		return command.About(path, err)
	}
	return err
}

package explaincmd

import (
	"context"
	"errors"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/study/explain"
	"tracekit/internal/view/explainview"
)

func jobFlag() cli.Flag {
	return &cli.StringFlag{Name: "job", Usage: "ID: tell why this one job waited"}
}

// readJob returns "" without the flag.
func readJob(f *command.Flags) string {
	f.Exclude("job", "one job's wait is a table of its own", "by", "plot", "output")
	return command.Parsed(f, "job", func(id string) (string, error) {
		if id == "" {
			return "", errors.New("give the job's ID as the log writes it, such as 4711 or 4711_3")
		}
		return id, nil
	})
}

func printJob(ctx context.Context, c *command.Console, request explain.Request, o options) error {
	result, err := explain.RunJob(ctx, request, o.job)
	if err != nil {
		return command.About(o.path, err)
	}
	answer := explainview.JobAnswer{Path: o.path, JobResult: result}
	c.NoticeNotes(o.output, answer.Warnings())
	return c.Print(o.output, answer)
}

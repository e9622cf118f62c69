// Package plotcmd is tracekit plot, with a subcommand for each kind of figure.
package plotcmd

import (
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
)

// New returns the command.
func New(c *command.Console) *cli.Command {
	return &cli.Command{
		Name:  "plot",
		Usage: "draw a figure that is ready for a paper",
		Description: `tracekit plot ccdf log.swf -o gaps.pdf
tracekit plot cdf a.swf b.swf --of run -o runs.svg --size double-column
tracekit plot weekly log.swf --no-flurries -o week.pdf
tracekit plot waits log.swf --policy fcfs,easy -o waits.pgf
tracekit plot gantt log.swf --xrange 30d..32d -o gantt.png`,
		Subcommands: slices.Concat(distributionCommands(c), burstCommands(c), replayCommands(c)),
	}
}

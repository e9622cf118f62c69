package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/plotcmd"
)

func plotCommand(c *console) *cli.Command {
	shared := &command.Console{Stdin: c.stdin, Stdout: c.stdout, Stderr: c.stderr}
	return &cli.Command{
		Name:  "plot",
		Usage: "draw a figure that is ready for a paper",
		Description: `tracekit plot ccdf log.swf -o gaps.pdf
tracekit plot cdf a.swf b.swf --of run -o runs.svg --size double-column
tracekit plot weekly log.swf --no-flurries -o week.pdf
tracekit plot waits log.swf --policy fcfs,easy -o waits.pgf
tracekit plot gantt log.swf --xrange 30d..32d -o gantt.png`,
		Subcommands: slices.Concat(
			plotcmd.DistributionCommands(shared),
			plotcmd.BurstCommands(shared),
			plotcmd.ReplayCommands(shared),
		),
	}
}

// figureFileFlags are the flags of every kind of plot.
func figureFileFlags() []cli.Flag {
	return append(figureFlags(), &cli.StringFlag{Category: figureCategory, Name: "output", Aliases: []string{"o"},
		Usage: "FILE: the figure, as .pdf, .svg, .eps, .png or .pgf"})
}

func readFigureFile(f *flagReader) figureRequest {
	if !f.IsSet("output") {
		f.refuse(errors.New("name the figure's file, as in -o figure.pdf"))
	}
	return readFigureRequest(f, "output")
}

package netcapcmd

import (
	"context"
	"errors"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/files/lines"
	"tracekit/internal/probe/service"
	"tracekit/internal/view"
	"tracekit/internal/view/netcapview"
	"tracekit/netcap/evaluator"
)

func newQuery(c *command.Console) *cli.Command {
	const category = "Nodes"
	flags := []cli.Flag{
		&cli.StringFlag{
			Name:  "server",
			Value: service.DefaultAddress,
			Usage: "HOST: where netcap serve listens; a port or a URL too",
		},
		&cli.StringFlag{Category: category, Name: "count", Usage: "N: list at most N nodes"},
		&cli.BoolFlag{Category: category, Name: "all", Usage: "unavailable and unknown nodes too"},
		&cli.StringFlag{Category: category, Name: "min-cpus", Usage: "N: with at least N CPUs"},
		&cli.StringFlag{Category: category, Name: "min-free-cpus", Usage: "N: with at least N free CPUs"},
		&cli.StringFlag{Category: category, Name: "min-mhz", Usage: "X: with at least this clock speed"},
		&cli.StringFlag{Category: category, Name: "min-memory-gb", Usage: "X: with at least this much memory"},
		&cli.StringFlag{Category: category, Name: "min-disk-gb", Usage: "X: with at least this much disk space"},
		&cli.StringFlag{Category: category, Name: "system", Usage: "NAME: with this operating system"},
		&cli.StringFlag{Category: category, Name: "class", Usage: "NAME: of this hardware class"},
	}
	return &cli.Command{
		Name:  "query",
		Usage: "ask a running netcap serve for available nodes",
		UsageText: `The nodes that are most surely available come first. A filter leaves out nodes that have not
registered its fact. A hostfile is for Open MPI's mpirun, and a machinefile for MPICH's and Intel's.`,
		Description: `tracekit netcap query
tracekit netcap query --server monitor:7470 --min-cpus 16 --count 4 --format hostfile > hosts
tracekit netcap query --min-free-cpus 8
tracekit netcap query --all --json`,
		Flags:  append(flags, queryOutputFlags()...),
		Action: command.Action(c, readQueryOptions, runQuery),
	}
}

// queryOutputFlags are the usual output flags, with the two formats for mpirun.
func queryOutputFlags() []cli.Flag {
	formats := append(view.Formats(), string(evaluator.Hostfile), string(evaluator.Machinefile))
	flags := command.OutputFlags()
	for i, flag := range flags {
		if format, ok := flag.(command.ChoiceFlag); ok && format.Name == "format" {
			format.Usage = "FORMAT: " + strings.Join(formats, ", ")
			flags[i] = command.Choice(formats, format.StringFlag)
		}
	}
	return flags
}

type queryOptions struct {
	query  service.Query
	count  int
	output command.Output
}

func (o queryOptions) forMPI() bool {
	format := evaluator.HostFormat(o.output.Format)
	return format == evaluator.Hostfile || format == evaluator.Machinefile
}

func readQueryOptions(f *command.Flags) queryOptions {
	refuseArguments(f, "the server goes after --server")
	o := queryOptions{
		query: service.Query{
			Server: command.Parsed(f, "server", service.ParseServer),
			All:    f.Bool("all"),
			Filter: readFilter(f),
		},
		count:  command.Parsed(f, "count", command.ParseCount),
		output: f.Output(),
	}
	if o.forMPI() && o.query.All {
		f.Refuse(errors.New("--all cannot go with a host file, which is for available nodes"))
	}
	return o
}

// readFilter turns the flags that choose nodes into parameters, such as --min-cpus into min_cpus.
func readFilter(f *command.Flags) url.Values {
	filter := url.Values{}
	set := func(flag, value string) {
		if value != "" {
			filter.Set(strings.ReplaceAll(flag, "-", "_"), value)
		}
	}
	set("count", command.Parsed(f, "count", wholeNumberText(1)))
	set("min-cpus", command.Parsed(f, "min-cpus", wholeNumberText(0)))
	set("min-free-cpus", command.Parsed(f, "min-free-cpus", wholeNumberText(0)))
	for _, flag := range []string{"min-mhz", "min-memory-gb", "min-disk-gb"} {
		set(flag, command.Parsed(f, flag, amountText))
	}
	set("system", f.String("system"))
	set("class", f.String("class"))
	return filter
}

// wholeNumberText returns a parser that gives the digits of a whole number from low up.
func wholeNumberText(low int) func(string) (string, error) {
	return func(text string) (string, error) {
		n, err := command.WholeNumber(low, math.MaxInt32)(text)
		return strconv.Itoa(n), err
	}
}

// amountText checks a number from 0 up, and returns it as it was typed.
func amountText(text string) (string, error) {
	v, err := lines.ParseNumber(text)
	if err != nil || v < 0 {
		return "", errors.New("it must be a number from 0 up")
	}
	return text, nil
}

func runQuery(ctx context.Context, c *command.Console, o queryOptions) error {
	answer, err := o.query.Ask(ctx)
	if err != nil {
		return err
	}

	result := netcapview.Answer{Answer: answer, All: o.query.All, Wanted: o.count}
	for _, notice := range result.Notices() {
		c.Notice(notice)
	}
	if o.forMPI() {
		return evaluator.WriteHosts(c.Stdout, answer.Nodes, evaluator.HostFormat(o.output.Format))
	}
	return c.Print(o.output, result)
}

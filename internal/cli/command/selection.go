package command

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/logs/jobtable"
	"tracekit/internal/render/shell"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/selection"
	"tracekit/job"
)

// SelectionFlags are those of LogFlags that pick jobs.
func SelectionFlags() []cli.Flag {
	const category = "Job selection"
	list := func(name, usage string) cli.Flag {
		return &cli.StringSliceFlag{Category: category, Name: name, Usage: usage}
	}
	single := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Category: category, Name: name, Usage: usage}
	}
	return []cli.Flag{
		list("user", "A,B: only the jobs of these users"),
		list("group", "A,B: only the jobs of these groups"),
		list("queue", "A,B: only these queues, by number or name"),
		list("partition", "A,B: only these partitions, by number or name"),
		list("account", "A,B: only the jobs of these accounts"),
		list("qos", "A,B: only the jobs with these QOS names"),
		list("status", "A,B: only jobs completed, failed, cancelled or unknown"),
		single("min-procs", "N: only jobs of at least N processors"),
		single("max-procs", "N: only jobs of at most N processors"),
		single("gpus", "N: only jobs of at least N GPUs; 0 for none, 2-4 for a range"),
		single("largest", "15%: only this share of the jobs, the largest by procs × run"),
		single("from", "WHEN: only jobs submitted from this date, or this long after the first"),
		single("to", "WHEN: only jobs submitted before this date or duration"),
		&cli.BoolFlag{Category: category, Name: "no-flurries", Usage: "leave out the flurries that info lists"},
	}
}

func (f *Flags) selection() selection.Request {
	gpus := Parsed(f, "gpus", parseGPUs)
	r := selection.Request{
		Since:      Parsed(f, "from", selection.ParseMoment),
		Until:      Parsed(f, "to", selection.ParseMoment),
		NoFlurries: f.Bool("no-flurries"),
		Text:       f.selectionText(),
		Selection: job.Selection{
			Users:      f.List("user"),
			Groups:     f.List("group"),
			Queues:     f.List("queue"),
			Partitions: f.List("partition"),
			Accounts:   f.List("account"),
			QOS:        f.List("qos"),
			MinGPUs:    gpus.least,
			MaxGPUs:    gpus.most,
			NoGPUs:     gpus.none,
			Statuses:   ParsedList(f, "status", parseStatus),
			MinProcs:   Parsed(f, "min-procs", ParseCount),
			MaxProcs:   Parsed(f, "max-procs", ParseCount),
			Largest:    Parsed(f, "largest", Above0(units.ParseShare)),
		},
	}
	size := cmp.Or(f.String("procs"), f.String("baseline-procs"))
	r.Machine, _ = ParseCount(size) // a command that has these flags checks them
	if r.MaxProcs > 0 && r.MinProcs > r.MaxProcs {
		f.Refuse(errors.New("--min-procs is above --max-procs"))
	}
	return r
}

// selectionText returns the selection flags that were given, with their values.
func (f *Flags) selectionText() string {
	var typed []string
	for _, flag := range SelectionFlags() {
		name := flag.Names()[0]
		switch {
		case TakesValue(flag) && f.IsSet(name):
			value := cmp.Or(strings.Join(f.StringSlice(name), ","), f.String(name))
			typed = append(typed, Dashed(name), value)
		case !TakesValue(flag) && f.Bool(name):
			typed = append(typed, Dashed(name))
		}
	}
	return shell.Command(typed...)
}

// gpuRange is the value of --gpus. A bound of 0 is none.
type gpuRange struct {
	least, most int
	none        bool
}

// parseGPUs reads N for at least N, 0 for none, or a range such as 2-4.
func parseGPUs(text string) (gpuRange, error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	least, leastErr := strconv.ParseUint(from, 10, 31)
	most, mostErr := strconv.ParseUint(to, 10, 31)
	switch {
	case leastErr != nil || mostErr != nil || most < least:
		return gpuRange{}, errors.New("write the least count such as 1, or 0 for none, or a range such as 2-4")
	case most == 0:
		return gpuRange{none: true}, nil
	case !isRange:
		return gpuRange{least: int(least)}, nil
	}
	return gpuRange{least: int(least), most: int(most)}, nil
}

func parseStatus(text string) (job.Status, error) {
	if status, ok := job.ParseStatus(text); ok {
		return status, nil
	}
	if same, known := jobtable.StatusOf(text); known {
		return 0, fmt.Errorf("such jobs count as %s, and cannot be separated from the others that do", same)
	}
	return 0, errors.New(words.Suggest(text, []string{"completed", "failed", "cancelled", "unknown"}))
}

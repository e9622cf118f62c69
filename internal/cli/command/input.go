package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/units"
	"tracekit/internal/study/selection"
	"tracekit/trace"
)

// LogFlags are the flags of every command that reads a log.
func LogFlags() []cli.Flag {
	const category = "Input"
	return slices.Concat([]cli.Flag{
		Choice(trace.Formats(), &cli.StringFlag{
			Category: category,
			Name:     "input-format",
			Usage:    "FORMAT: swf, sacct, pbs, lsf, csv, …; by default from the content",
		}),
		&cli.StringFlag{
			Category: category,
			Name:     "timezone",
			Usage:    "ZONE: the zone of times that have none, such as Europe/Berlin",
		},
		&cli.StringSliceFlag{
			Category: category,
			Name:     "column",
			Usage:    "FIELD=NAME: the column that holds a field, as in run=used:min",
		},
		Choice([]string{"dmy", "mdy", "ymd"}, &cli.StringFlag{
			Category: category,
			Name:     "date-order",
			Usage:    "ORDER: dmy, mdy or ymd, for dates such as 03/04/24",
		}),
		&cli.StringFlag{
			Category: category,
			Name:     "sacct-format",
			Usage:    "LIST: sacct's --format list, if its output has no header line",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "eligible",
			Usage:    "a held job arrives when it could first run (Slurm, PBS)",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "skip-bad",
			Usage:    "skip and count malformed lines, instead of stopping",
		},
	}, SelectionFlags())
}

// Input says how to read logs.
type Input struct {
	Options   trace.Options
	Selection selection.Request
}

// Input reads LogFlags.
func (f *Flags) Input() Input {
	options := trace.Options{
		Format:    f.Choice("input-format"),
		SkipBad:   f.Bool("skip-bad"),
		Zone:      Parsed(f, "timezone", units.ParseZone),
		DateOrder: f.Choice("date-order"),
		Columns:   f.columns(),
		Eligible:  f.Bool("eligible"),
	}
	options.SacctFormat = f.String("sacct-format")
	return Input{Options: options, Selection: f.selection()}
}

// columns reads --column, which may be repeated or hold a list. A comma that no FIELD=
// follows is part of a column's name.
func (f *Flags) columns() map[string]string {
	columns := map[string]string{}
	for _, value := range f.StringSlice("column") {
		field := ""
		for entry := range strings.SplitSeq(value, ",") {
			key, name, hasField := strings.Cut(entry, "=")
			switch {
			case hasField:
				var err error
				field, err = OneOf(trace.Fields())(strings.ReplaceAll(key, "-", "_"))
				if _, twice := columns[field]; twice && err == nil {
					err = errors.New(field + " is given two columns")
				}
				f.Check("column", value, err)
				columns[field] = strings.TrimSpace(name)
			case field != "":
				columns[field] += "," + entry
			default:
				f.Check("column", value, errors.New("write the field and the column's name, as in submit=queued_at"))
			}
		}
	}
	return columns
}

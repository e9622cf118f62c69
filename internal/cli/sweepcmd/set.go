package sweepcmd

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/cli/replayflags"
	"tracekit/internal/cli/siteflags"
	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep/grid"
)

func siteFlags() []cli.Flag {
	set := &cli.StringSliceFlag{
		Category: siteflags.Category,
		Name:     "set",
		Usage:    "KEY=A,B: try these values in the site; write [A,B] for one value with a comma",
	}
	return []cli.Flag{siteflags.SiteFlag(), set}
}

// readSite reads siteFlags. At a site, the sizes of --procs are the last of the changes.
func (o *options) readSite(f *command.Flags) {
	o.site = command.Parsed(f, "site", siteflags.ParseName)
	siteflags.NeedSite(f, "set")
	replayflags.RefuseAtSite(f)
	if o.site == "" {
		return
	}
	o.log = siteflags.LogPath(o.log)
	if o.site == sites.Auto && o.log == "" {
		f.Refuse(errors.New("--site auto is for a log that is replayed as it is; name one, without --like"))
	}

	for _, text := range f.StringSlice("set") {
		axis, err := parseSetAxis(text)
		f.Check("set", text, err)
		o.addValues(axis.Key, axis.Values...)
	}
	for _, procs := range o.workload.Procs {
		o.addValues("procs", strconv.Itoa(procs))
	}
	o.workload.Procs = nil
}

// addValues adds to the values of a key, and drops repeats, as for any list.
func (o *options) addValues(key string, values ...string) {
	i := slices.IndexFunc(o.set, func(axis grid.SetAxis) bool { return axis.Key == key })
	if i < 0 {
		i = len(o.set)
		o.set = append(o.set, grid.SetAxis{Key: key})
	}
	for _, value := range values {
		if !slices.Contains(o.set[i].Values, value) {
			o.set[i].Values = append(o.set[i].Values, value)
		}
	}
}

var errUnclearCommas = errors.New("this may be one value or several; put brackets around each value, " +
	"as in KEY=[a=1,b=2] or KEY=[a=1],[b=2]")

// parseSetAxis reads KEY=A,B. Brackets around a value keep its commas.
func parseSetAxis(text string) (grid.SetAxis, error) {
	change, err := sites.ParseChange(text)
	if err != nil {
		return grid.SetAxis{}, err
	}
	parts, err := splitOutsideBrackets(change.Value)
	if err != nil {
		return grid.SetAxis{}, err
	}

	axis := grid.SetAxis{Key: change.Key}
	for _, part := range parts {
		value := strings.TrimSpace(part)
		switch {
		case strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]"):
			value = value[1 : len(value)-1]
		case value == "":
			return axis, errors.New("a value is missing; write [] for an empty one")
		case len(parts) > 1 && strings.Contains(value, "="): // as in Slurm's own lists
			return axis, errUnclearCommas
		}
		axis.Values = append(axis.Values, value)
	}
	return axis, nil
}

func splitOutsideBrackets(text string) ([]string, error) {
	var parts []string
	var start, depth int
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch {
		case text[i] == '[':
			depth++
		case text[i] == ']':
			depth--
		case text[i] == ',' && depth == 0:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	if depth != 0 {
		return nil, errors.New("its brackets do not match")
	}
	return append(parts, text[start:]), nil
}

package jobtable

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
)

// Dialect says what is known of a table beyond the names of its columns.
type Dialect struct {
	Sacct     bool // it is sacct's own output
	Fixed     bool // a value that was too long for its column ends in +
	Delimiter rune // between cells, if the table is text
}

// Layout is the meaning of a table's columns.
type Layout struct {
	Dialect
	Header []string

	columns [fields]column
	kinds   []string // the header, folded
	used    []int
	slurm   bool // the columns are sacct's, if perhaps saved by something else
	ours    bool // so names are exactly as they should be read
}

// SacctCommand is how to get a log out of Slurm.
const SacctCommand = "SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 sacct -a -X -D -P -S 2024-01-01 -E now " +
	"-o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,TimelimitRaw,ReqCPUS,AllocCPUS,NodeList,State"

func (l *Layout) has(f field) bool { return l.columns[f].index >= 0 }

func (l *Layout) find(folded ...string) int {
	return slices.IndexFunc(l.Header, func(name string) bool { return slices.Contains(folded, Fold(name)) })
}

// Format returns the name of the kind of table, or otherwise if it is of no special kind.
func (l *Layout) Format(otherwise string) string {
	switch {
	case l.slurm:
		return "sacct"
	case l.find("submissiontime") >= 0 && l.find("requestednumberofresources") >= 0:
		return "batsim"
	}
	return otherwise
}

// IsTotal reports whether a row that starts with this cell sums up the others.
func (l *Layout) IsTotal(first string) bool {
	if len(first) < 3 || len(first) > 16 || first[0] <= '9' {
		return false
	}
	for f := fUser; f <= fPartition; f++ {
		if l.columns[f].index == 0 && Fold(first) != "total" {
			return false // a job may well be called "sum"
		}
	}
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum", "average", "mean"}, Fold(first))
}

// usedColumns returns the indexes of the columns that are read.
func (l *Layout) usedColumns() []int {
	var used []int
	for _, c := range l.columns {
		if c.index >= 0 {
			used = append(used, c.index)
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}

// isSlurm reports whether these names are those of sacct's columns.
func isSlurm(header []string, d Dialect) bool {
	l := Layout{Header: header}
	id := l.find("jobid", "jobidraw") >= 0
	own := l.find(
		"elapsed", "elapsedraw", "ncpus", "alloccpus", "reqcpus", "alloctres", "timelimitraw", "nnodes",
		"exitcode",
	) >= 0
	spelled := slices.ContainsFunc(
		header,
		func(name string) bool { return strings.EqualFold(name, "JobID") || strings.EqualFold(name, "JobIDRaw") },
	)
	switch submit := l.find("submit") >= 0; {
	case d.Sacct:
		return true
	case d.Delimiter == '|':
		return (spelled || own) && (submit || l.find("state", "alloccpus") >= 0) ||
			slices.Contains(header, "Submit") && slices.Contains(header, "Start")
	case submit:
		return id && own || spelled && l.find("state") >= 0
	}
	return id && l.find("alloccpus") >= 0 && l.find("exitcode") >= 0 // its default columns
}

func newLayout(header []string, d Dialect, chosen map[string]string) (*Layout, error) {
	if len(header) > MaxColumns {
		return nil, fmt.Errorf("the table has over %d columns; check that this is the right file", MaxColumns)
	}
	l := &Layout{Dialect: d, Header: header, slurm: isSlurm(header, d)}
	l.Sacct = l.Sacct || l.slurm && d.Delimiter == '|'
	l.ours = len(header) >= int(fMaxWait) && slices.Equal(header[:fMaxWait], Fields()[:fMaxWait])
	var ranks [fields]int
	for f := range l.columns {
		l.columns[f].index = -1
	}
	for i, name := range header {
		l.kinds = append(l.kinds, Fold(name))
		found, c := recognize(name)
		c.index = i
		for _, a := range found {
			if l.slurm && Fold(name) == "account" {
				a.rank = -1 // it is what Slurm shares the machine by
			}
			// sacct's CPUTime is what was allocated, not what was used.
			applies := l.slurm && a.field != fCPUTime || !l.slurm && a.field < fRawID
			if applies && (!l.has(a.field) || a.rank < ranks[a.field]) {
				l.columns[a.field], ranks[a.field] = c, a.rank
			}
		}
	}
	if c := &l.columns[fRequestedTime]; l.Sacct && c.index >= 0 && l.kinds[c.index] == "timelimit" {
		c.unit = 60
	} else if c.index >= 0 && Fold(header[c.index]) == "walltime" && !l.has(fRun) && !l.has(fEnd) {
		c.index = -1 // with no other run time, it may be that
	}
	err := l.applyChoices(chosen)
	l.used = l.usedColumns()
	return l, err
}

func (l *Layout) applyChoices(chosen map[string]string) error {
	var taken [fields]bool
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		f := slices.Index(Fields(), name)
		if f < 0 {
			return fmt.Errorf("a job has no field %q; the fields are %s", name, strings.Join(Fields(), ", "))
		}
		c, ok := choose(l.Header, chosen[name])
		column, unit, hasUnit := strings.Cut(chosen[name], ":")
		switch {
		case chosen[name] == "":
			c.index = -1
		case !ok && hasUnit && l.find(Fold(column)) >= 0:
			return fmt.Errorf(
				"%s is no unit for %s; the units are ns, us, ms, s, min, h and d",
				lines.Quote(unit),
				name,
			)
		case !ok:
			return fmt.Errorf(
				"there is no column %s for %s; the columns are %s",
				lines.Quote(chosen[name]),
				name,
				list(l.Header),
			)
		case hasUnit && !strings.Contains(l.Header[c.index], ":") && !field(f).isInstant() && !field(f).isDuration():
			return fmt.Errorf("%s is no time, so it takes no unit", name)
		}
		for other := range fRawID {
			// What was allocated may well stand for the request too.
			if !taken[other] && l.columns[other].index == c.index &&
				(field(f) != fRequestedProcs || other != fProcs || !l.slurm) {
				l.columns[other].index = -1
			}
		}
		l.columns[f], taken[f] = c, true
	}
	// A stated wait or run goes before the instants, unless only those were chosen.
	if taken[fStart] && l.has(fStart) && !taken[fWait] {
		l.columns[fWait].index = -1
	}
	if taken[fEnd] && l.has(fEnd) && !taken[fRun] && (l.has(fStart) || l.has(fWait)) {
		l.columns[fRun].index = -1
	}
	return nil
}

// list names the first few of a table's columns.
func list(columns []string) string {
	const most = 24
	var quoted []string
	for _, name := range columns[:min(len(columns), most)] {
		quoted = append(quoted, lines.Quote(name))
	}
	if len(columns) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// lacking returns an error if a column that is needed is missing, and else notes on
// those that would have been useful.
func (l *Layout) lacking(eligible bool) (notes []string, err error) {
	for _, f := range []field{fSubmit, fEligible} {
		switch {
		case l.has(f) || f == fEligible && !eligible:
		case l.slurm:
			return nil, fmt.Errorf(
				"this sacct output has no %s column; export the log with: %s",
				map[field]string{fSubmit: "Submit", fEligible: "Eligible"}[f],
				SacctCommand,
			)
		default:
			return nil, fmt.Errorf(
				"no column holds the %s time; name it with --column %[1]s=NAME. The columns are %s",
				f,
				list(l.Header),
			)
		}
	}
	var unused []string
	for i, name := range l.Header {
		switch {
		case slices.Contains(l.used, i) || l.kinds[i] == "":
		case !l.slurm && slices.ContainsFunc(l.used, func(k int) bool { return l.Header[k] == name }):
			notes = append(notes, "of the columns named "+lines.Quote(name)+", only the first is read")
		default:
			unused = append(unused, name)
		}
	}
	var missing []string
	check := func(f field, sacct string, found bool) {
		if !found && l.slurm {
			missing = append(missing, sacct)
		} else if !found && f != fWait {
			missing = append(missing, f.String())
		}
	}
	check(fWait, "Start", l.has(fStart) || l.has(fWait) || l.has(fEnd) && l.has(fRun))
	check(fRun, "ElapsedRaw", l.has(fRun) || l.has(fEnd) && (l.has(fStart) || l.has(fWait)))
	check(fProcs, "AllocCPUS", l.has(fProcs) || l.has(fRequestedProcs) || l.has(fAllocTRES) || l.has(fReqTRES))
	switch {
	case missing != nil && l.slurm:
		notes = append(
			notes,
			fmt.Sprintf(
				"this sacct output lacks %s; a full log comes from: %s",
				strings.Join(missing, " and "),
				SacctCommand,
			),
		)
	case missing != nil && unused != nil:
		notes = append(
			notes,
			fmt.Sprintf("no column was taken for %s; if it is among %s, name it with --column %s=NAME",
				strings.Join(missing, " or "), list(unused), missing[0]),
		)
	}
	return notes, nil
}

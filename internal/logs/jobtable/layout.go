package jobtable

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/columnar"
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
	Header []string // the columns of the file

	names      []string         // Header, and then the columns of the file's folders
	folder     []columnar.Value // the cells of those
	columns    [fieldCount]column
	folded     []string // the header, folded
	used       []int    // the indexes of the columns that are read
	slurm      bool     // the columns are sacct's, if perhaps saved by something else
	hasDetails bool     // a column holds one of [job.Details]
	origin     origin
	gpuTRES    map[string]string // in Slurm's database, the numbers of the resources that are GPUs, with their types
	ownFormat  bool              // the columns are those that we write, so names need no cleaning
}

// SacctCommand is how to get a log out of Slurm.
const SacctCommand = "SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 sacct -a -X -D -P -S 2024-01-01 -E now " +
	"-s BF,CA,CD,DL,F,NF,OOM,PD,PR,R,RQ,RS,RV,S,TO " +
	"-o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,TimelimitRaw,ReqCPUS,AllocCPUS," +
	"ReqNodes,NNodes,ReqTRES,AllocTRES,NodeList,Priority,Reservation,ConsumedEnergyRaw,State"

func (l *Layout) has(f field) bool { return l.columns[f].index >= 0 }

// columnName returns the name of a field's column, or of the field if the table lacks it.
func (l *Layout) columnName(f field) string {
	if !l.has(f) {
		return f.String()
	}
	return l.names[l.columns[f].index]
}

// hasNamed reports whether a column has one of these names, after [Fold].
func (l *Layout) hasNamed(folded ...string) bool {
	return slices.ContainsFunc(l.names, func(name string) bool { return slices.Contains(folded, Fold(name)) })
}

// Format returns the name of the kind of table, or otherwise if it is of no special kind.
func (l *Layout) Format(otherwise string) string {
	switch {
	case l.slurm:
		return "sacct"
	case l.origin == batsim:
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

// IsSlurm reports whether these names are those of sacct's columns. Bars between the cells are
// evidence too, so a table with another delimiter needs more of sacct's names.
func IsSlurm(header []string, d Dialect) bool {
	l := Layout{names: header}
	submit := l.hasNamed("submit")
	id := l.hasNamed("jobid", "jobidraw")
	idAsSacct := slices.ContainsFunc(header, func(name string) bool { // unlike job_id
		return strings.EqualFold(name, "JobID") || strings.EqualFold(name, "JobIDRaw")
	})
	typical := l.hasNamed("elapsed", "elapsedraw", "ncpus", "alloccpus", "reqcpus", "alloctres", "timelimitraw",
		"nnodes", "exitcode")

	switch {
	case d.Sacct:
		return true
	case d.Delimiter == '|':
		return (idAsSacct || typical) && (submit || l.hasNamed("state", "alloccpus")) ||
			slices.Contains(header, "Submit") && slices.Contains(header, "Start")
	case submit:
		return id && typical || idAsSacct && l.hasNamed("state")
	}
	return id && l.hasNamed("alloccpus") && l.hasNamed("exitcode") // its default columns
}

func (r *Reader) newLayout(header []string, d Dialect) (*Layout, error) {
	if len(header) > MaxColumns {
		return nil, fmt.Errorf("the table has over %d columns; check that this is the right file", MaxColumns)
	}
	l := &Layout{Dialect: d, Header: header}
	l.names, l.folder = r.withFolder(header)
	l.origin = l.findOrigin()
	l.slurm = l.origin != slurmDatabase && IsSlurm(l.names, d)
	l.Sacct = l.Sacct || l.slurm && d.Delimiter == '|'
	l.ownFormat = len(header) >= int(fMaxWait) && slices.Equal(header[:fMaxWait], Fields()[:fMaxWait])
	for _, name := range l.names {
		l.folded = append(l.folded, Fold(name))
	}

	l.matchNames()
	l.adjustToOrigin()
	err := l.applyChoices(r.log.Columns)
	l.used = l.usedColumns()
	l.hasDetails = slices.ContainsFunc(l.columns[fNodes:fStart], func(c column) bool { return c.index >= 0 })
	return l, err
}

// matchNames gives each field the column whose name ranks best for it.
func (l *Layout) matchNames() {
	for f := range l.columns {
		l.columns[f].index = -1
	}

	var ranks [fieldCount]int
	for i, name := range l.names {
		found, c := recognize(name)
		c.index = i
		for _, a := range found {
			if l.isFromSlurm() && l.folded[i] == "account" && a.field == fGroup {
				a.rank = -1 // it is what Slurm shares the machine by
			}
			applies := l.mayHold(a.field) && (i < len(l.Header) || l.folderMayHold(a.field))
			if applies && (!l.has(a.field) || a.rank < ranks[a.field]) {
				l.columns[a.field] = c
				ranks[a.field] = a.rank
			}
		}
	}

	if !l.has(fRequestedTime) {
		return
	}
	limit := &l.columns[fRequestedTime]
	name := l.folded[limit.index]
	switch {
	case name == "timelimit" && l.Sacct:
		limit.unit = 60
	case name == "walltime" && !l.has(fRun) && !l.has(fEnd):
		limit.index = -1 // as the table has no other run time, this may be it
	}
}

// mayHold reports whether a column of this table holds the field that its name suggests.
func (l *Layout) mayHold(f field) bool {
	if l.isFromSlurm() {
		return f != fCPUTime // sacct's CPUTime is what was allocated, not what was used
	}
	return f < fRawID
}

// applyChoices gives fields the columns that the user chose. A chosen column no longer holds the
// field that its name suggests.
func (l *Layout) applyChoices(chosen map[string]string) error {
	var taken [fieldCount]bool
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		f := slices.Index(Fields(), name)
		if f < 0 {
			return fmt.Errorf("a job has no field %q; the fields are %s", name, strings.Join(Fields(), ", "))
		}
		c, err := l.chosenColumn(field(f), chosen[name])
		if err != nil {
			return err
		}

		for other := range fAllocTRES {
			// Slurm's allocated processors may stand for the requested ones too.
			shared := l.slurm && field(f) == fRequestedProcs && other == fProcs
			shared = shared || other.isDetail() != field(f).isDetail() // as nodes may be the size too
			if l.columns[other].index == c.index && !taken[other] && !shared {
				l.columns[other].index = -1
			}
		}
		l.columns[f] = c
		taken[f] = true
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

// chosenColumn returns the column that a choice names for f: NAME, NAME:UNIT, or "" for none.
func (l *Layout) chosenColumn(f field, choice string) (column, error) {
	c, ok := choose(l.names, choice)
	name, unit, hasUnit := strings.Cut(choice, ":")
	switch {
	case choice == "":
		c.index = -1
	case !ok && f == fGPUs && l.origin == slurmDatabase && isDigits(unit) && l.hasNamed(Fold(name)):
		l.gpuTRES = map[string]string{unit: ""}
		c.index = -1
	case !ok && hasUnit && l.hasNamed(Fold(name)):
		return c, fmt.Errorf("%s is not a unit for %s; the units are ns, us, ms, s, min, h and d", lines.Quote(unit), f)
	case !ok:
		return c, fmt.Errorf("there is no column %s for %s; the columns are %s", lines.Quote(choice), f, list(l.names))
	case hasUnit && !strings.Contains(l.names[c.index], ":") && !f.isTime():
		return c, fmt.Errorf("%s is not a time, so it takes no unit", f)
	}
	return c, nil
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

// checkColumns returns an error if a column that is needed is missing, and else notes on
// those that would have been useful.
func (l *Layout) checkColumns(needEligible bool) (notes []string, err error) {
	if !l.has(fSubmit) {
		return nil, l.missingColumn(fSubmit, "Submit")
	}
	if needEligible && !l.has(fEligible) {
		return nil, l.missingColumn(fEligible, "Eligible")
	}

	var unused []string
	for i, name := range l.Header {
		switch {
		case slices.Contains(l.used, i) || l.folded[i] == "":
		case !l.slurm && slices.ContainsFunc(l.used, func(k int) bool { return l.names[k] == name }):
			notes = append(notes, "of the columns named "+lines.Quote(name)+", only the first is read")
		default:
			unused = append(unused, name)
		}
	}

	missing := l.missingUseful()
	switch {
	case missing != nil && l.slurm:
		const note = "this sacct output lacks %s; a full log comes from: %s"
		notes = append(notes, fmt.Sprintf(note, strings.Join(missing, " and "), SacctCommand))
	case missing != nil && unused != nil:
		const note = "no column was taken for %s; if it is among %s, name it with --column %s=NAME"
		notes = append(notes, fmt.Sprintf(note, strings.Join(missing, " or "), list(unused), missing[0]))
	}
	return notes, nil
}

func (l *Layout) missingColumn(f field, sacctName string) error {
	if l.slurm {
		return fmt.Errorf("this sacct output has no %s column; export the log with: %s", sacctName, SacctCommand)
	}
	return fmt.Errorf("no column holds the %s time; name it with --column %[1]s=NAME. The columns are %s",
		f, list(l.names))
}

// missingUseful names what a replay needs and no column gives. For Slurm the names are sacct's.
func (l *Layout) missingUseful() []string {
	var missing []string
	add := func(f field, sacctName string) {
		if l.slurm {
			missing = append(missing, sacctName)
		} else {
			missing = append(missing, f.String())
		}
	}
	if !l.gives(fWait) && l.slurm { // other tables often hold a workload, with no schedule
		add(fWait, "Start")
	}
	if !l.gives(fRun) {
		add(fRun, "ElapsedRaw")
	}
	if !l.gives(fProcs) {
		add(fProcs, "AllocCPUS")
	}
	return missing
}

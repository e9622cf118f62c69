package jobtable

import (
	"slices"
	"strings"
)

// Plausible reports whether column i of a Slurm table could hold this text. It
// helps to find the columns of a row whose names contain the delimiter.
func (l *Layout) Plausible(i int, text string) bool {
	text = strings.TrimSpace(text)
	digit := text != "" && isDigits(text[:1])
	switch l.folded[i] {
	case "jobid", "jobidraw":
		return digit && !strings.ContainsAny(text, ": \n") || digit && strings.Contains(text, "[")
	case "submit", "start", "end", "eligible":
		// Up to ten characters make a Unix time or a date; more must have a time of day.
		long := len(text) > 10
		isTime := len(text) >= 8 && strings.ContainsAny(text, "0123456789") && long == strings.Contains(text, ":")
		return isTime || text != "" && isMissing(text)
	case "elapsed", "timelimit", "totalcpu", "cputime":
		return digit && strings.Contains(text, ":") || isMissing(text) || isNoLimit(text)
	case "elapsedraw", "timelimitraw", "ncpus", "alloccpus", "reqcpus", "nnodes":
		isCount := isDigits(strings.TrimRight(text, "KM")) || digit && strings.HasSuffix(text, "K")
		return isCount || isMissing(text) || isNoLimit(text)
	case "usercpu", "systemcpu", "avecpu", "mincpu", "suspended", "reserved", "resvcpu", "planned", "plannedcpu",
		"exitcode", "derivedexitcode":
		return digit && (strings.Contains(text, ":") || !l.Sacct || l.Fixed) || isMissing(text)
	case "allocnodes", "reqnodes", "ntasks", "associd", "dbindex", "uid", "gid", "priority", "qosraw", "wckeyid",
		"reservationid", "restarts", "cputimeraw", "resvcpuraw", "plannedcpuraw", "consumedenergy",
		"consumedenergyraw", "reqmem", "maxrss", "maxvmsize", "averss", "avevmsize":
		return digit && strings.Trim(text, "0123456789.-+eKMGTPBcn?") == "" || isMissing(text)
	case "alloctres", "reqtres":
		return strings.Contains(text, "=") && !strings.Contains(text, "\n") || isMissing(text) || l.Fixed
	case "user", "group", "partition", "qos", "cluster", "nodelist":
		return !strings.ContainsAny(text, "=\n")
	case "state":
		_, ok := parseState(text)
		return ok
	}
	return !strings.Contains(text, "\n") || l.IsFreeText(i)
}

// IsFreeText reports whether column i of a Slurm table is a user's text. It may then hold
// the delimiter or a line break, which sacct does not escape.
func (l *Layout) IsFreeText(i int) bool {
	switch l.folded[i] {
	case "jobname", "comment", "admincomment", "systemcomment", "constraints", "workdir", "submitline", "extra",
		"stdin", "stdout", "stderr":
		return true
	}
	return false
}

// Decides reports whether a job changes with the text in column i of a Slurm table. Of its
// constraints, only whether there are any is read.
func (l *Layout) Decides(i int) bool {
	return slices.Contains(l.used, i) && l.folded[i] != "constraints"
}

// IsList reports whether column i of a Slurm table may be a list whose commas pass
// for the delimiter.
func (l *Layout) IsList(i int) bool {
	return l.Delimiter == ',' &&
		slices.Contains([]string{"jobid", "alloctres", "reqtres", "nodelist", "partition", "flags"}, l.folded[i])
}

// Slurm reports whether the columns are those of sacct.
func (l *Layout) Slurm() bool { return l.slurm }

// IsCutOff reports whether the text of the last column is only the start of a value, as
// far as can be told.
func (l *Layout) IsCutOff(last string) bool {
	i := len(l.Header) - 1
	return l.slurm && (!l.Plausible(i, last) || last == "" && l.folded[i] == "state")
}

// MayJoin reports whether text, which holds the delimiter, can be one value of the
// column i.
func (l *Layout) MayJoin(i int, text string) bool {
	switch l.folded[i] {
	case "jobid":
		return strings.HasSuffix(text, "]") && strings.Count(text, "[") == 1
	case "alloctres", "reqtres":
		return strings.Count(text, "=") == strings.Count(text, ",")+1
	case "nodelist", "partition", "flags":
		return !strings.ContainsAny(text, ":=\n")
	case "constraints": // such as zen3|zen4
		return !slices.Contains(strings.Split(text, string(l.Delimiter)), "") && !strings.ContainsAny(text, " \n")
	case "workdir":
		return strings.HasPrefix(text, "/")
	}
	return true
}

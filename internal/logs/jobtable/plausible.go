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
	switch l.kinds[i] {
	case "jobid", "jobidraw":
		return digit && !strings.ContainsAny(text, ": \n") || digit && strings.Contains(text, "[")
	case "submit", "start", "end", "eligible":
		return len(text) >= 8 && strings.ContainsAny(text, "0123456789") &&
			(len(text) > 10 == strings.Contains(text, ":")) ||
			text != "" && isNothing(text)
	case "elapsed", "timelimit", "totalcpu", "cputime":
		return digit && strings.Contains(text, ":") || isNothing(text) || isNoLimit(text)
	case "elapsedraw", "timelimitraw", "ncpus", "alloccpus", "reqcpus", "nnodes":
		return isDigits(strings.TrimRight(text, "KM")) || digit && strings.HasSuffix(text, "K") || isNothing(text) ||
			isNoLimit(text)
	case "state":
		_, ok := parseState(text)
		return ok
	}
	return !strings.Contains(text, "\n") || l.Free(i)
}

// Free reports whether column i of a Slurm table is a user's text. It may then hold
// the delimiter or a line break, which sacct does not escape.
func (l *Layout) Free(i int) bool {
	switch l.kinds[i] {
	case "jobname",
		"comment",
		"admincomment",
		"systemcomment",
		"constraints",
		"workdir",
		"submitline",
		"extra",
		"stdin",
		"stdout",
		"stderr":
		return true
	}
	return false
}

// List reports whether column i of a Slurm table may be a list whose commas pass
// for the delimiter.
func (l *Layout) List(i int) bool {
	return l.Delimiter == ',' &&
		slices.Contains([]string{"jobid", "alloctres", "reqtres", "nodelist", "partition", "flags"}, l.kinds[i])
}

// Slurm reports whether the columns are those of sacct.
func (l *Layout) Slurm() bool { return l.slurm }

// Cut reports whether the text of the last column is only the start of a value, as
// far as can be told.
func (l *Layout) Cut(last string) bool {
	i := len(l.Header) - 1
	return l.slurm && (!l.Plausible(i, last) || last == "" && l.kinds[i] == "state")
}

// MayJoin reports whether text, which holds the delimiter, can be one value of the
// column i.
func (l *Layout) MayJoin(i int, text string) bool {
	switch l.kinds[i] {
	case "jobid":
		return strings.HasSuffix(text, "]") && strings.Count(text, "[") == 1
	case "alloctres", "reqtres":
		return strings.Count(text, "=") == strings.Count(text, ",")+1
	case "nodelist", "partition", "flags":
		return !strings.ContainsAny(text, ":=\n")
	}
	return true
}

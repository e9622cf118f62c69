package jobtable

import (
	"errors"
	"math"
	"slices"
	"strings"

	"tracekit/job"
)

// origin is a program or a public data set in whose tables a common name has a meaning of its own.
type origin uint8

const (
	anyOrigin     origin = iota
	batsim               // allocated_processors lists IDs
	slurmDatabase        // a dump of Slurm's job table, such as MIT Supercloud's
	helios               // Helios and Acme, whose queue is the wait
)

func (l *Layout) findOrigin() origin {
	oldBatsim := l.hasNamed("requestednumberofprocessors") && l.hasNamed("startingtime", "success")
	switch {
	case l.Sacct && !l.hasNamed("timesubmit"):
		return anyOrigin
	case l.hasNamed("submissiontime") && (l.hasNamed("requestednumberofresources") || oldBatsim):
		return batsim
	case l.hasNamed("timesubmit") && l.hasNamed("idjob", "jobdbinx", "iduser", "tresalloc", "tresreq", "cpusreq"):
		return slurmDatabase
	case l.hasNamed("gpunum") && l.hasNamed("duration"):
		return helios
	}
	return anyOrigin
}

// isFromSlurm reports whether the columns are those of sacct or of Slurm's database.
func (l *Layout) isFromSlurm() bool { return l.slurm || l.origin == slurmDatabase }

// adjustToOrigin gives the columns the meanings that they have in tables of this origin.
func (l *Layout) adjustToOrigin() {
	switch l.origin {
	case batsim:
		l.useIfLacking(fProcs, "allocatedresources")
		l.useIfLacking(fStatus, "success")
	case slurmDatabase:
		if l.has(fRequestedTime) && l.folded[l.columns[fRequestedTime].index] == "timelimit" {
			l.columns[fRequestedTime].unit = 60
		}
		if l.hasNamed("jobtype") && l.hasNamed("gresused") { // Supercloud publishes what its numbers stand for
			l.gpuTRES = map[string]string{"1001": "tesla", "1002": "volta"}
		}
	case helios:
		if l.has(fQueue) && l.folded[l.columns[fQueue].index] == "queue" && !l.has(fWait) {
			l.columns[fWait] = l.columns[fQueue]
			l.columns[fQueue].index = -1
		}
		if l.has(fStart) && l.has(fEnd) { // the duration of Acme's Kalos includes the wait
			l.columns[fRun].index = -1
		}
		l.useIfLacking(fPartition, "vc") // virtual cluster
	}
}

// useIfLacking reads a field that has no column from the one with this name, after [Fold].
func (l *Layout) useIfLacking(f field, folded string) {
	if !l.has(f) {
		l.columns[f] = column{index: slices.Index(l.folded, folded)}
	}
}

var errProcessorIDs = errors.New("is not a list of processor IDs such as 0-3 7")

// procs reads the allocated processors. Batsim lists their IDs, as in "0-3 7".
func (p *row) procs() int32 {
	if p.origin != batsim || !p.has(fProcs) || !strings.HasPrefix(p.folded[p.columns[fProcs].index], "allocated") {
		return p.count(fProcs)
	}

	var count int64
	isSeparator := func(r rune) bool { return r == ' ' || r == ',' }
	for span := range strings.FieldsFuncSeq(p.present(fProcs), isSeparator) {
		first, last, isRange := strings.Cut(strings.TrimSuffix(span, ".0"), "-")
		if !isRange {
			last = first
		}
		count += int64(atoi(last) - atoi(first) + 1)
		if first == "" || atoi(first) < 0 || atoi(last) < atoi(first) || count > math.MaxInt32 {
			p.fail(fProcs, errProcessorIDs)
			return job.Unknown
		}
	}
	if count == 0 {
		return job.Unknown
	}
	return int32(count)
}

package jobtable

import (
	"slices"
	"strings"

	"tracekit/job"
)

// hints are parts of a column's name that suggest a field. The first that fits counts.
var hints = []struct {
	field field
	parts string
}{
	{field: fEligible, parts: "eligib"},
	{field: fStart, parts: "start begin dispatch"},
	{field: fEnd, parts: "finish ended endtime enddate completed"},
	{field: fWait, parts: "wait queuetime pendingtime"},
	{field: fRequestedTime, parts: "limit estim maxtime reqtime reqwall requestedwall"},
	{field: fRun, parts: "runtime elaps durat wall"},
	{field: fGPUs, parts: "gpu accelerator"},
	{field: fProcs, parts: "cpu core proc slot thread"},
	{field: fNodes, parts: "node"},
	{field: fEnergy, parts: "energy joule"},
	{field: fStatus, parts: "status state outcome result"},
	{field: fUser, parts: "user owner login"},
	{field: fAccount, parts: "account acct proj"},
	{field: fPartition, parts: "partition pool"},
	{field: fQOS, parts: "qos"},
	{field: fQueue, parts: "queue"},
}

// notCounts are parts of names such as gpu_time and node_list, which count nothing.
var notCounts = strings.Fields("time hour sec util eff mem list name type model power load freq pct percent inx")

// unusedColumns returns the named columns that are not read.
func (l *Layout) unusedColumns() []job.UnusedColumn {
	var unused []job.UnusedColumn
	for i, name := range l.Header {
		if _, used := slices.BinarySearch(l.used, i); !used && l.folded[i] != "" {
			unused = append(unused, job.UnusedColumn{Name: name, Field: l.likelyField(l.folded[i])})
		}
	}
	return unused
}

// likelyField returns the name of a lacking field that a column's folded name suggests, or "".
func (l *Layout) likelyField(folded string) string {
	if l.isFromSlurm() { // all of its names that hold a field are known
		return ""
	}
	contains := func(part string) bool { return strings.Contains(folded, part) }
	for _, hint := range hints {
		if !slices.ContainsFunc(strings.Fields(hint.parts), contains) {
			continue
		}
		isCount := hint.field == fGPUs || hint.field == fProcs || hint.field == fNodes
		if l.gives(hint.field) || isCount && slices.ContainsFunc(notCounts, contains) {
			return ""
		}
		return hint.field.String()
	}
	return ""
}

// gives reports whether a field has a column, or follows from those of others.
func (l *Layout) gives(f field) bool {
	switch f {
	case fWait, fStart:
		return l.has(fWait) || l.has(fStart) || l.has(fEnd) && l.has(fRun)
	case fRun, fEnd:
		return l.has(fRun) || l.has(fEnd) && (l.has(fStart) || l.has(fWait))
	case fProcs:
		return l.has(fProcs) || l.has(fRequestedProcs) || l.has(fAllocTRES) || l.has(fReqTRES)
	case fNodes:
		return l.has(fNodes) || l.has(fRequestedNodes) || l.has(fAllocTRES) || l.has(fReqTRES)
	case fGPUs:
		return l.has(fGPUs) || l.has(fAllocTRES) || l.has(fReqTRES)
	}
	return l.has(f)
}

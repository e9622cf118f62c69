// Package jobtable maps between jobs and the rows of a table with named columns,
// however it is stored. Slurm's sacct writes such tables too.
package jobtable

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// field is something that a column can say about a job.
type field int

// The fields. Those before fStart are the columns that we write, in their order.
const (
	fID field = iota
	fSubmit
	fWait
	fRun
	fProcs
	fCPUTime
	fMemory
	fRequestedProcs
	fRequestedTime
	fRequestedMemory
	fStatus
	fUser
	fGroup
	fExecutable
	fQueue
	fPartition
	fPreceding
	fThinkTime
	fMaxWait
	fMinDelay
	fStart
	fEnd
	fEligible
	fRawID // this and the rest are Slurm's alone
	fAllocTRES
	fReqTRES
	fNodeList
	fNodes
	fTotalCPU
	fReqMem
	fields
)

// names has, for each field, our name for it and then the others that it goes by,
// the surest first.
var names = [fields]string{
	fID: "id jobid jobnumber jobno jobnum idjob job jobidraw",
	fSubmit: "submit submittime submissiontime timesubmit submitted submittedat submittedtime submission subtime submitdatetime " +
		"submittimestamp arrival arrivaltime submitdate submissiondate submittedon ctime queuedtimestamp queuedat qdt createdat",
	fWait: "wait waittime waitingtime queuewait queuewaittime waiting waited",
	fRun: "run runtime elapsedraw elapsed elapsedtime executiontime exectime runningtime actualruntime usedwalltime walltimeused " +
		"duration jobduration ruwallclock",
	fProcs: "procs alloccpus ncpus allocatedprocs allocatedprocessors numberofallocatedprocessors numallocatedprocessors allocprocs " +
		"allocatedcpus cpusalloc numcoresalloc coresused usedprocs numprocs nprocs nproc processors numprocessors numberofprocessors " +
		"cpus numcpus ncpu cpucount cores numcores ncores cpucores slots",
	fCPUTime: "cpu_time averagecputimeused averagecputime avgcputime",
	fMemory:  "memory usedmemory",
	fRequestedProcs: "requested_procs reqcpus reqprocs reqnprocs requestedprocessors requestednumberofprocessors requestedcpus " +
		"requestedcores requestednumberofresources cpusreq numcoresreq coresrequested procsreq",
	fRequestedTime: "requested_time timelimitraw timelimitra timelimitr timelimit reqtime timereq requestedwalltime reqwalltime " +
		"walltimerequested walltimereq walltimelimit wallclocklimit requestedruntime runlimit estimate estimatedruntime walltime",
	fRequestedMemory: "requested_memory reqmemory",
	fStatus:          "status state finalstate jobstate jobstatus",
	fUser:            "user username userid owner uid usr iduser",
	fGroup:           "group groupname groupid account project gid",
	fExecutable:      "executable executableid executablenumber application app jobname name",
	fQueue:           "queue queuename queueid queuenumber qname qos",
	fPartition:       "partition partitionname partitionid partitionnumber",
	fPreceding:       "preceding precedingjob precedingjobnumber",
	fThinkTime:       "think_time thinktimefromprecedingjob",
	fMaxWait:         "max_wait",
	fMinDelay:        "min_delay",
	fStart:           "start starttime startingtime timestart started startedat startdatetime starttimestamp begintime startdate sdt",
	fEnd: "end endtime finishtime timeend ended endedat finished finishedat finish completiontime enddatetime endtimestamp " +
		"stoptime enddate edt",
	fEligible:  "eligible eligibletime timeeligible",
	fRawID:     "jobidraw",
	fAllocTRES: "alloctres",
	fReqTRES:   "reqtres",
	fNodeList:  "nodelist",
	fNodes:     "nnodes",
	fTotalCPU:  "totalcpu",
	fReqMem:    "reqmem",
}

func (f field) String() string {
	name, _, _ := strings.Cut(names[f], " ")
	return name
}

func (f field) isInstant() bool { return f == fSubmit || f == fStart || f == fEnd || f == fEligible }

func (f field) isDuration() bool {
	return f == fWait || f == fRun || f == fCPUTime || f == fRequestedTime || f >= fThinkTime && f <= fMinDelay ||
		f == fTotalCPU
}

func (f field) isName() bool { return f == fID || f >= fUser && f <= fPreceding }

// Fields returns the names of the fields for which a user may choose a column.
func Fields() []string {
	var list []string
	for f := range fRawID {
		list = append(list, f.String())
	}
	return list
}

type alias struct {
	field field
	rank  int
}

var aliases = sync.OnceValue(func() map[string][]alias {
	byName := map[string][]alias{}
	for f, list := range names {
		for rank, name := range strings.Fields(list) {
			byName[Fold(name)] = append(byName[Fold(name)], alias{field: field(f), rank: rank})
		}
	}
	return byName
})

// Fold reduces a column's name to its letters and digits, in lower case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// timeUnits are the words that may end the name of a column of times, in seconds.
var timeUnits = []struct {
	words   string
	seconds float64
}{
	{"ms milliseconds millis msec", 1e-3},
	{"us µs microseconds", 1e-6},
	{"ns nanoseconds", 1e-9},
	{
		"s sec secs seconds epoch unix ts utc hhmmss",
		1,
	},
	{"min m mins minutes", 60},
	{"h hr hrs hours", 3600},
	{"d days", 86400},
}

func timeUnit(word string) (seconds float64, ok bool) {
	for _, unit := range timeUnits {
		if slices.Contains(strings.Fields(unit.words), word) {
			return unit.seconds, true
		}
	}
	return 0, false
}

// column says where a field is found.
type column struct {
	index int     // −1 for nowhere
	unit  float64 // of a plain number, in seconds; 0 if nothing states it
	utc   bool    // whether the name says so
}

// recognize returns the fields that a column of this name may hold, and how.
func recognize(name string) ([]alias, column) {
	if len(name) > 64 {
		return nil, column{}
	}
	folded := Fold(name)
	if found := aliases()[folded]; found != nil {
		if strings.HasPrefix(folded, "timelimitr") {
			return found, column{unit: 60}
		}
		return found, column{}
	}
	for cut := len(folded) - 1; cut > 0; cut-- {
		found := aliases()[strings.TrimSuffix(folded[:cut], "in")]
		if found == nil || !found[0].field.isInstant() && !found[0].field.isDuration() {
			continue
		}
		// A letter or two must stand apart: "runs" and "ends" are not in seconds.
		word := folded[cut:]
		bare := strings.TrimRight(name, " )]")
		before, _ := strings.CutSuffix(strings.ToLower(bare), word)
		apart := len(word) > 2 || strings.TrimRightFunc(before, unicode.IsLetter) == before || word == "ms"
		if seconds, ok := timeUnit(word); ok && apart {
			return found, column{unit: seconds, utc: word == "utc"}
		}
	}
	return nil, column{}
}

// Score counts the cells of a row that name a known column, or one that the user
// chose. It also reports whether one holds submit times.
func Score(row []string, chosen map[string]string) (known int, submit bool) {
	for _, name := range row[:min(len(row), MaxColumns)] {
		found, _ := recognize(name)
		for f, choice := range chosen {
			if _, ok := choose([]string{name}, choice); ok {
				found = []alias{{field: field(slices.Index(Fields(), f))}}
				submit = submit || f == fSubmit.String()
			}
		}
		if found != nil {
			known++
			submit = submit || found[0].field == fSubmit
		}
	}
	return known, submit
}

// MaxColumns is the most columns that a table may have.
const MaxColumns = 10_000

// choose finds the column that the user means by NAME or NAME:UNIT.
func choose(header []string, choice string) (column, bool) {
	find := func(name string) int {
		if i := slices.Index(header, name); i >= 0 || Fold(name) == "" {
			return i
		}
		return slices.IndexFunc(header, func(h string) bool { return Fold(h) == Fold(name) })
	}
	if colon := strings.LastIndexByte(choice, ':'); colon > 0 {
		word := strings.ToLower(choice[colon+1:])
		if seconds, ok := timeUnit(word); ok && find(choice[:colon]) >= 0 {
			return column{index: find(choice[:colon]), unit: seconds}, true
		}
	}
	i := find(choice)
	if i < 0 {
		return column{}, false
	}
	_, c := recognize(header[i])
	c.index = i
	return c, true
}

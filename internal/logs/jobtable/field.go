package jobtable

// field is something that a column can say about a job.
type field int

// The fields, in three groups: those before fStart are the columns that we write, in their order;
// those from there to fRawID can also be read from any table; the rest only from Slurm's.
//
// A new field needs an entry in fieldInfo, a line in [row.parse] and, if it is written, one in
// [Writer.WriteJob].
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
	fRawID
	fAllocTRES
	fReqTRES
	fNodeList
	fNodes
	fTotalCPU
	fReqMem
	fieldCount
)

// valueKind says how the cells of a field are read and written.
type valueKind uint8

const (
	textValue     valueKind = iota // text with a syntax of its own
	nameValue                      // an ID or a name
	instantValue                   // a date, or a time on the log's clock
	durationValue                  // a length of time
	countValue                     // a whole number
	amountValue                    // any number
)

// fieldInfo describes each field.
var fieldInfo = [fieldCount]struct {
	name    string // ownFormat
	kind    valueKind
	aliases string // other programs' names for it, after [Fold]; the earlier wins if a table has two
}{
	fID: {name: "id", kind: nameValue, aliases: "jobid jobnumber jobno jobnum idjob job jobidraw"},
	fSubmit: {
		name: "submit",
		kind: instantValue,
		aliases: "submittime submissiontime timesubmit submitted submittedat submittedtime submission subtime " +
			"submitdatetime submittimestamp arrival arrivaltime submitdate submissiondate submittedon ctime " +
			"queuedtimestamp queuedat qdt createdat",
	},
	fWait: {
		name:    "wait",
		kind:    durationValue,
		aliases: "waittime waitingtime queuewait queuewaittime waiting waited",
	},
	fRun: {
		name: "run",
		kind: durationValue,
		aliases: "runtime elapsedraw elapsed elapsedtime executiontime exectime runningtime actualruntime " +
			"usedwalltime walltimeused duration jobduration ruwallclock",
	},
	fProcs: {
		name: "procs",
		kind: countValue,
		aliases: "alloccpus ncpus allocatedprocs allocatedprocessors numberofallocatedprocessors " +
			"numallocatedprocessors allocprocs allocatedcpus cpusalloc numcoresalloc coresused usedprocs " +
			"numprocs nprocs nproc processors numprocessors numberofprocessors cpus numcpus ncpu cpucount " +
			"cores numcores ncores cpucores slots",
	},
	fCPUTime: {
		name:    "cpu_time",
		kind:    durationValue,
		aliases: "averagecputimeused averagecputime avgcputime",
	},
	fMemory: {name: "memory", kind: amountValue, aliases: "usedmemory"},
	fRequestedProcs: {
		name: "requested_procs",
		kind: countValue,
		aliases: "reqcpus reqprocs reqnprocs requestedprocessors requestednumberofprocessors requestedcpus " +
			"requestedcores requestednumberofresources cpusreq numcoresreq coresrequested procsreq",
	},
	fRequestedTime: {
		name: "requested_time",
		kind: durationValue,
		aliases: "timelimitraw timelimitra timelimitr timelimit reqtime timereq requestedwalltime reqwalltime " +
			"walltimerequested walltimereq walltimelimit wallclocklimit requestedruntime runlimit estimate " +
			"estimatedruntime walltime",
	},
	fRequestedMemory: {name: "requested_memory", kind: amountValue, aliases: "reqmemory"},
	fStatus:          {name: "status", kind: countValue, aliases: "state finalstate jobstate jobstatus"},
	fUser:            {name: "user", kind: nameValue, aliases: "username userid owner uid usr iduser"},
	fGroup:           {name: "group", kind: nameValue, aliases: "groupname groupid account project gid"},
	fExecutable: {
		name:    "executable",
		kind:    nameValue,
		aliases: "executableid executablenumber application app jobname name",
	},
	fQueue: {name: "queue", kind: nameValue, aliases: "queuename queueid queuenumber qname qos"},
	fPartition: {
		name:    "partition",
		kind:    nameValue,
		aliases: "partitionname partitionid partitionnumber",
	},
	fPreceding: {name: "preceding", kind: nameValue, aliases: "precedingjob precedingjobnumber"},
	fThinkTime: {name: "think_time", kind: durationValue, aliases: "thinktimefromprecedingjob"},
	fMaxWait:   {name: "max_wait", kind: durationValue},
	fMinDelay:  {name: "min_delay", kind: durationValue},
	fStart: {
		name: "start",
		kind: instantValue,
		aliases: "starttime startingtime timestart started startedat startdatetime starttimestamp begintime " +
			"startdate sdt",
	},
	fEnd: {
		name: "end",
		kind: instantValue,
		aliases: "endtime finishtime timeend ended endedat finished finishedat finish completiontime enddatetime " +
			"endtimestamp stoptime enddate edt",
	},
	fEligible:  {name: "eligible", kind: instantValue, aliases: "eligibletime timeeligible"},
	fRawID:     {name: "jobidraw", kind: textValue},
	fAllocTRES: {name: "alloctres", kind: textValue},
	fReqTRES:   {name: "reqtres", kind: textValue},
	fNodeList:  {name: "nodelist", kind: textValue},
	fNodes:     {name: "nnodes", kind: textValue},
	fTotalCPU:  {name: "totalcpu", kind: durationValue},
	fReqMem:    {name: "reqmem", kind: textValue},
}

func (f field) String() string { return fieldInfo[f].name }

// isTime reports whether a number in the field has a unit of time.
func (f field) isTime() bool {
	return fieldInfo[f].kind == instantValue || fieldInfo[f].kind == durationValue
}

// Fields returns the names of the fields for which a user may choose a column.
func Fields() []string {
	var list []string
	for f := range fRawID {
		list = append(list, f.String())
	}
	return list
}

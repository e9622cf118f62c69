package jobtable

// field is something that a column can say about a job.
type field int

// The fields, in four groups: those before fStart are the columns that we write, in their order;
// those from there to fAllocTRES can also be chosen by the user; those from there to fRawID are
// read from any table that has them; the rest only from Slurm's.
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
	fNodes
	fRequestedNodes
	fGPUs
	fGPUType
	fAccount
	fQOS
	fEligible
	fRequestedStart
	fPriority
	fEnergy
	fNodeList
	fReservation
	fDependency
	fArrayLimit
	fOptions
	fStart
	fEnd
	fAllocTRES
	fReqTRES
	fAllocGRES
	fReqGRES
	fSubmitLine
	fRawID
	fTotalCPU
	fReqMem
	fConstraints
	fLicenses
	fRestarts
	fUnixGroup
	fSuspended
	fMemReq
	fPendingTasks
	fPendingCount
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
	fID: {name: "id", kind: nameValue, aliases: "jobid jobnumber jobno jobnum idjob job jobidraw jobuniqueid"},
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
			"usedwalltime walltimeused duration jobduration ruwallclock wallclockused",
	},
	fProcs: {
		name: "procs",
		kind: countValue,
		aliases: "alloccpus ncpus allocatedprocs allocatedprocessors numberofallocatedprocessors " +
			"numallocatedprocessors allocprocs allocatedcpus cpusalloc numcoresalloc coresused usedprocs " +
			"numprocs nprocs nproc processors numprocessors numberofprocessors cpus numcpus ncpu cpucount " +
			"cores numcores ncores cpucores slots cpunum processorsused",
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
			"requestedcores requestednumberofresources cpusreq numcoresreq coresrequested procsreq " +
			"processorsreq",
	},
	fRequestedTime: {
		name: "requested_time",
		kind: durationValue,
		aliases: "timelimitraw timelimitra timelimitr timelimit reqtime timereq requestedwalltime reqwalltime " +
			"walltimerequested walltimereq walltimelimit wallclocklimit requestedruntime runlimit estimate " +
			"estimatedruntime wallclockreq wallclockrequested walltime",
	},
	fRequestedMemory: {name: "requested_memory", kind: amountValue, aliases: "reqmemory"},
	fStatus:          {name: "status", kind: countValue, aliases: "newstatus state finalstate jobstate jobstatus"},
	fUser:            {name: "user", kind: nameValue, aliases: "username userid owner uid usr iduser userhash"},
	fGroup:           {name: "group", kind: nameValue, aliases: "groupname groupid account project gid idgroup"},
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
	fNodes: {
		name: "nodes",
		kind: countValue,
		aliases: "allocnodes nnodes nodesalloc numnodesalloc allocatednodes nodesused usednodes numnodes nodenum " +
			"nodecount numberofnodes nhosts",
	},
	fRequestedNodes: {
		name:    "requested_nodes",
		kind:    countValue,
		aliases: "reqnodes nodesreq nodesrequested numnodesreq",
	},
	fGPUs: {
		name: "gpus",
		kind: countValue,
		aliases: "allocgpus gpusalloc numgpusalloc allocatedgpus ngpus numgpus gpunum gpucount " +
			"requestedgpus reqgpus gpusreq gpusrequested numgpusreq",
	},
	fGPUType: {name: "gpu_type", kind: nameValue, aliases: "gpumodel"},
	fAccount: {
		name:    "account",
		kind:    nameValue,
		aliases: "accountname accountid accounthash project projectname",
	},
	fQOS:            {name: "qos", kind: nameValue, aliases: "qosname idqos"},
	fEligible:       {name: "eligible", kind: instantValue, aliases: "eligibletime timeeligible"},
	fRequestedStart: {name: "requested_start", kind: instantValue},
	fPriority:       {name: "priority", kind: amountValue},
	fEnergy: {
		name:    "energy",
		kind:    amountValue,
		aliases: "consumedenergyraw consumedenergy consumedenergyrawjoules",
	},
	fNodeList:    {name: "node_list", kind: nameValue, aliases: "hostlist"},
	fReservation: {name: "reservation", kind: nameValue, aliases: "reservationname resvname"},
	fDependency:  {name: "dependency", kind: nameValue},
	fArrayLimit:  {name: "array_limit", kind: countValue, aliases: "arraymaxtasks"},
	fOptions:     {name: "scheduler_options", kind: nameValue},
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
	fRawID:        {name: "jobidraw", kind: textValue},
	fAllocTRES:    {name: "alloctres", kind: textValue, aliases: "tresalloc"},
	fReqTRES:      {name: "reqtres", kind: textValue, aliases: "tresreq"},
	fAllocGRES:    {name: "allocgres", kind: textValue, aliases: "gresalloc"},
	fReqGRES:      {name: "reqgres", kind: textValue, aliases: "gresreq"},
	fTotalCPU:     {name: "totalcpu", kind: durationValue},
	fReqMem:       {name: "reqmem", kind: textValue},
	fSubmitLine:   {name: "submitline", kind: textValue},
	fConstraints:  {name: "constraints", kind: textValue},
	fLicenses:     {name: "licenses", kind: textValue},
	fRestarts:     {name: "restarts", kind: textValue, aliases: "restartcnt"},
	fUnixGroup:    {name: "group", kind: nameValue, aliases: "idgroup"},
	fSuspended:    {name: "timesuspended", kind: durationValue},
	fMemReq:       {name: "memreq", kind: textValue},
	fPendingTasks: {name: "arraytaskstr", kind: textValue},
	fPendingCount: {name: "arraytaskpending", kind: textValue},
}

// isDetail reports whether the field is one of [job.Details].
func (f field) isDetail() bool { return f >= fNodes && f < fStart }

func (f field) String() string { return fieldInfo[f].name }

// isTime reports whether a number in the field has a unit of time.
func (f field) isTime() bool {
	return fieldInfo[f].kind == instantValue || fieldInfo[f].kind == durationValue
}

// Fields returns the names of the fields for which a user may choose a column.
func Fields() []string {
	var list []string
	for f := range fAllocTRES {
		list = append(list, f.String())
	}
	return list
}

package export

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/words"
)

// checkKey refuses a key that is nearly one which bears on scheduling, since a replay without
// it would be wrong. Any other unknown key gets a warning: each version of Slurm adds some.
func (r *reader) checkKey(f field, bearing, others []string) {
	if hasName(bearing, f.key) || hasName(others, f.key) {
		return
	}
	const maxEdits, maxLength = 2, 100
	key := f.key[:min(len(f.key), maxLength)]
	nearest := words.Nearest(key, slices.Concat(bearing, others))
	edits := smetrics.WagnerFischer(strings.ToLower(key), strings.ToLower(nearest), 1, 1, 1)
	if edits <= maxEdits && hasName(bearing, nearest) {
		r.fail(f.at, "unknown key %s; did you mean %s?", lines.Quote(key), nearest)
		return
	}
	r.warn(Warning{Kind: UnknownKey, At: f.at, Name: key, Nearest: nearest})
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(valid string) bool { return strings.EqualFold(valid, name) })
}

// recordKeys begin a line that describes one thing.
var recordKeys = []string{"NodeName", "PartitionName", "NodeSet", "DownNodes"}

var nodeSetKeys = []string{"NodeSet", "Nodes", "Feature"}

var nodeKeys = strings.Fields(`
	NodeName BcastAddr Boards CoreSpecCount CoresPerSocket CpuBind CPUs CpuSpecList Feature Features Gres
	MemSpecLimit NodeAddr NodeHostname Parameters Port Procs RealMemory Reason RestrictedCoresPerGPU Sockets
	SocketsPerBoard State ThreadsPerCore TmpDisk Topology TRESWeights Weight`)

var partitionKeys = strings.Fields(`
	PartitionName AllocNodes AllowAccounts AllowGroups AllowQos Alternate CpuBind Default DefaultTime DefCpuPerGPU
	DefMemPerCPU DefMemPerGPU DefMemPerNode DenyAccounts DenyQos DisableRootJobs Exclusive ExclusiveTopo
	ExclusiveUser GraceTime Hidden LLN MaxCPUsPerNode MaxCPUsPerSocket MaxMemPerCPU MaxMemPerNode MaxNodes MaxTime
	MinNodes Nodes OverSubscribe OverTimeLimit PowerDownOnIdle PreemptMode Priority PriorityJobFactor PriorityTier
	QOS ReqResv ResumeTimeout RootOnly SelectTypeParameters Shared State SuspendTime SuspendTimeout Topology
	TRESBillingWeights`)

// otherKeys, of old and new versions, do not bear on a replay, or only through what the log
// records: which jobs were accepted, what they got, and how long they ran.
var otherKeys = strings.Fields(`
	AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost AccountingStorageLoc
	AccountingStorageParameters AccountingStoragePass AccountingStoragePort AccountingStorageTRES
	AccountingStorageType AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment AcctGatherEnergyType
	AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType AcctGatherNodeFreq
	AcctGatherProfileType AllowSpecResourcesUsage AuthAltParameters AuthAltTypes AuthInfo AuthType BackupAddr
	BackupController BatchStartTimeout BcastExclude BcastParameters CacheGroups CertgenParameters CertgenType
	CertmgrParameters CertmgrType CheckpointType CliFilterParameters CliFilterPlugins ClusterName
	CommunicationParameters ControlAddr ControlMachine CoreSpecPlugin CpuFreqDef CpuFreqGovernors CredType CryptoType
	DataParserParameters DebugFlags DefCpuPerGPU DefaultStorageHost DefaultStorageLoc DefaultStoragePass
	DefaultStoragePort DefaultStorageType DefaultStorageUser DependencyParameters DisableRootJobs EioTimeout
	EnforcePartLimits EpilogMsgTime EpilogTimeout ExtSensorsFreq ExtSensorsType FairShareDampeningFactor FastSchedule
	FirstJobId GetEnvTimeout GpuFreqDef GresTypes GroupUpdateForce GroupUpdateTime HashPlugin HealthCheckInterval
	HealthCheckNodeState HealthCheckProgram HttpParserType InactiveLimit InteractiveStepOptions
	JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCheckpointDir JobCompHost JobCompLoc
	JobCompParams JobCompPass JobCompPort JobCompType JobCompUser JobContainerType JobCredentialPrivateKey
	JobCredentialPublicCertificate JobFileAppend JobRequeue KeepAliveTime KillOnBadExit KillWait LaunchParameters
	LaunchType Layouts LogTimeFormat MCSParameters MailDomain MailProg MaxArraySize MaxBatchRequeue MaxDBDMsgs
	MaxJobCount MaxJobId MaxMemPerCPU MaxMemPerNode MaxNodeCount MaxStepCount MaxTasksPerNode MemLimitEnforce
	MessageTimeout MetricsType MinJobAge MpiDefault MpiParams MsgAggregationParams NamespaceType PlugStackConfig
	PluginDir PowerParameters PrEpParameters PrEpPlugins PreemptExemptTime PreemptParameters PriorityParameters
	PrioritySiteFactorParameters PrivateData ProctrackType PrologEpilogTimeout PrologFlags PrologTimeout
	PropagatePrioProcess PropagateResourceLimits PropagateResourceLimitsExcept RebootProgram ReconfigFlags
	RequeueExit RequeueExitHold ResumeFailProgram ResumeProgram ResumeRate ResumeTimeout ResvEpilog ResvProlog
	ReturnToService RoutePlugin SallocDefaultCommand SbcastParameters SchedulerAuth SchedulerPort SchedulerRootFilter
	SchedulerTimeSlice ScronParameters SlurmSchedLogFile SlurmSchedLogLevel SlurmUser SlurmctldAddr SlurmctldDebug
	SlurmctldHost SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack SlurmctldPort
	SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug SlurmdLogFile
	SlurmdParameters SlurmdPidFile SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser SrunEpilog
	SrunPortRange SrunProlog StateSaveLocation SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram
	SuspendRate SuspendTimeout SwitchParameters SwitchType TCPTimeout TLSParameters TLSType TaskEpilog TaskPlugin
	TaskPluginParam TaskProlog TmpFS TopologyParam TrackWCKey TreeWidth UnkillableStepProgram UnkillableStepTimeout
	UrlParserType UsePAM VSizeFactor WaitTime X11Parameters`)

// otherParameters are the like among SchedulerParameters. Those of preemption, licences and
// heterogeneous jobs are here too, since these are named as a whole.
var otherParameters = strings.Fields(`
	allow_zero_lic bb_array_stage_cnt bf_hetjob_immediate bf_hetjob_prio correspond_after_task_cnt
	disable_hetjob_steps disable_job_shrink disable_user_top enable_hetjob_steps enable_job_state_cache
	enable_user_top extra_constraints Ignore_NUMA ignore_constraint_validation ignore_prefer_validation
	kill_invalid_depend max_array_tasks max_depend_depth max_script_size max_submit_line_size no_backup_scheduling
	no_env_cache nohold_on_prolog_fail preempt_reorder_count preempt_strict_order preempt_youngest_first
	requeue_delay requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes spec_cores_first step_retry_count
	step_retry_time time_min_as_soft_limit whole_hetjob whole_pack`)

// speedParameters cut a pass short, or put it off, by the controller's own speed.
var speedParameters = strings.Fields(`
	bf_continue bf_max_time bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout max_rpc_cnt
	max_sched_time sched_min_interval`)

// lackingParameters are the other SchedulerParameters that a replay does not follow.
var lackingParameters = strings.Fields(`
	bf_allow_magnetic_slot bf_licenses bf_one_resv_per_job bf_running_job_reserve bf_topopt_enable
	bf_topopt_iterations defer_batch delay_boot max_switch_wait partition_job_depth reduce_completing_frag
	sched_max_job_start`)

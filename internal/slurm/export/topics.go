package export

import (
	"slices"
	"strings"
)

// Topic says what an [Item] is about, and so what a replay does in its place.
type Topic string

// The topics.
const (
	Access          Topic = "access"
	BurstBuffers    Topic = "burst_buffers"
	ControllerSpeed Topic = "controller_speed"
	DefaultMemory   Topic = "default_memory"
	DownNodes       Topic = "down_nodes"
	EarlierUsage    Topic = "earlier_usage"
	FairShare       Topic = "fair_share"
	Federation      Topic = "federation"
	FlexibleTime    Topic = "flexible_time"
	GPULayout       Topic = "gpu_layout"
	Heterogeneous   Topic = "heterogeneous_jobs"
	Holds           Topic = "holds"
	Licenses        Topic = "licenses"
	Limits          Topic = "limits"
	LimitCounts     Topic = "limit_counts"
	NodeChoice      Topic = "node_choice"
	NodeSharing     Topic = "node_sharing"
	OtherResources  Topic = "other_resources"
	Plugins         Topic = "plugins"
	PowerSaving     Topic = "power_saving"
	Preemption      Topic = "preemption"
	PrologAndEpilog Topic = "prolog_and_epilog"
	Requeues        Topic = "requeues"
	Reservations    Topic = "reservations"
	Topology        Topic = "topology"
	Other           Topic = "other"
)

// rule says which jobs some settings touch, where they are set.
type rule struct {
	names       string // with blanks between them; a * stands for any ending
	topic       Topic
	touches     func(traits) bool // nil if no log shows that
	mayBeHidden bool              // whether the log may lack what touches looks for
}

func everyJob(traits) bool { return true }

func withOption(option string) func(traits) bool {
	return func(t traits) bool { return t.has(option) }
}

// logNames are the items that a log can show, whatever the site.
var logNames = []string{
	"--bb", "--constraint", "--contiguous", "--deadline", "--exclude", "--exclusive=user", "--licenses", "--nice",
	"--nodelist", "--oversubscribe", "--prefer", "--switches", "--time-min", "HetJob", "Requeued", lateEligible,
	earlierUsage,
}

// rules is searched from the top. An option without touches touches the jobs that have it.
var rules = []rule{
	{names: "--bb BurstBufferType", topic: BurstBuffers, touches: withOption("bb"), mayBeHidden: true},
	{names: "--licenses Licenses", topic: Licenses, touches: withOption("licenses"), mayBeHidden: true},
	{names: "OverSubscribe=YES", topic: NodeSharing, touches: withOption("oversubscribe"), mayBeHidden: true},
	{names: "--oversubscribe", topic: NodeSharing},
	{names: "--constraint --exclude --nodelist --prefer", topic: NodeChoice},
	{names: "--contiguous --switches", topic: Topology},
	{names: "--deadline --time-min", topic: FlexibleTime},
	{names: "--exclusive=user", topic: NodeSharing, touches: withOption("exclusive=")},
	{names: "--nice", topic: Other, touches: withOption("nice=")},
	{names: "HetJob", topic: Heterogeneous, touches: withOption("hetjob")},
	{names: "Requeued", topic: Requeues, touches: withOption("requeued")},
	{names: earlierUsage, topic: EarlierUsage, touches: func(t traits) bool { return t.isEarly }},
	{names: lateEligible, topic: Holds, touches: func(t traits) bool { return t.isLate }},

	{names: "Allow* Deny*", topic: Access, touches: withOption("partition=")},
	{names: "DefMemPer*", topic: DefaultMemory, touches: func(t traits) bool { return t.lacksMemory }},
	{names: "OverTimeLimit", topic: Other, touches: func(t traits) bool { return t.ranOver }},
	{names: boundGPUs + " " + mixedGPUs, topic: GPULayout, touches: func(t traits) bool { return t.hasGPUs }},
	{names: "Exclusive* OverSubscribe=* MaxCPUsPer* SelectTypeParameters*", topic: NodeSharing, touches: everyJob},
	{names: "Prolog* Epilog* CompleteWait", topic: PrologAndEpilog, touches: everyJob},
	{names: "JobSubmitPlugins PrioritySiteFactorPlugin", topic: Plugins, touches: everyJob},
	{names: "Topology*", topic: Topology, touches: everyJob},
	{names: "GrpTRES=node MaxTRESPU=node MaxTRESPA=node", topic: LimitCounts, touches: everyJob},
	{names: splitQOS + " " + nestedUser, topic: LimitCounts, touches: everyJob},
	{names: "Grp* Max* Min* UsageThres LimitFactor Flags=Relative", topic: Limits, touches: everyJob},
	{names: "PriorityFlags=NO_FAIR_TREE PriorityFlags=DEPTH_OBLIVIOUS", topic: FairShare, touches: everyJob},
	{names: "Share=parent " + partitionShares, topic: FairShare, touches: everyJob},
	{names: "PriorityFlags=* Flags=* State=*", topic: Other, touches: everyJob},

	{names: "Preempt*", topic: Preemption},
	{names: "Suspend* Power*", topic: PowerSaving},
	{names: "FederationParameters", topic: Federation},
	{names: "Gres=* TRESBillingWeights=* PriorityWeightTRES=*", topic: OtherResources},
	{names: "DownNodes", topic: DownNodes},
	{names: "MCSPlugin", topic: NodeSharing},
	{names: "NodeFeaturesPlugins", topic: NodeChoice},
}

func ruleFor(name string) rule {
	if parameter, is := strings.CutPrefix(name, "SchedulerParameters="); is && hasName(speedParameters, parameter) {
		return rule{topic: ControllerSpeed}
	}
	matches := func(pattern string) bool {
		prefix, isOpen := strings.CutSuffix(pattern, "*")
		return name == pattern || isOpen && strings.HasPrefix(name, prefix)
	}
	for _, r := range rules {
		if !slices.ContainsFunc(strings.Fields(r.names), matches) {
			continue
		}
		if option, isOption := strings.CutPrefix(name, "--"); isOption && r.touches == nil {
			r.touches = withOption(option)
		}
		return r
	}
	return rule{topic: Other}
}

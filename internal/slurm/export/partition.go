package export

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tracekit/internal/logs/hostlist"
	"tracekit/replay/site"
)

// lackingPartitionKeys are named as not modelled for each partition that turns them on.
var lackingPartitionKeys = []string{
	"DefMemPerGPU", "DefMemPerNode", "DenyAccounts", "DenyQos", "ExclusiveTopo", "ExclusiveUser", "MaxCPUsPerNode",
	"MaxCPUsPerSocket", "OverTimeLimit", "PowerDownOnIdle", "SelectTypeParameters", "SuspendTime", "Topology",
}

// addPartitions also notes in each node which partitions have it.
func (r *reader) addPartitions(c config, selected selection, nodes []*node) {
	byName := map[string][]*node{"ALL": nodes}
	for _, n := range nodes {
		byName[n.name] = []*node{n}
	}
	for _, set := range c.nodeSets {
		members := r.membersOf(set, byName)
		for _, n := range nodes {
			if slices.Contains(n.features, set.text("Feature")) {
				members = append(members, n)
			}
		}
		byName[set.text("NodeSet")] = members
	}

	for _, described := range c.partitions {
		p := r.partitionOf(described, c, selected)
		index := len(r.site.Partitions)
		isEmpty := true
		for _, n := range r.membersOf(described, byName) {
			if n.hardware.Procs > 0 && !slices.Contains(n.partitions, index) {
				n.partitions = append(n.partitions, index)
				isEmpty = false
			}
		}
		if isEmpty {
			r.warn(Warning{Kind: EmptyPartition, At: described.at, Name: p.Name})
			continue
		}

		for i := range r.site.Partitions {
			earlier := &r.site.Partitions[i]
			earlier.Default = earlier.Default && !p.Default // the last default counts
			if earlier.Name == p.Name {
				r.fail(described.at, "the partition %q is described twice", p.Name)
			}
		}
		r.site.Partitions = append(r.site.Partitions, p)
	}
}

// membersOf returns the nodes that a partition or a set lists, by their names or those of sets.
func (r *reader) membersOf(described record, byName map[string][]*node) []*node {
	var members []*node
	for _, name := range parsed(r, described, hostlist.Expand, nil, "Nodes") {
		nodes, known := byName[name]
		switch {
		case known:
			members = append(members, nodes...)
		case strings.EqualFold(name, "ALL"):
			members = append(members, byName["ALL"]...)
		case described.at.File == partitionsFile:
			r.fail(described.at, "the node %q is not described; make the list of nodes with: %s",
				name, Command(nodesFile))
		default:
			r.fail(described.at, "no NodeName or NodeSet describes %q", name)
		}
		if r.err != nil || len(members) > hostlist.MaxNodes {
			break
		}
	}
	return members
}

func (r *reader) partitionOf(described record, c config, selected selection) site.Partition {
	p := site.Partition{
		Name:          described.text("PartitionName"),
		Default:       parsed(r, described, parseYes, false, "Default"),
		Tier:          parsed(r, described, parseCount, 1, "PriorityTier", "Priority"),
		Priority:      float64(parsed(r, described, parseCount, 1, "PriorityJobFactor", "Priority")),
		MaxTime:       parsed(r, described, parseDuration, 0, "MaxTime"),
		DefaultTime:   parsed(r, described, parseDuration, 0, "DefaultTime"),
		MinNodes:      r.count(described, "MinNodes"),
		MaxNodes:      r.count(described, "MaxNodes"),
		DefaultMemory: cmp.Or(r.count(described, "DefMemPerCPU"), r.count(c.settings, "DefMemPerCPU")),
		LeastLoaded:   parsed(r, described, parseYes, false, "LLN") || selected.leastLoaded,
	}
	in := scope{kind: inPartition, name: p.Name}
	p.Billing = r.billingOf(described, in)

	sharing := strings.ToUpper(described.text("OverSubscribe", "Shared"))
	exclusive := strings.ToUpper(described.text("Exclusive"))
	p.Exclusive = selected.wholeNodes || sharing == "EXCLUSIVE" || exclusive == "NODE"
	r.nameIf(!isOff(exclusive) && exclusive != "NODE", "Exclusive="+exclusive, in)
	if mode, jobs, _ := strings.Cut(sharing, ":"); !isOff(mode) && mode != "EXCLUSIVE" && jobs != "1" {
		r.name("OverSubscribe="+mode, in)
	}

	for _, key := range lackingPartitionKeys {
		r.nameIf(!isOff(described.text(key)), key, in)
	}
	for _, key := range []string{"AllowAccounts", "AllowGroups", "AllowQos"} {
		r.nameIf(!hasName([]string{"", "ALL"}, described.text(key)), key, in)
	}
	state := strings.ToUpper(described.text("State"))
	r.nameIf(state != "" && state != "UP", "State="+state, in)
	return p
}

// billingOf reads weights such as CPU=1.0,Mem=0.25G. That of memory is for each MiB, or for each
// unit of its suffix.
func (r *reader) billingOf(described record, in scope) site.Billing {
	var b site.Billing
	f, _ := described.field("TRESBillingWeights")
	for _, entry := range list(f.value) {
		name, value, _ := strings.Cut(strings.ToLower(entry), "=")
		weight, power, err := parseAmount(strings.TrimPrefix(value, "-"))
		if err != nil {
			r.failAt(f, err)
		}
		switch resource := resourceNames[name]; {
		case resource == "" || strings.HasPrefix(value, "-"):
			r.nameIf(weight != 0, "TRESBillingWeights="+name, in)
		case resource == site.Memory:
			b.Memory = math.Ldexp(weight, 10*(gibPower-cmp.Or(power, mibPower)))
		case resource == site.Procs:
			b.Procs = math.Ldexp(weight, -10*power)
		case resource == site.GPUs:
			b.GPUs = math.Ldexp(weight, -10*power)
		default:
			b.Nodes = math.Ldexp(weight, -10*power)
		}
	}
	return b
}

// The powers of 1,024 of a MiB and a GiB.
const (
	mibPower = 2
	gibPower = 3
)

// resourceNames holds Slurm's trackable resources (TRES) that a site has too.
var resourceNames = map[string]site.Resource{
	"cpu":      site.Procs,
	"mem":      site.Memory,
	"node":     site.Nodes,
	"gres/gpu": site.GPUs,
}

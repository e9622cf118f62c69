package export

import (
	"cmp"
	"slices"
	"strings"

	"tracekit/internal/logs/hostlist"
	"tracekit/replay/site"
)

// node is a line of the node table.
type node struct {
	name       string
	hardware   site.NodeClass // without a name and a count
	features   []string
	partitions []int // indexes into the site's
}

// host is a node's place in the site.
type host struct {
	class         string
	number, procs int
}

// selection is what SelectType and SelectTypeParameters say that jobs are given.
type selection struct{ wholeNodes, wholeCores, memory, leastLoaded bool }

func (r *reader) addMachine(c config) {
	selected := r.selectionOf(c)
	nodes := r.nodesOf(c, selected)
	r.addPartitions(c, selected, nodes)
	r.addClasses(nodes)
	if len(r.site.Nodes) == 0 {
		r.fail(Place{}, "the export has no partition with nodes; add %s and %s, which are made with: %s; %s",
			nodesFile, partitionsFile, Command(nodesFile), Command(partitionsFile))
	}
}

func (r *reader) selectionOf(c config) selection {
	plugin := strings.ToLower(c.settings.text("SelectType"))
	if plugin == "" && c.isBefore(23, 11) {
		plugin = "select/linear"
	}
	parameters := list(strings.ToUpper(c.settings.text("SelectTypeParameters")))
	s := selection{wholeNodes: plugin == "select/linear"}
	switch plugin {
	case "", "select/linear", "select/cons_res", "select/cons_tres":
	case "select/cray", "select/cray_aries":
		s.wholeNodes = !hasName(parameters, "OTHER_CONS_RES") && !hasName(parameters, "OTHER_CONS_TRES")
	default:
		f, _ := c.settings.field("SelectType")
		r.failAt(f, errChoice(plugin, "select/cons_tres", "select/cons_res", "select/linear"))
	}

	hasUnit := false
	for _, parameter := range parameters {
		switch unit, withMemory := strings.CutSuffix(parameter, "_MEMORY"); unit {
		case "CR", "CR_CPU", "CR_CORE", "CR_SOCKET":
			hasUnit = true
			s.memory = withMemory
			s.wholeCores = unit == "CR_CORE" || unit == "CR_SOCKET"
			r.nameIf(unit == "CR_SOCKET" || unit == "CR" && !s.wholeNodes, "SelectTypeParameters="+parameter, scope{})
		case "CR_LLN":
			s.leastLoaded = true
		case "NONE", "OTHER_CONS_RES", "OTHER_CONS_TRES", "CR_ONE_TASK_PER_CORE", "CR_CORE_DEFAULT_DIST_BLOCK",
			"CR_PACK_NODES": // these place tasks within what a job holds
		default:
			r.name("SelectTypeParameters="+parameter, scope{})
		}
	}
	if !hasUnit && !s.wholeNodes {
		s.wholeCores, s.memory = true, true
	}
	return s
}

// nodesOf returns the node table. Slurm sorts it by name, whatever the order of the lines.
func (r *reader) nodesOf(c config, selected selection) []*node {
	gpuTypes := r.readGresConf()
	var nodes []*node
	seen := map[string]bool{}
	for _, described := range c.nodes {
		hardware := r.hardwareOf(described, selected)
		features := list(described.text("AvailableFeatures", "Features", "Feature"))
		isFuture := strings.Contains(strings.ToUpper(described.text("State")), "FUTURE")
		for _, name := range parsed(r, described, hostlist.Expand, nil, "NodeName") {
			if seen[name] {
				r.fail(described.at, "the node %q is described twice", name)
				return nil
			}
			if len(seen) == hostlist.MaxNodes {
				r.fail(described.at, "there are over %d nodes", hostlist.MaxNodes)
				return nil
			}
			seen[name] = true
			n := &node{name: name, hardware: hardware, features: features}
			if hardware.GPUs > 0 {
				n.hardware.GPUType = cmp.Or(hardware.GPUType, gpuTypes[name])
			}
			if isFuture {
				n.hardware.Procs = 0
			}
			nodes = append(nodes, n)
		}
	}
	if len(c.nodes) > 0 && c.nodes[0].at.File != nodesFile { // scontrol shows the table itself
		slices.SortFunc(nodes, func(a, b *node) int { return compareHosts(a.name, b.name) })
	}
	return nodes
}

func (r *reader) hardwareOf(n record, selected selection) site.NodeClass {
	threads := max(r.count(n, "ThreadsPerCore"), 1)
	sockets := r.count(n, "SocketsPerBoard", "Sockets")
	if n.at.File != nodesFile { // scontrol's Sockets counts those of all boards
		sockets *= max(r.count(n, "Boards"), 1)
	}
	cores := max(sockets, 1) * max(r.count(n, "CoresPerSocket"), 1)
	procs := cmp.Or(r.count(n, "CPUTot", "CPUs", "Procs"), cores*threads)
	if procs == cores || procs%threads != 0 { // then a processor is a core
		threads = 1
	}

	reserved := r.count(n, "CoreSpecCount") * threads
	if listed := n.text("CpuSpecList"); listed != "" {
		// Slurm too goes on without a list that it cannot read.
		numbers, _ := hostlist.ExpandRanges(listed, hostlist.MaxNodes)
		reserved = len(numbers)
	}
	hardware := site.NodeClass{
		Procs:  cmp.Or(r.count(n, "CPUEfctv"), procs-reserved),
		Weight: parsed(r, n, parseBound, 1, "Weight"),
	}
	if hardware.Procs < 1 {
		r.fail(n.at, "the node has no processor left for jobs")
	}
	hardware.Weight = min(hardware.Weight, maxWeight)
	if selected.wholeCores && threads > 1 {
		hardware.Threads = threads
	}
	if memory := r.count(n, "RealMemory"); selected.memory && memory > 1 { // 1 is the default
		hardware.Memory = max(memory-r.count(n, "MemSpecLimit"), 1)
	}
	hardware.GPUs, hardware.GPUType = r.gpusOf(n)
	return hardware
}

const maxWeight = 1<<31 - 1

// addClasses joins neighbours that are alike in hardware, partitions and prefix. A class is named
// by that prefix or, if several have it, by its first node.
func (r *reader) addClasses(nodes []*node) {
	var runs [][]*node
	runsWith := map[string]int{}
	unused := Warning{Kind: UnusedNodes}
	for _, n := range nodes {
		switch last := len(runs) - 1; {
		case n.hardware.Procs == 0:
		case len(n.partitions) == 0:
			unused.Name = cmp.Or(unused.Name, n.name)
			unused.Count++
		case last >= 0 && n.isLike(runs[last][0]):
			runs[last] = append(runs[last], n)
		default:
			runs = append(runs, []*node{n})
			runsWith[hostPrefix(n.name)]++
		}
	}
	if unused.Count > 0 {
		r.warn(unused)
	}

	r.hosts = map[string]host{}
	for _, run := range runs {
		first := run[0]
		class := first.hardware
		class.Count = len(run)
		class.Name = hostPrefix(first.name)
		if runsWith[class.Name] > 1 {
			class.Name = first.name
		}
		r.site.Nodes = append(r.site.Nodes, class)

		for _, i := range first.partitions {
			r.site.Partitions[i].Classes = append(r.site.Partitions[i].Classes, class.Name)
		}
		for i, n := range run {
			r.hosts[n.name] = host{class: class.Name, number: i + 1, procs: class.Procs}
		}
	}
}

func (n *node) isLike(other *node) bool {
	return n.hardware == other.hardware && slices.Equal(n.partitions, other.partitions) &&
		hostPrefix(n.name) == hostPrefix(other.name)
}

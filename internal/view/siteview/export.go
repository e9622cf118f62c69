package siteview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/slurm/export"
	"tracekit/job"
)

// ExportWarning is a clause, to follow the name of a folder that was exported from Slurm.
func ExportWarning(w export.Warning) string {
	switch w.Kind {
	case export.MissingFile:
		const text = "there is no %s, so its rules are left out; make it with: %s"
		return fmt.Sprintf(text, w.Name, export.Command(w.Name))
	case export.MissingColumn:
		return fmt.Sprintf("%s has no column %s, so that limit is left out", w.At, w.Name)
	case export.MissingInclude:
		return fmt.Sprintf("%s includes %s, which is missing; scontrol's files are used", w.At, w.Name)
	case export.UnknownKey:
		return fmt.Sprintf("%s: the unknown key %q is left out; did you mean %q?", w.At, w.Name, w.Nearest)
	case export.UnknownVersion:
		return fmt.Sprintf("without %s, Slurm's version is unknown; the defaults are those of the newest", w.Name)
	case export.Overridden:
		return fmt.Sprintf("slurm.conf differs from %s, which wins; to use slurm.conf, delete that file", w.Name)
	case export.EmptyPartition:
		return fmt.Sprintf("the partition %q has no nodes, and is left out", w.Name)
	case export.UnusedNodes:
		return fmt.Sprintf("no partition has %s, such as %s", units.Plural(w.Count, "node"), w.Name)
	case export.UnknownNodes:
		return fmt.Sprintf("%s has %s of nodes that the machine lacks, such as %s",
			w.At, units.Plural(w.Count, "record"), w.Name)
	}
	return fmt.Sprintf("%s: %s %s", w.At, w.Kind, w.Name)
}

// topicTexts explain a name that need not mean anything to the reader.
var topicTexts = map[export.Topic]string{
	export.Access:          "access to a partition",
	export.BurstBuffers:    "burst buffers",
	export.ControllerSpeed: "the controller's speed",
	export.DefaultMemory:   "default memory",
	export.DownNodes:       "nodes that are down",
	export.EarlierUsage:    "fair share starts from no usage",
	export.FairShare:       "a rule of fair share",
	export.Federation:      "other clusters",
	export.FlexibleTime:    "flexible requested times",
	export.GPULayout:       "which GPU of a node a job gets",
	export.Heterogeneous:   "jobs of several parts",
	export.Holds:           "held for no recorded reason",
	export.Licenses:        "licences",
	export.Limits:          "a limit",
	export.LimitCounts:     "a limit that is counted differently",
	export.NodeChoice:      "the choice of nodes",
	export.NodeSharing:     "the sharing of nodes",
	export.OtherResources:  "another resource",
	export.Plugins:         "a plugin",
	export.PowerSaving:     "power saving",
	export.Preemption:      "preemption",
	export.PrologAndEpilog: "time before or after a job",
	export.Requeues:        "jobs that ran again",
	export.Reservations:    "a reservation",
	export.Topology:        "the network's layout",
}

// describeItem names something that is not modelled, with where it is set and whom it touches.
func describeItem(item export.Item) string {
	name := item.Name
	if len(item.Where) > 0 {
		name += " in " + item.Where[0]
	}
	if len(item.Where) > 1 {
		name += " and " + units.Plural(len(item.Where)-1, "other place")
	}

	var share string
	switch item.Jobs {
	case job.Unknown:
		share = "an unknown share of the jobs"
	case 0:
		share = "none of the jobs"
	default:
		share = units.Percent(float64(item.Jobs)/float64(item.Total)) + " of the jobs"
	}
	if topic := topicTexts[item.Topic]; topic != "" {
		share = topic + "; " + share
	}
	return name + " (" + share + ")"
}

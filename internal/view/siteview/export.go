package siteview

import (
	"fmt"

	"tracekit/internal/render/units"
	"tracekit/internal/slurm/export"
)

// ExportWarning is a clause, to follow the name of a folder that was exported from Slurm.
func ExportWarning(w export.Warning) string {
	switch w.Kind {
	case export.MissingFile:
		return fmt.Sprintf("there is no %s, so its rules are left out; make it with: %s", w.Name, export.Command(w.Name))
	case export.MissingColumn:
		return fmt.Sprintf("%s has no column %s, so that limit is left out", w.At, w.Name)
	case export.MissingInclude:
		return fmt.Sprintf("%s includes %s, which is missing; scontrol's files are used", w.At, w.Name)
	case export.UnknownKey:
		return fmt.Sprintf("%s: the unknown key %q is left out; did you mean %q?", w.At, w.Name, w.Nearest)
	case export.UnknownVersion:
		return fmt.Sprintf("without %s, Slurm's version is unknown; the defaults are those of the newest", w.Name)
	case export.Overridden:
		return fmt.Sprintf("slurm.conf differs from %s, which is used", w.Name)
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

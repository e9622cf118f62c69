// Package export reads a site from what Slurm's own commands print: slurm.conf or the output of
// scontrol, and that of sacctmgr and sshare. docs/guides/slurm.md has a script that makes the folder.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"tracekit/replay/site"
)

// reader builds a site. It keeps its first error, and every step after that is harmless.
type reader struct {
	fsys     fs.FS
	site     *site.Site
	hosts    map[string]host // the nodes of the site, by name
	warnings []Warning
	err      error
}

// config is what slurm.conf says, or what scontrol does.
type config struct {
	settings                    record
	nodes, nodeSets, partitions []record
	hasDownNodes                bool
}

// ReadSite reads the export at the top of fsys. What a replay cannot follow is named in the
// site's NotModelled; see [NotModelled].
func ReadSite(fsys fs.FS) (*site.Site, []Warning, error) {
	r := &reader{fsys: fsys}
	c := r.readConfig()
	r.build(c)
	r.readAccounting(c)
	r.readReservations(c)
	r.readEvents(c)
	if r.err != nil {
		return nil, nil, r.err
	}

	slices.Sort(r.site.NotModelled)
	r.site.NotModelled = slices.Compact(r.site.NotModelled)
	if err := r.site.Validate(); err != nil {
		return nil, nil, err
	}
	return r.site, r.warnings, nil
}

// readConfig takes each part from scontrol if it can, since that shows later changes too.
func (r *reader) readConfig() config {
	shown := config{
		settings:   r.readShownSettings(),
		nodes:      r.readShown(nodesFile, "NodeName"),
		partitions: r.readShown(partitionsFile, "PartitionName"),
	}
	lacking := ""
	switch {
	case shown.settings.fields == nil:
		lacking = configFile
	case shown.nodes == nil:
		lacking = nodesFile
	case shown.partitions == nil:
		lacking = partitionsFile
	}

	written, found := r.readConf(lacking != "")
	if !found {
		if lacking != "" {
			r.fail(Place{}, "the folder has neither slurm.conf nor %s; make that with: %s", lacking, Command(lacking))
		}
		return shown
	}

	merged := written
	if version, known := shown.settings.field("SLURM_VERSION"); known {
		merged.settings = shown.settings
		written.settings.set(version)
	} else {
		r.warn(Warning{Kind: UnknownVersion, Name: configFile})
	}
	if shown.nodes != nil {
		merged.nodes = shown.nodes
	}
	if shown.partitions != nil {
		merged.partitions = shown.partitions
	}
	r.compare(written, merged)
	return merged
}

// compare warns of each part in which slurm.conf differs from what is used, so that a change
// to that file is never lost without a word.
func (r *reader) compare(written, used config) {
	a, b := &reader{fsys: r.fsys}, &reader{fsys: r.fsys}
	a.build(written)
	b.build(used)
	if b.err != nil {
		return
	}
	warnUnless := func(same bool, file string) {
		if !same {
			r.warn(Warning{Kind: Overridden, Name: file})
		}
	}
	warnUnless(reflect.DeepEqual(a.site.Multifactor, b.site.Multifactor) &&
		reflect.DeepEqual(a.site.Scheduler, b.site.Scheduler) &&
		written.enforcesLimits() == used.enforcesLimits(), configFile)
	warnUnless(slices.Equal(a.site.Nodes, b.site.Nodes), nodesFile)
	warnUnless(reflect.DeepEqual(a.site.Partitions, b.site.Partitions), partitionsFile)
}

// build makes the machine, the priority and the scheduler.
func (r *reader) build(c config) {
	r.site = new(site.Site)
	if r.err != nil {
		return
	}
	r.addMachine(c)
	r.applySettings(c)
}

// Place is a line of a file of the export. Either part may be missing.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s, line %d", p.File, p.Line)
}

func (r *reader) fail(at Place, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if at.File != "" {
		message = at.String() + ": " + message
	}
	r.err = cmp.Or(r.err, errors.New(message))
}

func (r *reader) warn(w Warning) {
	if !slices.Contains(r.warnings, w) {
		r.warnings = append(r.warnings, w)
	}
}

// Warning is something about an export that its user should know.
type Warning struct {
	Kind    WarningKind
	At      Place
	Name    string
	Nearest string // the valid name that is most like Name
	Count   int
}

// WarningKind says what a warning is about, and so which of its fields are set.
type WarningKind string

// The kinds of warning.
const (
	MissingFile    WarningKind = "missing_file"    // Name is optional; see [Command]
	MissingColumn  WarningKind = "missing_column"  // the table At lacks the limit Name
	MissingInclude WarningKind = "missing_include" // At includes Name, but scontrol's files suffice
	UnknownKey     WarningKind = "unknown_key"     // At has Name, which is most like Nearest
	UnknownVersion WarningKind = "unknown_version" // for lack of the file Name, the newest defaults apply
	Overridden     WarningKind = "overridden"      // slurm.conf differs from the file Name, which wins
	EmptyPartition WarningKind = "empty_partition" // Name has no nodes, and is left out
	UnusedNodes    WarningKind = "unused_nodes"    // Count nodes, such as Name, are in no partition
	UnknownNodes   WarningKind = "unknown_nodes"   // Count records of At name nodes, such as Name, that are gone
)

package site

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/tomlfile"
	"tracekit/replay"
)

// fileVersion is that of the files which Write makes, and the newest which Read opens.
const fileVersion = 1

// Read reads a site from TOML, and validates it. docs/reference/site-file.md lists the keys.
func Read(r io.Reader) (*Site, error) {
	top, err := tomlfile.Read(r)
	if err != nil {
		return nil, err
	}
	if err := checkVersion(top.Get("version")); err != nil {
		return nil, err
	}

	s := &Site{}
	if err := s.fileKeys().Read(top); err != nil {
		return nil, err
	}
	if s.Procs == 0 && len(s.Nodes) == 0 {
		return nil, errors.New("the site has no machine; write procs = 100 below the version, or add [[nodes]]")
	}
	if err := cmp.Or(s.Validate(), s.checkNothingIgnored()); err != nil {
		return nil, err
	}
	return s, nil
}

func checkVersion(n *tomlfile.Node) error {
	if n == nil {
		return fmt.Errorf("the file has no version; a site file starts with the line: version = %d", fileVersion)
	}
	version, _ := strconv.Atoi(n.Text)
	switch {
	case version < 1:
		return n.Errorf("the version cannot be %s: write version = %d", lines.Quote(n.Text), fileVersion)
	case version > fileVersion:
		return n.Errorf("the file has version %d, but this tracekit reads only up to %d; install a newer one",
			version, fileVersion)
	}
	return nil
}

// Write writes a valid site as TOML, without the values that equal their defaults or that have no
// effect. [Read] gives the same site again, but with the plain limits on each user first.
func (s *Site) Write(w io.Writer) error {
	s = s.Clone()
	s.clearIgnored()
	if err := cmp.Or(s.Validate(), s.checkNothingIgnored()); err != nil {
		return err
	}

	short := s.takeShortLimits()
	text, err := s.keysWith(&short).Format(new(Site).keys())
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "version = %d\n%s", fileVersion, text)
	return err
}

// Clone returns a copy that shares no memory with s.
func (s *Site) Clone() *Site {
	clone := new(*s)
	clone.keys().Unshare()
	return clone
}

// clearIgnored clears the fields that others replace.
func (s *Site) clearIgnored() {
	if len(s.Nodes) > 0 {
		s.Procs, s.GPUs = 0, 0
	}
	if c := &s.Scheduler; c.Slurm != nil {
		c.Policy = ""
		c.Interval = 0
		c.Depth = 0
	}
}

// checkNothingIgnored refuses a setting that a replay would take no notice of.
func (s *Site) checkNothingIgnored() error {
	c := s.Scheduler
	switch {
	case len(s.Nodes) > 0 && (s.Procs > 0 || s.GPUs > 0):
		return errors.New("procs and gpus at the top describe a pool, but the site has nodes; give them for each class")
	case c.Slurm != nil && (c.Policy != "" || c.Interval > 0 || c.Depth > 0):
		return errors.New("the scheduler's policy, interval and depth have no effect beside scheduler.slurm, " +
			"which has keys of its own; keep one or the other")
	case s.hasPriority() && c.hasOwnOrder():
		return fmt.Errorf("the order of the policy %q has no effect beside a priority; "+
			"remove the priority, or give a policy such as easy or fcfs", c.Policy)
	}
	return nil
}

func (s *Site) hasPriority() bool { return s.Multifactor != nil || s.Score != nil }
func (s *Site) removePriority()   { s.Multifactor, s.Score = nil, nil }

// hasOwnOrder reports whether the policy takes jobs in another order than that of arrival.
func (s Scheduler) hasOwnOrder() bool {
	p, err := s.policy()
	byArrival, _ := replay.ParsePolicy("fcfs")
	return err == nil && p.Order != nil && p.Order != byArrival.Order
}

package site

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/replay/site/internal/schema"
)

// UnknownKeyError reports that [Site.Set] has no such key, as opposed to a wrong value.
type UnknownKeyError struct {
	Key     string
	Nearest string // the valid key that is most like it
}

func (e *UnknownKeyError) Error() string {
	return fmt.Sprintf("a site has no key %s; did you mean %q?", lines.Quote(e.Key), e.Nearest)
}

// Set changes one setting. The keys are those of a site file, with dots, as in
// "partitions.gpu.max_time"; see [Keys]. After an error the site is as it was.
//
// The value "none" removes a table or an entry. "procs", "nodes" and "nodes.CLASS" change the size
// of the machine, and take a difference too, such as "+2". "max_jobs_per_user" and its like
// replace all limits for each user or association on that resource. "scheduler.policy" replaces
// Slurm's passes, and the priority too if the policy has an order of its own.
func (s *Site) Set(key, value string) error {
	changed := s.Clone()
	changed.clearIgnored()
	wasValid := changed.Validate() == nil

	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	err := changed.set(key, value)
	if unknown, ok := errors.AsType[*schema.UnknownError](err); ok {
		return &UnknownKeyError{Key: key, Nearest: unknown.Nearest}
	}
	if err == nil && wasValid {
		err = cmp.Or(changed.Validate(), changed.checkNothingIgnored())
	}
	if err == nil {
		*s = *changed
	}
	return err
}

func (s *Site) set(key, value string) error {
	switch key {
	case "procs", "cores":
		return s.setProcs(value)
	case "nodes":
		return s.setOnlyClass(value)
	}
	if rest, ok := strings.CutPrefix(key, "nodes."); ok {
		name := strings.TrimSuffix(rest, ".count")
		if i := slices.Index(s.classNames(), name); i >= 0 {
			return setSize(&s.Nodes[i].Count, key, value)
		}
	}

	if err := s.keys().Set(key, value); err != nil {
		return err
	}
	switch {
	case key == "scheduler.policy":
		s.Scheduler.Slurm = nil
		if s.Scheduler.hasOwnOrder() {
			s.removePriority()
		}
	case strings.HasPrefix(key, "scheduler.slurm."):
		s.clearIgnored()
	}
	return nil
}

// setSize sets a count to a number, or changes it by one with a sign.
func setSize(count *int, key, value string) error {
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return fmt.Errorf("%s cannot be %s: write a whole number, or a change such as +2 or -2",
			key, lines.Quote(value))
	}
	size := int(n)
	if value[0] == '+' || value[0] == '-' {
		size += *count
	}
	if size < 0 {
		return fmt.Errorf("%s cannot be %s: there are only %d", key, lines.Quote(value), *count)
	}
	*count = size
	return nil
}

func (s *Site) setProcs(value string) error {
	procs := s.TotalProcs()
	if err := setSize(&procs, "procs", value); err != nil {
		return err
	}
	switch {
	case procs == 0:
		return errors.New("the machine needs at least one processor")
	case len(s.Nodes) == 0:
		s.resizePool(procs)
		return nil
	case procs == s.TotalProcs():
		return nil
	case len(s.Nodes) > 1:
		return s.severalClasses()
	}

	class := &s.Nodes[0]
	each := max(class.Procs, 1)
	if procs%each != 0 {
		return fmt.Errorf("%d processors are not a whole number of nodes of %d; set procs=%d, or nodes=+1 and the like",
			procs, each, (procs/each+1)*each)
	}
	class.Count = procs / each
	return nil
}

// resizePool keeps the share of the pool that each outage takes.
func (s *Site) resizePool(procs int) {
	for i := range s.Outages {
		if o := &s.Outages[i]; o.Procs > 0 && s.Procs > 0 {
			scaled := math.Round(float64(o.Procs) * float64(procs) / float64(s.Procs))
			o.Procs = max(int(scaled), 1) // 0 would mean the whole machine
		}
	}
	s.Procs = procs
}

func (s *Site) setOnlyClass(value string) error {
	switch len(s.Nodes) {
	case 0:
		return errors.New("the machine is a pool, and has no nodes; set procs")
	case 1:
		return setSize(&s.Nodes[0].Count, "nodes", value)
	}
	return s.severalClasses()
}

func (s *Site) severalClasses() error {
	names := s.classNames()
	return fmt.Errorf("the machine has several classes of nodes (%s); set the count of one, as in nodes.%s=+2",
		strings.Join(names, ", "), names[0])
}

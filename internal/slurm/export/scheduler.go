package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracekit/job"
	"tracekit/replay/site"
)

var errNoSlurm = errors.New("the site's scheduler is not Slurm's; set SchedulerType=sched/backfill first")

// parameters holds the SchedulerParameters that a replay follows.
var parameters = []setting{
	flag("assoc_limit_stop", func(c *site.Slurm) *bool { return &c.StopAtLimit }),
	flag("bf_busy_nodes", func(c *site.Slurm) *bool { return &c.BusyNodes }),
	flag("defer", func(c *site.Slurm) *bool { return &c.Defer }),
	flag("pack_serial_at_end", func(c *site.Slurm) *bool { return &c.PackSerialAtEnd }),

	number("batch_sched_delay", 0, job.Second, func(c *site.Slurm) *job.Time { return &c.Delay }),
	number("bf_interval", 1, job.Second, func(c *site.Slurm) *job.Time { return &c.BackfillInterval }),
	number("bf_min_age_reserve", 0, job.Second, func(c *site.Slurm) *job.Time { return &c.MinAgeToPlan }),
	number("bf_resolution", 1, job.Second, func(c *site.Slurm) *job.Time { return &c.Resolution }),
	number("bf_window", 1, job.Minute, func(c *site.Slurm) *job.Time { return &c.Window }),
	number("bf_window_linear", 0, job.Second, func(c *site.Slurm) *job.Time { return &c.WindowLinear }),
	number("sched_interval", 1, job.Second, func(c *site.Slurm) *job.Time { return &c.Interval }),

	number("bf_job_part_count_reserve", 0, 1, func(c *site.Slurm) *int { return &c.MaxPlannedPerPartition }),
	number("bf_max_job_array_resv", 0, 1, func(c *site.Slurm) *int { return &c.MaxPlannedPerArray }),
	number("bf_max_job_assoc", 0, 1, func(c *site.Slurm) *int { return &c.MaxPerAssociation }),
	number("bf_max_job_part", 0, 1, func(c *site.Slurm) *int { return &c.MaxPerPartition }),
	number("bf_max_job_start", 0, 1, func(c *site.Slurm) *int { return &c.MaxStarts }),
	number("bf_max_job_test", 1, 1, func(c *site.Slurm) *int { return &c.MaxTests }),
	number("max_job_bf", 1, 1, func(c *site.Slurm) *int { return &c.MaxTests }), // its old name
	number("bf_max_job_user", 0, 1, func(c *site.Slurm) *int { return &c.MaxPerUser }),
	number("bf_max_job_user_part", 0, 1, func(c *site.Slurm) *int { return &c.MaxPerUserAndPartition }),
	number("bf_min_prio_reserve", 0, 1, func(c *site.Slurm) *float64 { return &c.MinPriorityToPlan }),
	number("bf_node_space_size", 2, 1, func(c *site.Slurm) *int { return &c.MaxSlices }),
	number("default_queue_depth", 0, 1, func(c *site.Slurm) *int { return &c.QueueDepth }),
}

func parameterKeys() []string {
	return slices.Concat(keysOf(parameters), speedParameters, lackingParameters, otherParameters)
}

// flag is a parameter without a value. [Set] may give it one, to turn it off.
func flag(key string, of func(*site.Slurm) *bool) setting {
	return setting{key: key, apply: func(s *site.Site, value string) (err error) {
		isOn := true
		if value != "" {
			isOn, err = parseYes(value)
		}
		*of(s.Scheduler.Slurm) = isOn
		return err
	}}
}

// number is a parameter that counts units, from least up.
func number[T int | float64 | job.Time](key string, least int, unit T, of func(*site.Slurm) *T) setting {
	return setting{key: key, apply: func(s *site.Site, value string) error {
		n, err := parseCount(value)
		if err != nil || n < least {
			return fmt.Errorf("expected a whole number from %d up", least)
		}
		*of(s.Scheduler.Slurm) = T(n) * unit
		return nil
	}}
}

func setSchedulerType(s *site.Site, value string) error {
	types := []string{"sched/backfill", "sched/builtin"}
	if !hasName(types, value) {
		return errChoice(value, types...)
	}
	if s.Scheduler.Slurm == nil {
		s.Scheduler = site.Scheduler{
			Slurm:   site.DefaultSlurm(),
			Grace:   max(s.Scheduler.Grace, timeLimitCheck),
			Cleanup: s.Scheduler.Cleanup,
		}
	}
	s.Scheduler.Slurm.Backfill = strings.EqualFold(value, "sched/backfill")
	return nil
}

// setParameters replaces all SchedulerParameters.
func setParameters(s *site.Site, value string) error {
	old := s.Scheduler.Slurm
	if old == nil {
		return errNoSlurm
	}
	fresh := site.DefaultSlurm()
	fresh.Backfill = old.Backfill
	fresh.Epilog = old.Epilog
	fresh.RoundEndUp = old.RoundEndUp
	s.Scheduler.Slurm = fresh
	setNamed(s, "SchedulerParameters", false)

	unknown := unknownWords{valid: parameterKeys()}
	for _, entry := range list(value) {
		key, value, _ := strings.Cut(entry, "=")
		if !hasName(unknown.valid, key) {
			unknown.words = append(unknown.words, key)
		} else if err := setParameter(s, key, value); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return unknown.orNil()
}

func setParameter(s *site.Site, key, value string) error {
	key = strings.ToLower(key)
	parameter, isFollowed := find(parameters, key)
	switch {
	case s.Scheduler.Slurm == nil:
		return errNoSlurm
	case key == "bf_interval" && value == "-1":
		s.Scheduler.Slurm.Backfill = false
	case key == "sched_interval" && value == "-1":
		setNamed(s, "SchedulerParameters="+key, true)
	case isFollowed:
		return parameter.apply(s, value)
	case !hasName(otherParameters, key):
		setNamed(s, "SchedulerParameters="+key, value == "" || !isOff(value))
	}
	return nil
}

// setEpilog follows the pass that an Epilog's end asks for. No log has the time that it takes.
func setEpilog(s *site.Site, value string) error {
	if s.Scheduler.Slurm == nil {
		return errNoSlurm
	}
	s.Scheduler.Slurm.Epilog = !isOff(value)
	setNamed(s, "Epilog", !isOff(value))
	return nil
}

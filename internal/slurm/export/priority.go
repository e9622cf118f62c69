package export

import (
	"errors"
	"slices"
	"strings"

	"tracekit/job"
	"tracekit/replay/site"
)

var errNoMultifactor = errors.New("the site's priority has no factors; set PriorityType=priority/multifactor first")

var prioritySettings = []setting{
	{key: "PriorityType", apply: setPriorityType},
	ofPriority("PriorityFlags", setPriorityFlags),
	ofPriority("PriorityUsageResetPeriod", setUsageReset),
	ofPriority("PriorityWeightTRES", setResourceWeights),

	factor("PriorityCalcPeriod", parsePeriod, func(m *site.Multifactor) *job.Time { return &m.Period }),
	factor("PriorityDecayHalfLife", parseDuration, func(m *site.Multifactor) *job.Time { return &m.HalfLife }),
	factor("PriorityFavorSmall", parseYes, func(m *site.Multifactor) *bool { return &m.FavorSmall }),
	factor("PriorityMaxAge", parseMaxAge, func(m *site.Multifactor) *job.Time { return &m.MaxAge }),

	factor("PriorityWeightAge", parseWeight, func(m *site.Multifactor) *float64 { return &m.Age }),
	factor("PriorityWeightAssoc", parseWeight, func(m *site.Multifactor) *float64 { return &m.Association }),
	factor("PriorityWeightFairshare", parseWeight, func(m *site.Multifactor) *float64 { return &m.FairShare }),
	factor("PriorityWeightJobSize", parseWeight, func(m *site.Multifactor) *float64 { return &m.Size }),
	factor("PriorityWeightPartition", parseWeight, func(m *site.Multifactor) *float64 { return &m.Partition }),
	factor("PriorityWeightQOS", parseWeight, func(m *site.Multifactor) *float64 { return &m.QOS }),
}

// ofPriority is a setting that needs the multifactor priority.
func ofPriority(key string, apply func(*site.Site, string) error) setting {
	return setting{key: key, apply: func(s *site.Site, value string) error {
		if s.Multifactor == nil {
			return errNoMultifactor
		}
		return apply(s, value)
	}}
}

// factor is a setting that fills one field of the multifactor priority.
func factor[T any](key string, parse func(string) (T, error), of func(*site.Multifactor) *T) setting {
	return ofPriority(key, func(s *site.Site, text string) error {
		value, err := parse(text)
		if err == nil {
			*of(s.Multifactor) = value
		}
		return err
	})
}

func parseWeight(text string) (float64, error) {
	weight, err := parseCount(text)
	return float64(weight), err
}

func parsePeriod(text string) (job.Time, error) {
	period, err := parseDuration(text)
	if err == nil && period == 0 {
		err = errors.New("expected at least one minute")
	}
	return period, err
}

// parseMaxAge takes 0, with which every job has its full age at once, for the least that a site allows.
func parseMaxAge(text string) (job.Time, error) {
	if isUnlimited(text) {
		return 0, errDuration
	}
	age, err := parseDuration(text)
	return max(age, job.Second), err
}

func setPriorityType(s *site.Site, value string) error {
	switch strings.ToLower(value) {
	case "priority/basic":
		s.Multifactor = nil
		setLargestBilling(s, false)
		setNamed(s, "PriorityFlags", false)
		setNamed(s, "PriorityWeightTRES", false)
	case "priority/multifactor":
		if s.Multifactor == nil {
			s.Multifactor = site.DefaultMultifactor()
		}
	default:
		return errChoice(value, "priority/basic", "priority/multifactor")
	}
	return nil
}

var (
	// Fair Tree is the default, and no running job's priority matters without preemption.
	followedFlags = []string{
		"ACCRUE_ALWAYS", "CALCULATE_RUNNING", "FAIR_TREE", "MAX_TRES", "NO_NORMAL_ALL", "NO_NORMAL_ASSOC",
		"NO_NORMAL_PART", "NO_NORMAL_QOS", "SMALL_RELATIVE_TO_TIME",
	}
	lackingFlags = []string{"DEPTH_OBLIVIOUS", "INCR_ONLY", "MAX_TRES_GRES", "NO_FAIR_TREE", "NO_NORMAL_TRES"}
)

func setPriorityFlags(s *site.Site, value string) error {
	flags := list(strings.ToUpper(value))
	if slices.Contains(flags, "NO_NORMAL_ALL") {
		flags = append(flags, "NO_NORMAL_ASSOC", "NO_NORMAL_PART", "NO_NORMAL_QOS", "NO_NORMAL_TRES")
	}
	m := s.Multifactor
	m.AgeFromSubmit = slices.Contains(flags, "ACCRUE_ALWAYS")
	m.SizeOverTime = slices.Contains(flags, "SMALL_RELATIVE_TO_TIME")
	m.RawAssociation = slices.Contains(flags, "NO_NORMAL_ASSOC")
	m.RawPartition = slices.Contains(flags, "NO_NORMAL_PART")
	m.RawQOS = slices.Contains(flags, "NO_NORMAL_QOS")
	setLargestBilling(s, slices.Contains(flags, "MAX_TRES"))

	setNamed(s, "PriorityFlags", false)
	unknown := unknownWords{valid: slices.Concat(followedFlags, lackingFlags)}
	for _, flag := range flags {
		if slices.Contains(lackingFlags, flag) {
			setNamed(s, "PriorityFlags="+flag, true)
		} else if !slices.Contains(followedFlags, flag) {
			unknown.words = append(unknown.words, flag)
		}
	}
	return unknown.orNil()
}

func setLargestBilling(s *site.Site, largest bool) {
	for i := range s.Partitions {
		s.Partitions[i].Billing.Largest = largest
	}
}

func setUsageReset(s *site.Site, value string) error {
	periods := []string{"daily", "weekly", "monthly", "quarterly", "yearly", "none", "now"}
	switch period := strings.ToLower(value); {
	case period == "none" || period == "now": // NOW clears usage once, when the controller starts
		s.Multifactor.Reset = ""
	case slices.Contains(periods, period):
		s.Multifactor.Reset = period
	default:
		return errChoice(value, periods...)
	}
	return nil
}

// setResourceWeights reads a list such as CPU=1000,GRES/gpu=3000.
func setResourceWeights(s *site.Site, value string) error {
	setNamed(s, "PriorityWeightTRES", false)
	weights := map[site.Resource]float64{}
	for _, entry := range list(strings.ToLower(value)) {
		name, number, _ := strings.Cut(entry, "=")
		weight, err := parseScaled(strings.TrimPrefix(number, "-"))
		switch resource := resourceNames[name]; {
		case err != nil:
			return errors.New("expected a list such as CPU=1000,Mem=2000,GRES/gpu=3000")
		case resource == "" || strings.HasPrefix(number, "-"):
			setNamed(s, "PriorityWeightTRES="+name, weight != 0)
		default:
			weights[resource] = weight
		}
	}
	m := s.Multifactor
	m.Procs = weights[site.Procs]
	m.Memory = weights[site.Memory]
	m.GPUs = weights[site.GPUs]
	m.Nodes = weights[site.Nodes]
	return nil
}

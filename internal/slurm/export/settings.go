package export

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/words"
	"tracekit/job"
	"tracekit/replay/site"
)

// setting is a key of slurm.conf that bears on scheduling, with what it does to a site.
type setting struct {
	key   string
	apply func(s *site.Site, value string) error
}

// settings serves both the reader and [Set]. A type comes before the keys that need it.
var settings = slices.Concat(
	[]setting{
		{key: "SchedulerType", apply: setSchedulerType},
		{key: "SchedulerParameters", apply: setParameters},
		{key: "OverTimeLimit", apply: setOverTimeLimit},
		{key: "Epilog", apply: setEpilog},
		{key: "TopologyPlugin", apply: setTopology},
	},
	prioritySettings,
	lacking("BurstBufferType", "CompleteWait", "DefMemPerGPU", "DefMemPerNode", "EpilogSlurmctld",
		"FederationParameters", "JobSubmitPlugins", "Licenses", "MCSPlugin", "NodeFeaturesPlugins", "PowerPlugin",
		"PreemptMode", "PreemptType", "PrioritySiteFactorPlugin", "Prolog", "PrologSlurmctld", "ResvOverRun",
		"SuspendTime"),
)

// folderKeys decide what is read from other files, so a finished site cannot follow a change.
var folderKeys = []string{"AccountingStorageEnforce", "DefMemPerCPU", "SelectType", "SelectTypeParameters"}

func keysOf(table []setting) []string {
	keys := make([]string, len(table))
	for i, s := range table {
		keys[i] = s.key
	}
	return keys
}

func settingKeys() []string { return append(keysOf(settings), folderKeys...) }

func find(table []setting, key string) (setting, bool) {
	i := slices.IndexFunc(table, func(s setting) bool { return strings.EqualFold(s.key, key) })
	if i < 0 {
		return setting{}, false
	}
	return table[i], true
}

// Keys returns the names that [Set] can change: keys of slurm.conf, and of its SchedulerParameters.
func Keys() []string { return append(keysOf(settings), keysOf(parameters)...) }

// Set changes s as the line key=value of slurm.conf would. So SchedulerParameters replaces the
// whole list, while one of them alone, such as bf_window, leaves the others. Keys ignore case.
// Set reports whether the key is Slurm's. It writes through the pointers and slices of s.
func Set(s *site.Site, key, value string) (known bool, err error) {
	value = strings.Trim(strings.TrimSpace(value), `"`)
	found, isSetting := find(settings, key)
	switch {
	case isSetting:
		err = found.apply(s, value)
	case hasName(otherKeys, key) || hasName(otherParameters, key):
		err = errors.New("a replay does not depend on it, since the log has the jobs as Slurm accepted and ran them")
	case hasName(folderKeys, key):
		err = errors.New("it can only be changed in a copy of the export's folder")
	case hasName(parameterKeys(), key):
		err = setParameter(s, key, value)
	default:
		return false, nil
	}

	if err != nil {
		return true, fmt.Errorf("%s: %w", key, err)
	}
	slices.Sort(s.NotModelled)
	s.NotModelled = slices.Compact(s.NotModelled)
	return true, nil
}

// applySettings gives the site its priority and its scheduler.
func (r *reader) applySettings(c config) {
	r.site.Scheduler = site.Scheduler{Slurm: site.DefaultSlurm(), Grace: timeLimitCheck}
	r.site.Scheduler.Slurm.RoundEndUp = !c.isBefore(24, 11)
	if !c.isBefore(23, 11) {
		r.site.Multifactor = site.DefaultMultifactor()
	}

	for _, s := range settings {
		f, found := c.settings.field(s.key, s.key+"[0]") // scontrol numbers the keys that may be repeated
		if !found || isNull(f.value) {
			continue
		}
		err := s.apply(r.site, f.value)
		if unknown, is := errors.AsType[*unknownWords](err); is {
			for _, word := range unknown.words {
				nearest := words.Nearest(word, unknown.valid)
				r.warn(Warning{Kind: UnknownKey, At: f.at, Name: word, Nearest: nearest})
				r.name(s.key+"="+word, scope{})
			}
		} else if err != nil && !errors.Is(err, errNoMultifactor) { // Slurm too ignores those keys then
			r.failAt(f, err)
		}
	}
	r.nameNewSettings(c)
}

var schedulingKey = regexp.MustCompile(`(?i)^(preempt|priority|sched|select)`)

// nameNewSettings names the keys of later versions whose names suggest that they bear on scheduling.
func (r *reader) nameNewSettings(c config) {
	for _, f := range c.settings.fields {
		isNew := !hasName(settingKeys(), f.key) && !hasName(otherKeys, f.key)
		r.nameIf(isNew && schedulingKey.MatchString(f.key) && !isOff(f.value), f.key, scope{})
	}
}

// isBefore reports whether Slurm is older than a release. An unknown version counts as the newest,
// unless it has select/cons_res, which 23.11 dropped.
func (c config) isBefore(year, month int) bool {
	var version [2]int
	if _, err := fmt.Sscanf(c.settings.text("SLURM_VERSION"), "%d.%d", &version[0], &version[1]); err == nil {
		return slices.Compare(version[:], []int{year, month}) < 0
	}
	return strings.EqualFold(c.settings.text("SelectType"), "select/cons_res")
}

// unknownWords reports entries of a list that no known version of Slurm has. The others were applied.
type unknownWords struct{ words, valid []string }

func (e *unknownWords) Error() string {
	return fmt.Sprintf("%s is unknown; did you mean %s?", lines.Quote(e.words[0]), words.Nearest(e.words[0], e.valid))
}

func (e *unknownWords) orNil() error {
	if e.words == nil {
		return nil
	}
	return e
}

func errChoice(value string, valid ...string) error { return errors.New(words.Suggest(value, valid)) }

// lacking returns settings that are only named as not modelled, unless they are turned off.
func lacking(keys ...string) []setting {
	table := make([]setting, len(keys))
	for i, key := range keys {
		table[i] = setting{key: key, apply: func(s *site.Site, value string) error {
			setNamed(s, key, !isOff(value))
			return nil
		}}
	}
	return table
}

// setNamed adds a setting to those that are not modelled, or takes it out with all its entries.
func setNamed(s *site.Site, name string, isOn bool) {
	s.NotModelled = slices.DeleteFunc(s.NotModelled, func(old string) bool {
		return old == name || strings.HasPrefix(old, name+"=")
	})
	if isOn {
		s.NotModelled = append(s.NotModelled, name)
	}
	if len(s.NotModelled) == 0 {
		s.NotModelled = nil
	}
}

func setTopology(s *site.Site, value string) error {
	isFlat := isOff(value) || hasName([]string{"topology/default", "topology/flat"}, value)
	setNamed(s, "TopologyPlugin", !isFlat)
	return nil
}

// timeLimitCheck is how often Slurm looks for jobs that are past their limit.
const timeLimitCheck = 30 * job.Second

func setOverTimeLimit(s *site.Site, value string) error {
	const longest = 65535 // minutes, which is how Slurm stores UNLIMITED
	minutes, err := parseCount(strings.TrimSuffix(value, " min"))
	if isUnlimited(value) {
		minutes, err = longest, nil
	}
	if err != nil {
		return err
	}
	s.Scheduler.Grace = timeLimitCheck + job.Time(min(minutes, longest))*job.Minute
	return nil
}

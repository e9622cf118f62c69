package export

import (
	"cmp"
	"slices"
	"strings"

	"tracekit/job"
	"tracekit/replay/site"
)

// traits is what decides whether a setting touches a job.
type traits struct {
	partition, qos, account, user string
	options                       string
	hasGPUs, lacksMemory          bool
	isEarly                       bool // whether usage from before the log, which is unknown, would bear on it
	ranOver, isLate               bool
}

// has reports whether the job has an option. A name that ends in = asks for one with a value.
func (t traits) has(option string) bool {
	return slices.ContainsFunc(strings.Fields(t.options), func(word string) bool {
		return word == option || strings.HasSuffix(option, "=") && strings.HasPrefix(word, option)
	})
}

// jobKind is the jobs with the same traits.
type jobKind struct {
	traits
	scopes []scope // that they are in; one without a name is not recorded
	jobs   int
}

// lateAfter allows for the moment that Slurm takes to accept a job.
const lateAfter = 5 * job.Second

func jobKinds(s *site.Site, t *job.Table) []jobKind {
	names := t.Names()
	earlyUntil := withoutUsageUntil(s, t)
	counts := map[traits]int{}
	for _, j := range t.All() {
		d := t.Details(j)
		isExplained := d.Dependency != job.Unknown || d.ArrayLimit > 0 || d.Reservation != job.Unknown
		counts[traits{
			partition:   names.Text(j.Partition),
			qos:         names.Text(d.QOS),
			account:     names.Text(d.Account),
			user:        names.Text(j.User),
			options:     names.Text(d.Options),
			hasGPUs:     d.GPUs > 0,
			lacksMemory: j.RequestedMemory < 0,
			isEarly:     j.Submit < earlyUntil,
			ranOver:     j.RequestedTime > 0 && j.Run > j.RequestedTime,
			isLate:      s.Holds == site.NoHolds && !isExplained && d.Eligible > max(d.Begin, 0)+lateAfter,
		}]++
	}

	parents := map[string]string{}
	for _, a := range s.Accounts {
		parents[a.Name] = a.Parent
	}
	var kinds []jobKind
	for k, jobs := range counts {
		scopes := []scope{{}, {kind: inQOS, name: k.qos}, {kind: inAccount, name: k.account}}
		for partition := range strings.SplitSeq(k.partition, ",") {
			scopes = append(scopes, scope{kind: inPartition, name: partition})
		}
		association := scope{kind: inAssociation}
		if k.account != "" && k.user != "" {
			association.name = k.user + "@" + k.account
		}
		scopes = append(scopes, association)
		for name, depth := parents[k.account], 0; name != "" && depth < len(parents); depth++ {
			scopes = append(scopes, scope{kind: inAccount, name: name})
			name = parents[name]
		}
		kinds = append(kinds, jobKind{traits: k, scopes: scopes, jobs: jobs})
	}
	return kinds
}

// withoutUsageUntil returns the time up to which usage from before the log would still have half
// its weight. It is unknown if the site needs none or has some, or the log has the cluster's first job.
func withoutUsageUntil(s *site.Site, t *job.Table) job.Time {
	m := s.Multifactor
	if m == nil || m.FairShare == 0 || m.WarmUp > 0 {
		return job.Unknown
	}
	for _, a := range s.Accounts {
		if slices.ContainsFunc(a.Users, func(u site.User) bool { return u.Usage > 0 }) {
			return job.Unknown
		}
	}
	for _, j := range t.All() {
		if id := t.Names().Text(j.ID); id == "1" || strings.HasPrefix(id, "1_") {
			return job.Unknown
		}
	}
	first, _ := t.Span()
	return first + cmp.Or(m.HalfLife, job.MaxTime)
}

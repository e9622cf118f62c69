package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tracekit/job"
	"tracekit/replay/site"
)

// A name in a site's NotModelled is a setting in Slurm's words, such as PreemptType or
// PriorityFlags=NO_FAIR_TREE, and perhaps where it is set: "GrpWall in qos long".
// These are the names of what Slurm has no one word for.
const (
	boundGPUs       = "GPUsBoundToSockets"
	mixedGPUs       = "MixedGPUTypes"
	partitionShares = "SharesByPartition"
	splitQOS        = "QOSOfJobsAndPartition"
	nestedUser      = "UserInNestedAccounts"
	unknownNodes    = "ReservationWithoutNodes"
	partialNodes    = "ReservationOfCores"
	lateEligible    = "LateEligible"
)

// scope is where a setting is set. The zero value is the whole site.
type scope struct{ kind, name string }

// The kinds of scope.
const (
	inPartition   = "partition"
	inQOS         = "qos"
	inAccount     = "account"
	inAssociation = "association" // named user@account
	inReservation = "reservation"
)

func scopeOf(association record) scope {
	if user := association.text("User"); user != "" {
		return scope{kind: inAssociation, name: user + "@" + association.text("Account")}
	}
	return scope{kind: inAccount, name: association.text("Account")}
}

// name notes that a setting is not modelled.
func (r *reader) name(setting string, scopes ...scope) {
	for _, in := range scopes {
		name := setting
		if in != (scope{}) {
			name += " in " + in.kind + " " + in.name
		}
		r.site.NotModelled = append(r.site.NotModelled, name)
	}
}

func (r *reader) nameIf(isSet bool, setting string, scopes ...scope) {
	if isSet {
		r.name(setting, scopes...)
	}
}

// Item is something that bears on scheduling, and that a replay does not follow.
type Item struct {
	// Name is a setting, such as PreemptType, or an option of jobs, such as --constraint.
	Name  string
	Topic Topic
	Where []string // such as "partition debug"; empty for the whole site

	// Jobs is how many of the log's Total jobs it touches, or [job.Unknown].
	Jobs, Total int
}

// NotModelled returns what the site or the log shows and a replay leaves out. Those items that
// touch the most jobs come first, then those of which that is unknown, then those that touch none.
func NotModelled(s *site.Site, t *job.Table) []Item {
	scopes := map[string][]scope{}
	for _, name := range s.NotModelled {
		setting, where, _ := strings.Cut(name, " in ")
		kind, place, _ := strings.Cut(where, " ")
		if !slices.Contains([]string{inPartition, inQOS, inAccount, inAssociation, inReservation}, kind) {
			setting, kind, place = name, "", ""
		}
		scopes[setting] = append(scopes[setting], scope{kind: kind, name: place})
	}

	kinds := jobKinds(s, t)
	var items []Item
	for _, name := range slices.Sorted(maps.Keys(scopes)) {
		items = append(items, itemOf(name, scopes[name], kinds))
	}
	for _, name := range logNames {
		if item := itemOf(name, []scope{{}}, kinds); item.Jobs > 0 {
			items = append(items, item)
		}
	}

	rank := func(item Item) float64 {
		if item.Jobs == job.Unknown {
			return 0.5
		}
		return float64(item.Jobs)
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(rank(b), rank(a)) })
	return items
}

func itemOf(name string, scopes []scope, kinds []jobKind) Item {
	rule := ruleFor(name)
	item := Item{Name: name, Topic: rule.topic}
	isIn := map[scope]bool{}
	for _, in := range scopes {
		isIn[in] = true
		if in.kind == inReservation { // it takes nodes from jobs that the log does not point out
			item.Topic, rule.touches = Reservations, nil
		}
	}
	for _, in := range scopes {
		if !isIn[scope{}] {
			item.Where = append(item.Where, in.kind+" "+in.name)
		}
	}

	isKnown := rule.touches != nil
	for _, k := range kinds {
		item.Total += k.jobs
		isKnown = isKnown && (isIn[scope{}] || !slices.Contains(k.scopes, scope{kind: scopes[0].kind}))
		if isKnown && slices.ContainsFunc(k.scopes, func(in scope) bool { return isIn[in] }) && rule.touches(k.traits) {
			item.Jobs += k.jobs
		}
	}
	// Options in a job's script are not recorded, so a log that shows none proves nothing.
	if !isKnown || item.Jobs == 0 && rule.mayBeHidden {
		item.Jobs = job.Unknown
	}
	return item
}

// traits is what decides whether a setting touches a job.
type traits struct {
	partition, qos, account, user string
	options                       string
	hasGPUs, lacksMemory          bool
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

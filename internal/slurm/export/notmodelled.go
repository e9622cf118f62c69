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
	earlierUsage    = "UsageBeforeLog"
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
			scopes[name] = append(scopes[name], scope{})
			continue
		}
		scopes[setting] = append(scopes[setting], scope{kind: kind, name: place})
	}

	kinds := jobKinds(s, t)
	var items []Item
	for _, name := range slices.Sorted(maps.Keys(scopes)) {
		items = append(items, itemOf(name, scopes[name], kinds))
	}
	for _, name := range logNames {
		isFollowed := name == "--nice" && s.Multifactor != nil
		if item := itemOf(name, []scope{{}}, kinds); item.Jobs > 0 && !isFollowed {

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

package export

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tracekit/replay/site"
)

// limitColumn is a column of sacctmgr that holds a limit.
type limitColumn struct {
	name     string
	per      site.Scope
	resource site.Resource // empty for a list such as cpu=40,mem=1T
	kind     string        // the limit that it replaces at later levels, if not that of its own name
}

var (
	sharedLimits = []limitColumn{
		{name: "GrpJobs", resource: site.Jobs},
		{name: "GrpTRES"},
		{name: "MaxTRES", per: site.PerJob},
		{name: "MaxWall", per: site.PerJob, resource: site.Time},
	}
	associationLimits = slices.Concat(sharedLimits, []limitColumn{
		{name: "MaxJobs", per: site.PerAssociation, resource: site.Jobs},
	})
	qosLimits = slices.Concat(sharedLimits, []limitColumn{
		{name: "MaxJobsPU", per: site.PerUser, resource: site.Jobs, kind: "MaxJobs"},
		{name: "MaxTRESPU", per: site.PerUser},
		{name: "MaxJobsPA", per: site.PerAccount, resource: site.Jobs},
		{name: "MaxTRESPA", per: site.PerAccount},
	})
)

// otherColumns are read elsewhere, or do not bear on a replay. Any column that is neither here
// nor a limit is named as not modelled wherever it has a value.
var otherColumns = strings.Fields(`Account Cluster Comment DefQOS Descr Flags GraceTime ID LFT Lineage MinTRES Name
	ParentID ParID ParentName Partition Preempt PreemptExemptTime PreemptMode Priority QOS QOS_RAW RGT Share
	UsageFactor User`)

// The levels at which a limit may be set. The first that sets it decides.
const (
	overPartitionLevel = iota // the job's QOS, if that has the flag OverPartQOS
	partitionLevel
	qosLevel
	associationLevel // a user's; those of accounts follow, from the bottom up
)

// addQOSLimits adds each limit of a QOS for its own jobs, and for the partitions that have it.
func (r *reader) addQOSLimits(c config, rows, associations []record) {
	partitionsWith := map[string][]string{}
	for _, p := range c.partitions {
		name := strings.ToLower(p.text("QOS"))
		isListed := slices.ContainsFunc(r.site.QOS, func(q site.QOS) bool { return q.Name == name })
		if name != "" && !isListed && c.hasDatabase() {
			r.fail(p.at, "the QOS %q is not in %s; make that with: %s", name, qosFile, Command(qosFile))
		}
		partitionsWith[name] = append(partitionsWith[name], p.text("PartitionName"))
	}

	for _, row := range rows {
		name, flags := row.text("Name"), list(row.text("Flags"))
		partitions := partitionsWith[name]
		scopes := []scope{{kind: inQOS, name: name}}
		for _, partition := range partitions {
			scopes = append(scopes, scope{kind: inPartition, name: partition})
		}
		r.nameOtherLimits(row, qosLimits, scopes...)

		level := qosLevel
		if hasName(flags, "OverPartQOS") {
			level = overPartitionLevel
		}
		for _, column := range qosLimits {
			if column.resource == "" && hasName(flags, "Relative") {
				continue // these are percentages, and the flag is named
			}
			for _, limit := range r.limitsIn(row, column, scopes...) {
				r.addLimit(limit, site.Filter{QOS: []string{name}}, level)
				if partitions == nil {
					continue
				}
				r.addLimit(limit, site.Filter{Partitions: partitions}, partitionLevel)
				r.nameIf(limit.Per != site.PerJob && isGranted(name, associations), splitQOS, scopes[0])
			}
		}
	}
}

// isGranted reports whether any association may submit jobs with a QOS.
func isGranted(qos string, associations []record) bool {
	return slices.ContainsFunc(associations, func(row record) bool { return hasName(list(row.text("QOS")), qos) })
}

// addAssociationLimits leaves out the values that sacctmgr shows only because they are inherited.
func (r *reader) addAssociationLimits(t associationTree) {
	deepest := 0
	for name := range t.accounts {
		deepest = max(deepest, len(t.above(name)))
	}
	for _, row := range t.rows {
		accounts := t.above(row.text("Account"))
		level := associationLevel
		if row.text("User") == "" && len(accounts) > 0 {
			level += 1 + deepest - len(accounts)
			accounts = accounts[1:]
		}
		own := t.withoutInherited(row, accounts)
		if m := r.site.Multifactor; m != nil && len(accounts) == 0 {
			m.MaxAgingJobs = r.count(own, "MaxJobsAccrue")
			delete(own.fields, "maxjobsaccrue")
		}
		r.nameOtherLimits(own, associationLimits, scopeOf(row))

		for _, column := range associationLimits {
			for _, limit := range r.limitsIn(own, column, scopeOf(row)) {
				if column.per == site.AllJobs { // every account on the way up must have room
					r.addLimit(limit, r.jobsOf(t, row), associationLevel)
				} else {
					r.addLimit(limit, r.jobsOf(t, row), level)
				}
			}
		}
	}
}

func (t associationTree) withoutInherited(row record, accounts []string) record {
	own := record{at: row.at}
	for key, f := range row.fields {
		above := t.inherited(accounts, key)
		if strings.HasPrefix(key, "grp") || f.value != above.text(key) {
			own.set(f)
		}
	}
	return own
}

// jobsOf returns the jobs of an association. One for a partition takes those from the user's other.
func (r *reader) jobsOf(t associationTree, row record) site.Filter {
	account, user := row.text("Account"), row.text("User")
	jobs := site.Filter{Accounts: []string{account}}
	if user == "" {
		return jobs
	}
	jobs.Users = []string{user}

	var taken []string
	for _, other := range t.users[user] {
		if other.text("Account") != account {
			r.nameIf(slices.Contains(t.above(other.text("Account")), account), nestedUser, scopeOf(other))
		} else if partition := other.text("Partition"); partition != "" {
			taken = append(taken, partition)
		}
	}
	if partition := row.text("Partition"); partition != "" {
		jobs.Partitions = []string{partition}
	} else if taken != nil {
		for _, p := range r.site.Partitions {
			if !slices.Contains(taken, p.Name) {
				jobs.Partitions = append(jobs.Partitions, p.Name)
			}
		}
	}
	return jobs
}

func (r *reader) addLimit(limit site.Limit, jobs site.Filter, level int) {
	limit.Jobs = jobs
	limit.Level = level
	r.site.Limits = append(r.site.Limits, limit)
}

// limitsIn returns the limits in one cell, without their jobs and level.
func (r *reader) limitsIn(row record, column limitColumn, scopes ...scope) []site.Limit {
	f, _ := row.field(column.name)
	if isUnlimited(f.value) {
		return nil
	}
	kind := cmp.Or(column.kind, column.name)
	limit := site.Limit{Per: column.per, Resource: column.resource, Kind: kind, Strict: true}
	switch column.resource {
	case site.Jobs:
		limit.Max = float64(r.count(row, column.name))
		return []site.Limit{limit}
	case site.Time:
		limit.Max = parsed(r, row, parseDuration, 0, column.name).Seconds()
		return []site.Limit{limit}
	}

	var limits []site.Limit
	for _, entry := range list(f.value) {
		name, value, _ := strings.Cut(entry, "=")
		amount, power, err := parseAmount(value)
		if err != nil {
			r.failAt(f, err)
		}
		limit.Resource = resourceNames[strings.ToLower(name)]
		limit.Kind = column.name + " " + strings.ToLower(name)
		if limit.Resource == site.Memory {
			power = cmp.Or(power, mibPower) - mibPower
		}
		limit.Max = math.Ldexp(amount, 10*power)

		// Slurm counts a node once, however many of the jobs share it. A site counts it for each.
		isSumOfNodes := limit.Resource == site.Nodes && column.per != site.PerJob
		r.nameIf(limit.Resource == "" || isSumOfNodes, column.name+"="+name, scopes...)
		if limit.Resource != "" {
			limits = append(limits, limit)
		}
	}
	return limits
}

func (r *reader) nameOtherLimits(row record, followed []limitColumn, scopes ...scope) {
	for _, f := range row.fields {
		isThis := func(c limitColumn) bool { return strings.EqualFold(c.name, f.key) }
		isKnown := slices.ContainsFunc(followed, isThis) || hasName(otherColumns, f.key)
		r.nameIf(!isKnown && !isUnlimited(f.value), f.key, scopes...)
	}
}

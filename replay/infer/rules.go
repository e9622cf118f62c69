package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tracekit/job"
	"tracekit/replay/site"
)

// This file turns the limits and outages of a site into gates of the jobs.

// adopt takes the rules of a site that is given.
func (h *history) adopt(s *site.Site) error {
	var moments []site.Moment
	for _, l := range s.Limits {
		moments = append(moments, l.From, l.To)
	}
	for _, o := range s.Outages {
		moments = append(moments, o.Start, o.End)
	}
	for _, m := range moments {
		if _, ok := m.On(h.table); !ok {
			return errors.New("the site has dates, but the log has none; give its times in seconds on the log's clock")
		}
	}

	h.site = &site.Site{Procs: s.TotalProcs(), Nodes: s.Nodes, Accounts: s.Accounts}
	h.addLimits(s.Limits)
	h.addOutages(s.Outages)
	return nil
}

// period puts two moments on the log's clock. The zero value of the second sets no bound.
func (h *history) period(start, end site.Moment) (from, to job.Time) {
	from, _ = start.On(h.table)
	to, _ = end.On(h.table)
	return from, cmp.Or(to, never)
}

// picker returns a function that tells which jobs a filter takes.
func (h *history) picker(f site.Filter) func(*record) bool {
	lists := [labels][]string{
		byUser:      f.Users,
		byGroup:     f.Groups,
		byAccount:   h.withAccountsBelow(f.Accounts),
		byQueue:     f.Queues,
		byPartition: f.Partitions,
		byQOS:       f.QOS,
	}
	var taken [labels][]job.Name
	for kind, list := range lists {
		taken[kind] = h.namesOf(label(kind), list)
	}

	return func(j *record) bool {
		for kind := range taken {
			if len(lists[kind]) > 0 && !slices.Contains(taken[kind], j.names[kind]) {
				return false
			}
		}
		return j.procs >= f.MinProcs && j.procs <= cmp.Or(f.MaxProcs, j.procs) &&
			j.length >= f.MinTime && j.length <= cmp.Or(f.MaxTime, j.length)
	}
}

// namesOf also knows a numbered queue or partition by its label in the log's header.
func (h *history) namesOf(kind label, texts []string) []job.Name {
	var names []job.Name
	for _, text := range texts {
		if name, known := h.table.Names().Lookup(text); known {
			names = append(names, name)
		}
	}
	key := map[label]string{byQueue: "Queue", byPartition: "Partition"}[kind]
	if key == "" || len(texts) == 0 {
		return names
	}
	for name, text := range h.table.Header.Labels(key) {
		if slices.Contains(texts, text) {
			names = append(names, name)
		}
	}
	return names
}

func (h *history) withAccountsBelow(accounts []string) []string {
	if slices.Contains(accounts, "root") {
		return nil
	}
	accounts = slices.Clone(accounts)
	for i := 0; i < len(accounts); i++ {
		for _, a := range h.site.Accounts {
			if a.Parent == accounts[i] {
				accounts = append(accounts, a.Name)
			}
		}
	}
	return accounts
}

// narrowed returns f with a name added to one of its lists.
func (h *history) narrowed(f site.Filter, kind label, name job.Name) site.Filter {
	list := [labels]*[]string{
		byUser:      &f.Users,
		byGroup:     &f.Groups,
		byAccount:   &f.Accounts,
		byQueue:     &f.Queues,
		byPartition: &f.Partitions,
		byQOS:       &f.QOS,
	}[kind]
	if list != nil {
		*list = append(*list, h.text(name))
	}
	return f
}

// scopeLabels has the names by which each scope adds jobs up.
var scopeLabels = map[site.Scope][2]label{
	site.PerUser:        {byUser},
	site.PerGroup:       {byGroup},
	site.PerAccount:     {byAccount},
	site.PerAssociation: {byUser, byAccount},
}

// amountOf returns 0 for nodes and memory, which a pool does not count.
func (j *record) amountOf(r site.Resource) int {
	switch r {
	case site.Jobs:
		return 1
	case site.Procs:
		return j.procs
	case site.GPUs:
		return j.gpus
	case site.Time:
		return int(j.length / job.Second)
	}
	return 0
}

// addLimits must be given all the limits of a kind at once.
func (h *history) addLimits(limits []site.Limit) {
	h.site.Limits = append(h.site.Limits, limits...)
	for _, l := range limits {
		var overriding []func(*record) bool
		for _, other := range limits {
			if l.Kind != "" && other.Kind == l.Kind && other.Level < l.Level {
				overriding = append(overriding, h.picker(other.Jobs))
			}
		}
		if l.Per != site.PerJob {
			h.addLimit(l, overriding)
		}
	}
}

func (h *history) addLimit(l site.Limit, overriding []func(*record) bool) {
	from, to := h.period(l.From, l.To)
	takes := h.picker(l.Jobs)
	scope := scopeLabels[l.Per]
	bySubject := map[[2]job.Name][]*record{}
	for i := range h.jobs {
		j := &h.jobs[i]
		if j.end > from && j.ready < to && takes(j) && j.amountOf(l.Resource) > 0 && j.names[scope[0]] != job.Unknown {
			subject := [2]job.Name{j.names[scope[0]], j.names[scope[1]]}
			bySubject[subject] = append(bySubject[subject], j)
		}
	}

	isRoom := l.ForProcs > 0
	for _, jobs := range bySubject {
		spans := make([]span, 0, len(jobs))
		for _, j := range jobs {
			// At the very instant of a start, the gate shows what the scheduler saw before it.
			counted := max(j.start+job.Millisecond, from)
			spans = append(spans, span{from: counted, to: min(j.end, to), amount: j.amountOf(l.Resource)})
		}
		inUse := newSteps(spans)
		for _, j := range jobs {
			isExempt := slices.ContainsFunc(overriding, func(takes func(*record) bool) bool { return takes(j) })
			if !isExempt {
				bound := max(int(l.Max)-j.amountOf(l.Resource), 0)
				j.addGate(gate{amount: inUse, bound: bound, whole: isRoom, isRoom: isRoom})
			}
		}
	}
}

// addGate leaves out a gate that is open all the time that j waits.
func (j *record) addGate(g gate) {
	until := j.start
	if g.whole {
		until += j.length
	}
	if j.ready < j.start && g.amount.firstAbove(j.ready, g.bound) < until {
		j.gates = append(j.gates, g)
	}
}

// addOutages must be given all those of a part of the machine at once.
func (h *history) addOutages(outages []site.Outage) {
	h.site.Outages = append(h.site.Outages, outages...)

	// Outages that stop the same jobs in the same way share a gate.
	type closure struct {
		site.Outage
		spans []span
	}
	closures := map[string]*closure{}
	var keys []string
	var out []span
	for _, o := range outages {
		from, to := h.period(o.Start, o.End)
		if procs := h.procsOut(o); procs > 0 {
			out = append(out, span{from: from, to: to, amount: procs})
			continue
		}
		key := fmt.Sprint(o.Jobs, o.Drain)
		if closures[key] == nil {
			closures[key] = &closure{Outage: o}
			keys = append(keys, key)
		}
		closures[key].spans = append(closures[key].spans, span{from: from, to: to, amount: 1})
	}

	if len(out) > 0 {
		h.countBusy(out)
	}
	for _, key := range keys {
		c := closures[key]
		closed := gate{amount: newSteps(c.spans), whole: c.Drain}
		takes := h.picker(*cmp.Or(c.Jobs, &site.Filter{}))
		for i := range h.jobs {
			if j := &h.jobs[i]; takes(j) {
				j.addGate(closed)
			}
		}
	}
}

// procsOut returns 0 for an outage that is not one of a part of the machine.
func (h *history) procsOut(o site.Outage) int {
	procs := o.Procs
	for _, r := range o.Nodes {
		for _, class := range h.site.Nodes {
			if class.Name == r.Class {
				last := min(cmp.Or(r.Last, class.Count), class.Count)
				procs += class.Procs * max(last-max(r.First, 1)+1, 0)
			}
		}
	}
	return procs
}

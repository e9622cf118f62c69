package export

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"tracekit/internal/logs/hostlist"
	"tracekit/replay/site"
)

// harmlessReservationFlags say how a reservation's nodes were chosen, or who may change it.
var harmlessReservationFlags = []string{
	"ALL_NODES", "IGNORE_JOBS", "MAINT", "NO_HOLD_JOBS_AFTER_END", "PART_NODES", "SPEC_NODES", "STATIC", "USER_DELETE",
}

// readReservations takes those that have not ended from scontrol, and the others from sacctmgr.
func (r *reader) readReservations(c config) {
	if r.err != nil {
		return
	}
	current := r.readShown(reservationsFile, "ReservationName")
	_, past, found := r.readTable(pastReservationsFile, "Name", "TimeStart", "TimeEnd")
	if current == nil {
		r.warn(Warning{Kind: MissingFile, Name: reservationsFile})
	}
	if !found && c.hasDatabase() {
		r.warn(Warning{Kind: MissingFile, Name: pastReservationsFile})
	}

	var shown []site.Outage
	for _, described := range current {
		o := r.periodOf(described)
		shown = append(shown, o)
		r.addReservation(o, described)
	}
	for _, row := range r.ofCluster(c, past) {
		o := r.periodOf(row)
		for _, same := range shown {
			if same.Name == o.Name && same.Start.Date.Before(o.End.Date) && o.Start.Date.Before(same.End.Date) {
				o.End = same.Start
			}
		}
		r.addReservation(o, row)
	}
}

func (r *reader) periodOf(described record) site.Outage {
	start := parsed(r, described, parseDate, time.Time{}, "StartTime", "TimeStart")
	end := parsed(r, described, parseDate, time.Time{}, "EndTime", "TimeEnd")
	if start.IsZero() {
		r.fail(described.at, "the time of its start is missing")
	}
	return site.Outage{
		Name:  described.text("ReservationName", "Name"),
		Start: site.Moment{Date: start, Local: true},
		End:   site.Moment{Date: end, Local: true},
	}
}

// addReservation leaves out, and names, one that does not hold known whole nodes for a fixed time.
func (r *reader) addReservation(o site.Outage, described record) {
	if !o.End.Date.After(o.Start.Date) {
		return // it was deleted before it began
	}
	in := scope{kind: inReservation, name: o.Name}
	flags := list(described.text("Flags"))
	for _, flag := range flags {
		flag, _, _ = strings.Cut(flag, "=")
		r.nameIf(!hasName(harmlessReservationFlags, flag), "Flags="+flag, in)
	}

	reserved := 0
	for _, entry := range list(described.text("TRES")) {
		if count, isProcs := strings.CutPrefix(entry, "cpu="); isProcs {
			reserved, _ = parseCount(count) // 0 if it is not known
		}
	}
	names := parsed(r, described, hostlist.Expand, nil, "Nodes", "NodeNames", "NodeName", "NodeList")
	var procs int
	o.Nodes, procs = r.rangesOf(names, described.at)
	o.Drain = true

	switch {
	case hasName(flags, "TIME_FLOAT"):
	case names == nil && reserved == 0:
		r.name("Licenses", in)
	case names == nil && reserved < r.site.TotalProcs():
		r.name(unknownNodes, in)
	case reserved > 0 && reserved < procs:
		r.name(partialNodes, in)
	case names == nil || o.Nodes != nil:
		r.addOutage(o)
	}
}

// addOutage joins o to a reservation that it continues: sacctmgr begins a new row at each change.
func (r *reader) addOutage(o site.Outage) {
	for i := range r.site.Outages {
		other := &r.site.Outages[i]
		switch {
		case other.Name != o.Name || !slices.Equal(other.Nodes, o.Nodes):
		case other.End == o.Start:
			other.End = o.End
			return
		case other.Start == o.End:
			other.Start = o.Start
			return
		}
	}
	r.site.Outages = append(r.site.Outages, o)
}

// rangesOf returns those of the named nodes that the site has, and their processors.
func (r *reader) rangesOf(names []string, at Place) (ranges []site.NodeRange, procs int) {
	gone := ""
	for _, name := range names {
		h, known := r.hosts[name]
		procs += h.procs
		switch last := len(ranges) - 1; {
		case !known:
			gone = name
		case last >= 0 && ranges[last].Class == h.class && ranges[last].Last == h.number-1:
			ranges[last].Last++
		default:
			ranges = append(ranges, site.NodeRange{Class: h.class, First: h.number, Last: h.number})
		}
	}
	if gone == "" {
		return ranges, procs
	}

	file := Place{File: at.File}
	i := slices.IndexFunc(r.warnings, func(w Warning) bool { return w.Kind == UnknownNodes && w.At == file })
	if i < 0 {
		r.warn(Warning{Kind: UnknownNodes, At: file, Name: gone, Count: 1})
	} else {
		r.warnings[i].Count++
	}
	return ranges, procs
}

// downState matches the states in which a node takes no job. POWERED_DOWN is not one of them.
var downState = regexp.MustCompile(`(?i)(^|\+)(DOWN|DRAIN|DRNG|FAIL|FUTURE|MAINT|INVAL)`)

// readEvents makes an outage of the nodes that were down or drained for the same time.
func (r *reader) readEvents(c config) {
	if r.err != nil {
		return
	}
	_, rows, found := r.readTable(eventsFile, "NodeName", "TimeStart", "TimeEnd", "State")
	if !found {
		isDown := func(n record) bool {
			state := strings.ToUpper(n.text("State"))
			isKnownOtherwise := strings.Contains(state, "FUTURE") || strings.Contains(state, "MAINT")
			return downState.MatchString(state) && !isKnownOtherwise
		}
		r.nameIf(c.hasDownNodes || slices.ContainsFunc(c.nodes, isDown), "DownNodes", scope{})
		if c.hasDatabase() {
			r.warn(Warning{Kind: MissingFile, Name: eventsFile})
		}
		return
	}

	var exported time.Time
	var periods [][2]site.Moment
	nodesOut := map[[2]site.Moment][]string{}
	for _, row := range r.ofCluster(c, rows) {
		if row.text("NodeName") == "" || !downState.MatchString(row.text("State")) {
			continue
		}
		o := r.periodOf(row)
		if o.End.Date.IsZero() {
			if exported.IsZero() {
				exported = r.readDate(row.at)
			}
			o.End.Date = exported
		}
		period := [2]site.Moment{o.Start, o.End}
		if nodesOut[period] == nil && o.End.Date.After(o.Start.Date) {
			periods = append(periods, period)
		}
		nodesOut[period] = append(nodesOut[period], row.text("NodeName"))
	}

	for _, period := range periods {
		names := slices.SortedFunc(slices.Values(nodesOut[period]), compareHosts)
		if nodes, _ := r.rangesOf(names, Place{File: eventsFile}); nodes != nil {
			r.site.Outages = append(r.site.Outages, site.Outage{Start: period[0], End: period[1], Nodes: nodes})
		}
	}
}

// readDate returns the time of the export, up to which a node that is still down is known to be so.
func (r *reader) readDate(needer Place) time.Time {
	text := r.readLines(dateFile)
	if text == nil {
		r.fail(needer, "this node is still down, so the time of the export is needed; write it with: %s",
			Command(dateFile))
		return time.Time{}
	}
	date, err := parseDate(text[0].text)
	if err != nil || date.IsZero() {
		r.fail(text[0].at, "%v", cmp.Or(err, errDate))
	}
	return date
}

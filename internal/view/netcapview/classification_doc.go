package netcapview

import (
	"fmt"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/nodes"
	"tracekit/netcap"
)

// Doc implements view.Result.
func (r Classification) Doc() *table.Doc {
	counts := map[netcap.State]int{}
	var known, unknown []netcap.Node
	for _, n := range r.Nodes {
		counts[n.State]++
		if n.State == netcap.Unknown {
			unknown = append(unknown, n)
		} else {
			known = append(known, n)
		}
	}

	d := new(table.Doc)
	basis := fmt.Sprintf("the %s of %s packets", r.Calibration.Method, r.Calibration.Traffic)
	columns := "Unavailable is a share of the classified windows. Age is the time from the last one to the " +
		"end of the capture."
	if r.Calibration.Method == netcap.Idle {
		basis = "the silences of their beacons"
		columns = "The state, the load and the free CPUs are those of the capture's last second."
	}
	headline := fmt.Sprintf("%s: %s, by %s.", r.Capture.name(), describeStates(counts), basis)
	d.Paragraph(headline)
	if len(known) > 0 {
		d.Table(r.statesTable(listed(known), headline))
		noteUnlisted(d, len(known), "node")
	}
	if len(unknown) > 0 {
		d.Table(reasonsTable(listed(unknown)))
		noteUnlisted(d, len(unknown), "node")
	}
	if r.ListWindows && r.Tally.Windows > 0 {
		r.addWindows(d)
	}
	if len(known) > 0 {
		d.Paragraph(columns + " In the latest windows, _ is available, # unavailable and ? unknown.")
	}
	return d
}

func describeStates(counts map[netcap.State]int) string {
	return fmt.Sprintf("%s available, %s unavailable and %s unknown",
		units.Plural(counts[netcap.Available], "node"),
		units.Count(counts[netcap.Unavailable]),
		units.Count(counts[netcap.Unknown]))
}

func (r Classification) statesTable(known []netcap.Node, caption string) *table.Table {
	// The marks share 46 columns with the longest address, so that a row fits a terminal.
	const minMarks, maxMarks, sharedWidth = 14, 32, 46
	marks := maxMarks
	for _, n := range known {
		marks = max(minMarks, min(marks, sharedWidth-len(n.Address.String())))
	}

	columns := table.Columns(2, "node", "state", "sure", "windows", "unavailable", "age")
	if r.Calibration.Method == netcap.Idle {
		columns = table.Columns(2, "node", "state", "sure", "windows", "load", "free CPUs")
	}
	t := &table.Table{Caption: caption, Columns: append(columns, table.Column{Title: "latest windows"})}
	for _, n := range known {
		latest := n.History[max(0, len(n.History)-marks):]
		share, last := percentCell(nodes.BusyShare(n)), ageCell(nodes.Age(r.Classification, n))
		if n.Load != nil {
			share = loadCell(n.Load.Percent)
			last = table.Number(units.Count(n.Load.FreeCPUs) + " of " + units.Count(n.Load.CPUs))
		}
		t.Row(
			table.Text(n.Address.String()),
			table.Text(string(n.State)),
			chanceCell(n.Confidence),
			countCell(n.Windows.Total()),
			share,
			last,
			table.Text(markWindows(latest)),
		)
	}
	return t
}

var stateMarks = map[netcap.State]byte{netcap.Available: '_', netcap.Unavailable: '#', netcap.Unknown: '?'}

func markWindows(history []netcap.Judged) string {
	var text strings.Builder
	for _, w := range history {
		text.WriteByte(stateMarks[w.State])
	}
	return text.String()
}

func reasonsTable(unknown []netcap.Node) *table.Table {
	t := &table.Table{Caption: "Nodes that could not be classified.", Columns: table.Columns(2, "unknown", "because")}
	for _, n := range unknown {
		t.Row(table.Text(n.Address.String()), table.Text(n.Reason))
	}
	return t
}

func (r Classification) addWindows(d *table.Doc) {
	t := &table.Table{
		Caption: "The windows of " + r.Capture.name() + ".",
		Columns: table.Columns(2, "start (UTC)", "state", "P(unavailable)", "energy"),
	}
	measure := func(w netcap.Judged) table.Cell { return digitsCell(w.Energy, 6) }
	if r.Calibration.Method == netcap.Idle {
		t.Columns[len(t.Columns)-1].Title = "load"
		measure = func(w netcap.Judged) table.Cell { return loadCell(float64(loadOf(w.Load).Percent)) }
	}
	total := 0
	for _, n := range r.Nodes {
		for i, w := range n.History {
			total++
			if total > maxListed {
				continue
			}
			if i == 0 {
				t.Heading(n.Address.String())
			}
			t.Row(instantCell(w.Start), table.Text(string(w.State)), chanceCell(w.Busy), measure(w))
		}
	}
	d.Table(t)
	noteUnlisted(d, total, "window")
}

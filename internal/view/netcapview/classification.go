package netcapview

import (
	"encoding/json"
	"math"
	"net/netip"

	"tracekit/internal/render/table"
	"tracekit/internal/study/nodes"
	"tracekit/internal/view"
	"tracekit/netcap"
)

// Classification shows the states of a capture's nodes.
type Classification struct {
	Capture     Capture
	Calibration *netcap.Calibration
	// ListWindows shows the verdict on every window too.
	ListWindows bool
	*netcap.Classification
}

// load is what the idle method measures. For the other methods it is NaN.
type load struct {
	Percent  view.Number `json:"cpu_percent"`
	FreeCPUs view.Number `json:"free_cpus"`
	CPUs     view.Number `json:"measured_cpus"`
}

func loadOf(l *netcap.Load) load {
	if l == nil {
		unknown := view.Number(math.NaN())
		return load{Percent: unknown, FreeCPUs: unknown, CPUs: unknown}
	}
	return load{Percent: view.Number(l.Percent), FreeCPUs: view.Number(l.FreeCPUs), CPUs: view.Number(l.CPUs)}
}

// newCSV returns a table with the given columns, and for the idle method those of a load.
func (r Classification) newCSV(titles ...string) *table.Table {
	if r.Calibration.Method == netcap.Idle {
		titles = append(titles, "cpu_percent", "free_cpus", "measured_cpus")
	}
	return &table.Table{Columns: table.Columns(0, titles...)}
}

// addRow adds the cells to such a table, and then the load if it has those columns.
func (l load) addRow(t *table.Table, cells ...table.Cell) {
	for _, v := range []view.Number{l.Percent, l.FreeCPUs, l.CPUs} {
		cells = append(cells, table.Float(float64(v)))
	}
	t.Row(cells...)
}

type judgedJSON struct {
	Start  int64        `json:"start_ns"`
	End    int64        `json:"end_ns"`
	State  netcap.State `json:"state"`
	Busy   view.Number  `json:"p_busy"`
	Energy view.Number  `json:"energy"`
	Reason string       `json:"reason,omitempty"`
	load
}

type nodeJSON struct {
	Address    netip.Addr      `json:"address"`
	State      netcap.State    `json:"state"`
	Windows    int             `json:"windows"`
	Confidence view.Number     `json:"confidence"`
	Reason     view.Optional   `json:"reason"`
	Class      view.Optional   `json:"class"`
	Age        view.Number     `json:"age"`
	Packets    int             `json:"packets"`
	Verdicts   netcap.Verdicts `json:"verdicts"`
	load
	History []judgedJSON `json:"history,omitzero"`
}

type classificationJSON struct {
	Nodes []nodeJSON `json:"nodes"`
	calibrationJSON
	Warnings []string    `json:"warnings"`
	Tally    tallyJSON   `json:"tally"`
	Capture  captureJSON `json:"capture"`
	view.Provenance
}

// WriteJSON implements view.Result.
func (r Classification) WriteJSON(e *json.Encoder, p view.Provenance) error {
	list := make([]nodeJSON, len(r.Nodes))
	for i, n := range r.Nodes {
		list[i] = nodeJSON{
			Address:    n.Address,
			State:      n.State,
			Windows:    n.Windows.Total(),
			Confidence: view.Number(n.Confidence),
			Reason:     view.Optional(n.Reason),
			Class:      view.Optional(n.Class),
			Age:        view.Number(nodes.Age(r.Classification, n)),
			Packets:    n.Packets,
			Verdicts:   n.Windows,
			load:       loadOf(n.Load),
		}
		if r.ListWindows {
			list[i].History = historyToJSON(n.History)
		}
	}
	return e.Encode(classificationJSON{
		Nodes:           list,
		calibrationJSON: calibrationToJSON(r.Calibration),
		Warnings:        Warnings(r.TypedWarnings),
		Tally:           tallyJSON(r.Tally),
		Capture:         r.Capture.toJSON(),
		Provenance:      p,
	})
}

func historyToJSON(history []netcap.Judged) []judgedJSON {
	list := make([]judgedJSON, len(history))
	for i, w := range history {
		list[i] = judgedJSON{
			Start:  w.Start,
			End:    w.End,
			State:  w.State,
			Busy:   view.Number(w.Busy),
			Energy: view.Number(w.Energy),
			Reason: w.Reason,
			load:   loadOf(w.Load),
		}
	}
	return list
}

// CSV has a row for each node or, with ListWindows, for each window.
func (r Classification) CSV() *table.Table {
	if r.ListWindows {
		return r.windowsCSV()
	}
	t := r.newCSV(
		"address", "state", "windows", "confidence", "reason", "class", "age", "packets",
		"available_windows", "unavailable_windows", "unknown_windows",
	)
	for _, n := range r.Nodes {
		loadOf(n.Load).addRow(t,
			table.Text(n.Address.String()),
			table.Text(string(n.State)),
			table.Int(n.Windows.Total()),
			table.Float(n.Confidence),
			table.Text(n.Reason),
			table.Text(n.Class),
			table.Float(nodes.Age(r.Classification, n)),
			table.Int(n.Packets),
			table.Int(n.Windows.Available),
			table.Int(n.Windows.Unavailable),
			table.Int(n.Windows.Unknown),
		)
	}
	return t
}

func (r Classification) windowsCSV() *table.Table {
	t := r.newCSV("address", "start_ns", "end_ns", "state", "p_busy", "energy", "reason")
	for _, n := range r.Nodes {
		for _, w := range n.History {
			loadOf(w.Load).addRow(t,
				table.Text(n.Address.String()),
				nanosecondsCell(w.Start),
				nanosecondsCell(w.End),
				table.Text(string(w.State)),
				table.Float(w.Busy),
				table.Float(w.Energy),
				table.Text(w.Reason),
			)
		}
	}
	return t
}

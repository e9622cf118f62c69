package netcapview

import (
	"cmp"
	"encoding/json"
	"fmt"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/netcap"
)

// Calibration shows a new calibration.
type Calibration struct {
	// HeldOut has the calibration, with its cross-validation.
	HeldOut Evaluation
}

// calibrationJSON says what a result was judged by.
type calibrationJSON struct {
	Traffic netcap.Traffic `json:"traffic"`
	Method  netcap.Method  `json:"method"`
	Window  *int           `json:"window"` // nil for the idle method
	BusyAt  float64        `json:"busy_at"`
}

func calibrationToJSON(c *netcap.Calibration) calibrationJSON {
	j := calibrationJSON{Traffic: c.Traffic, Method: c.Method, BusyAt: c.BusyAt}
	if c.Window > 0 {
		j.Window = new(c.Window)
	}
	return j
}

type modelJSON struct {
	Class     view.Optional  `json:"class"`
	Threshold view.Number    `json:"threshold"`
	MedianGap [2]view.Number `json:"median_gap"`
	scoreJSON
}

// WriteJSON implements view.Result.
func (r Calibration) WriteJSON(e *json.Encoder, p view.Provenance) error {
	c := r.HeldOut.Calibration
	var models []modelJSON
	for _, m := range c.Models {
		low, high := m.MedianGap()
		models = append(models, modelJSON{
			Class:     view.Optional(m.Class),
			Threshold: view.Number(m.Threshold()),
			MedianGap: [2]view.Number{view.Number(low), view.Number(high)},
			scoreJSON: scoreToJSON(m.HeldOut),
		})
	}
	return e.Encode(struct {
		Models       []modelJSON `json:"models"`
		PingInterval float64     `json:"ping_interval,omitempty"`
		evaluationJSON
	}{Models: models, PingInterval: c.PingInterval.Seconds(), evaluationJSON: r.HeldOut.toJSON(p)})
}

// CSV has a row for each hardware class.
func (r Calibration) CSV() *table.Table {
	t := newScoreCSV("class", "threshold", "median_gap_low", "median_gap_high")
	for _, m := range r.HeldOut.Calibration.Models {
		low, high := m.MedianGap()
		addScoreRow(t, m.HeldOut, table.Text(m.Class), table.Float(m.Threshold()), table.Float(low), table.Float(high))
	}
	return t
}

// Doc implements view.Result.
func (r Calibration) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(r.HeldOut.headline("on held-out periods"))
	d.Table(r.models())
	r.HeldOut.addKinds(d)

	note := r.HeldOut.footnote()
	if interval := r.HeldOut.Calibration.PingInterval; interval > 0 {
		milliseconds := units.Significant(1e3*interval.Seconds(), 5)
		note += fmt.Sprintf(" Pings must come every %s ms, as they did here.", milliseconds)
	}
	d.Paragraph(note)
	return d
}

func (r Calibration) models() *table.Table {
	c := r.HeldOut.Calibration
	titles := []string{"class", "windows", "unavailable", "accuracy", "balanced", "median gap (ms)"}
	if c.Method == netcap.Energy {
		titles = append(titles, "threshold")
	}
	t := &table.Table{
		Caption: "The classifiers made from " + r.HeldOut.Capture.name() + ".",
		Columns: table.Columns(1, titles...),
	}
	for _, m := range c.Models {
		low, high := m.MedianGap()
		t.Row(
			table.Text(cmp.Or(m.Class, units.Missing)),
			countCell(m.HeldOut.Windows()),
			countCell(m.HeldOut.Unavailable.Total()),
			percentCell(m.HeldOut.Accuracy()),
			percentCell(m.HeldOut.BalancedAccuracy()),
			table.Number(units.Significant(1e3*low, 4)+" to "+units.Significant(1e3*high, 4)),
			digitsCell(m.Threshold(), 5), // Row drops it if there is no such column
		)
	}
	return t
}

package netcapview

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
	"tracekit/netcap"
)

// Evaluation shows how often a calibration is right on a capture.
type Evaluation struct {
	Capture     Capture
	Calibration *netcap.Calibration
	*netcap.Evaluation
}

type levelJSON struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	scoreJSON
}

type windowSizeJSON struct {
	Window int `json:"window"`
	scoreJSON
}

type kindJSON struct {
	Kind string `json:"load"`
	scoreJSON
	Unseen *scoreJSON `json:"unseen,omitempty"`
}

type evaluationJSON struct {
	scoreJSON
	MeanError view.Number `json:"mean_error"`
	calibrationJSON
	Levels   []levelJSON      `json:"by_load"`
	Sizes    []windowSizeJSON `json:"by_window"`
	Kinds    []kindJSON       `json:"by_kind"`
	Warnings []string         `json:"warnings"`
	Tally    tallyJSON        `json:"tally"`
	Capture  captureJSON      `json:"capture"`
	view.Provenance
}

func (r Evaluation) toJSON(p view.Provenance) evaluationJSON {
	e := evaluationJSON{
		scoreJSON:       scoreToJSON(r.Score),
		MeanError:       view.Number(r.MeanError),
		calibrationJSON: calibrationToJSON(r.Calibration),
		Sizes:           []windowSizeJSON{},
		Kinds:           []kindJSON{},
		Warnings:        Warnings(r.TypedWarnings),
		Tally:           tallyJSON(r.Tally),
		Capture:         r.Capture.toJSON(),
		Provenance:      p,
	}
	for _, l := range r.Levels {
		e.Levels = append(e.Levels, levelJSON{From: l.From, To: l.To, scoreJSON: scoreToJSON(l.Score)})
	}
	for _, s := range r.Sizes {
		e.Sizes = append(e.Sizes, windowSizeJSON{Window: s.Packets, scoreJSON: scoreToJSON(s.Score)})
	}
	for _, k := range r.Kinds {
		kind := kindJSON{Kind: k.Kind, scoreJSON: scoreToJSON(k.Score)}
		if k.Unseen.Windows() > 0 {
			kind.Unseen = new(scoreToJSON(k.Unseen))
		}
		e.Kinds = append(e.Kinds, kind)
	}
	return e
}

// WriteJSON implements view.Result.
func (r Evaluation) WriteJSON(e *json.Encoder, p view.Provenance) error { return e.Encode(r.toJSON(p)) }

// CSV has a row for each window size, and then one for each level of load.
func (r Evaluation) CSV() *table.Table {
	t := newScoreCSV("window", "load_from", "load_to")
	window := table.Int(r.Calibration.Window)
	if r.Calibration.Method == netcap.Idle { // its windows go by time
		window = table.Text("")
		addScoreRow(t, r.Score, window, table.Float(0), table.Float(100))
	}
	for _, s := range r.Sizes {
		addScoreRow(t, s.Score, table.Int(s.Packets), table.Float(0), table.Float(100))
	}
	for _, l := range r.Levels {
		addScoreRow(t, l.Score, window, table.Float(l.From), table.Float(l.To))
	}
	return t
}

// Doc implements view.Result.
func (r Evaluation) Doc() *table.Doc {
	d := new(table.Doc)
	d.Paragraph(r.headline("of " + r.Capture.name()))
	d.Table(r.confusionMatrix())
	d.Table(r.byLoad())
	r.addKinds(d)
	if len(r.Sizes) == 0 {
		d.Paragraph(r.footnote())
		return d
	}
	d.Table(r.bySize())
	d.Paragraph(r.footnote() + " Smaller sizes use the first packets of each window.")
	return d
}

func (r Evaluation) headline(where string) string {
	windows := units.Plural(r.Windows(), string(r.Calibration.Traffic)+" window")
	text := fmt.Sprintf("The %s method is right for %s of %s %s; always guessing the more common state scores %s.",
		r.Calibration.Method, units.Percent(r.Accuracy()), windows, where, units.Percent(r.Baseline()))
	if r.Available.Total() > 0 && r.Unavailable.Total() > 0 {
		text += fmt.Sprintf(
			" It calls %s of the unavailable windows available, and %s of the available ones unavailable.",
			units.Percent(r.FalseFree()), units.Percent(r.FalseBusy()))
	}
	if !math.IsNaN(r.MeanError) {
		text += fmt.Sprintf(" Its CPU loads are off by %s points on average.", units.Fixed(r.MeanError, 1))
	}
	return text
}

func (r Evaluation) footnote() string {
	c := r.Calibration
	return fmt.Sprintf("%s: %s. A node is unavailable from %s%% CPU.",
		r.Capture.name(), describeTally(r.Tally, c.Traffic, c.Window), units.Exact(c.BusyAt))
}

func (r Evaluation) confusionMatrix() *table.Table {
	t := &table.Table{
		Caption: "The states of " + r.Capture.name() + ".",
		Columns: table.Columns(1, "truth", "classified available", "classified unavailable", "unknown"),
	}
	row := func(truth netcap.State, v netcap.Verdicts) {
		t.Row(table.Text(string(truth)), countCell(v.Available), countCell(v.Unavailable), countCell(v.Unknown))
	}
	row(netcap.Available, r.Available)
	row(netcap.Unavailable, r.Unavailable)
	return t
}

func (r Evaluation) byLoad() *table.Table {
	t := &table.Table{
		Caption: "Accuracy on " + r.Capture.name() + " by load.",
		Columns: table.Columns(1, "CPU load", "windows", "accuracy"),
	}
	for _, l := range r.Levels {
		t.Row(table.Text(fmt.Sprintf("%g–%g%%", l.From, l.To)), countCell(l.Windows()), percentCell(l.Accuracy()))
	}
	return t
}

// addKinds adds nothing unless the labels name kinds of load.
func (r Evaluation) addKinds(d *table.Doc) {
	if len(r.Kinds) == 0 {
		return
	}
	titles := []string{"kind of load", "windows", "accuracy", "guessing", "false available", "false unavailable"}
	hasUnseen := slices.ContainsFunc(r.Kinds, func(k netcap.KindScore) bool { return k.Unseen.Windows() > 0 })
	if hasUnseen {
		titles = append(titles, "if unseen")
	}
	t := &table.Table{
		Caption: "Accuracy on " + r.Capture.name() + " by kind of load.",
		Columns: table.Columns(1, titles...),
	}
	for _, k := range listed(r.Kinds) {
		t.Row(
			table.Text(k.Kind),
			countCell(k.Windows()),
			percentCell(k.Accuracy()),
			percentCell(k.Baseline()),
			percentCell(k.FalseFree()),
			percentCell(k.FalseBusy()),
			percentCell(k.Unseen.Accuracy()), // Row drops it if there is no such column
		)
	}
	d.Table(t)
	if hasUnseen {
		d.Paragraph("If unseen is the accuracy of a classifier that was made from the other kinds alone. " +
			"Expect that of work unlike the calibration's.")
	}
}

func (r Evaluation) bySize() *table.Table {
	t := &table.Table{
		Caption: "Accuracy on " + r.Capture.name() + " by window size.",
		Columns: table.Columns(0, "packets", "accuracy", "balanced", "unknown"),
	}
	for _, s := range r.Sizes {
		t.Row(
			countCell(s.Packets),
			percentCell(s.Accuracy()),
			percentCell(s.BalancedAccuracy()),
			countCell(s.Unknown()),
		)
	}
	return t
}

// Package hierarchyview shows the rows and time scales of the hierarchy model.
package hierarchyview

import (
	"encoding/json"
	"fmt"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/study/hierarchy"
	"tracekit/internal/view"
)

// View is a view.Result.
type View struct{ *hierarchy.Result }

func rowFields(row hierarchy.Row) []view.Field {
	return []view.Field{
		{Name: "levels", Value: row.Levels},
		{Name: "beta", Value: row.Beta},
		{Name: "x0", Value: row.X0},
		{Name: "p_below", Value: row.PBelow},
		{Name: "p_above", Value: row.PAbove},
	}
}

type resultJSON struct {
	MeanGap    view.Number      `json:"mean_gap"`
	Rows       []view.Object    `json:"rows"`
	TimeScales []timeScalesJSON `json:"time_scales"`
	view.Provenance
}

type timeScalesJSON struct {
	Deciders float64       `json:"deciders"`
	Scales   []view.Number `json:"scales"`
}

// WriteJSON encodes one object.
func (v View) WriteJSON(e *json.Encoder, p view.Provenance) error {
	result := resultJSON{MeanGap: view.Number(v.MeanGap), Provenance: p}
	for _, row := range v.Rows {
		var object view.Object
		object.AddFields(rowFields(row))
		result.Rows = append(result.Rows, object)
	}
	for _, t := range v.TimeScales {
		entry := timeScalesJSON{Deciders: t.Deciders}
		for _, scale := range t.Scales {
			entry.Scales = append(entry.Scales, view.Number(scale))
		}
		result.TimeScales = append(result.TimeScales, entry)
	}
	return e.Encode(result)
}

// CSV has the rows, without the time scales.
func (v View) CSV() *table.Table {
	titles := view.FieldNames(rowFields(hierarchy.Row{}))
	t := &table.Table{Columns: table.Columns(0, titles...)}
	for _, row := range v.Rows {
		t.Row(view.FieldCells(rowFields(row))...)
	}
	return t
}

// Doc returns both tables, and says what levels are.
func (v View) Doc() *table.Doc {
	lead := fmt.Sprintf("Stretched exponentials with a mean gap of %s s, where β = %s/(%[2]s + levels).",
		units.Short(v.MeanGap), units.Short(v.Settings.Alpha))
	note := "Levels are how the model of Kleban and Clearwater (2003) reads β, not a measurement of an organisation."
	if v.PaperRows {
		note += " These are the paper's rows, with its β cut to two digits."
	}

	d := new(table.Doc)
	d.Paragraph(lead)
	d.Table(v.rowTable(lead))
	d.Table(v.timeScaleTable())
	d.Paragraph(note)
	return d
}

func (v View) rowTable(caption string) *table.Table {
	below := "P(gap < " + units.Exact(v.Settings.Below) + " s)"
	above := "P(gap > " + units.Exact(v.Settings.Above) + " s)"
	t := &table.Table{
		Caption: caption,
		Label:   "tab:hierarchy",
		Columns: table.Columns(0, "levels", "β", "x0 (s)", below, above),
	}
	for _, row := range v.Rows {
		beta := units.Significant(row.Beta, 3)
		if v.PaperRows {
			beta = units.Fixed(row.Beta, 2)
		}
		t.Row(
			table.Number(units.Short(row.Levels)),
			table.Number(beta),
			table.Number(units.Significant(row.X0, 5)),
			probabilityCell(row.PBelow),
			probabilityCell(row.PAbove),
		)
	}
	return t
}

func probabilityCell(p float64) table.Cell {
	if p < 0.01 {
		return table.Number(units.Significant(p, 2))
	}
	return table.Number(units.Fixed(p, 3))
}

// timeScaleTable has a row for each level, and a column for each number of deciders.
func (v View) timeScaleTable() *table.Table {
	titles := []string{"time scale"}
	for _, column := range v.TimeScales {
		titles = append(titles, units.Short(column.Deciders)+" deciders")
	}
	t := &table.Table{
		Caption: "The time scale of each level.",
		Label:   "tab:time-scales",
		Columns: table.Columns(1, titles...),
	}
	for level := range v.TimeScales[0].Scales {
		row := []table.Cell{table.Text(fmt.Sprint("level ", level+1))}
		for _, column := range v.TimeScales {
			row = append(row, v.scaleCell(column.Scales[level]))
		}
		t.Row(row...)
	}
	return t
}

func (v View) scaleCell(scale float64) table.Cell {
	if v.Settings.FirstScale > 0 {
		return table.Number(units.Duration(scale))
	}
	return table.Number("×" + units.Short(scale))
}

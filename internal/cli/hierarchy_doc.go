package cli

import (
	"encoding/json"
	"fmt"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
)

// This file writes the hierarchy's rows and time scales.

func (row hierarchyRow) fields() []field {
	return []field{
		{"levels", row.levels},
		{"beta", row.beta},
		{"x0", row.x0},
		{"p_below", row.pBelow},
		{"p_above", row.pAbove},
	}
}

func (r *hierarchyResult) writeJSON(e *json.Encoder, p provenance) error {
	type scalesJSON struct {
		Deciders float64  `json:"deciders"`
		Scales   []number `json:"scales"`
	}
	rows := make([]object, len(r.rows))
	for i, row := range r.rows {
		rows[i].addFields(row.fields())
	}
	var scales []scalesJSON
	for _, deciders := range r.deciders {
		scales = append(scales, scalesJSON{Deciders: deciders, Scales: r.scales(deciders)})
	}
	return e.Encode(struct {
		MeanGap    number       `json:"mean_gap"`
		Rows       []object     `json:"rows"`
		TimeScales []scalesJSON `json:"time_scales"`
		provenance
	}{MeanGap: number(r.meanGap), Rows: rows, TimeScales: scales, provenance: p})
}

func (r *hierarchyResult) csv() *table.Table {
	t := &table.Table{Columns: table.Columns(0, fieldNames(hierarchyRow{}.fields())...)}
	for _, row := range r.rows {
		t.Row(fieldCells(row.fields())...)
	}
	return t
}

func (r *hierarchyResult) doc() *table.Doc {
	d := new(table.Doc)
	lead := fmt.Sprintf(
		"Stretched exponentials with a mean gap of %s s, where β = %s/(%[2]s + levels).",
		units.Short(r.meanGap),
		units.Short(r.alpha),
	)
	d.Paragraph(lead)
	t := &table.Table{Caption: lead, Label: "tab:hierarchy", Columns: table.Columns(0, "levels", "β", "x0 (s)",
		"P(gap < "+units.Exact(r.below)+" s)", "P(gap > "+units.Exact(r.above)+" s)")}
	chance := func(p float64) table.Cell {
		if p < 0.01 {
			return table.Number(units.Significant(p, 2))
		}
		return table.Number(units.Fixed(p, 3))
	}
	for _, row := range r.rows {
		beta := units.Significant(row.beta, 3)
		if r.paper {
			beta = units.Fixed(row.beta, 2)
		}
		t.Row(
			table.Number(units.Short(row.levels)),
			table.Number(beta),
			table.Number(units.Significant(row.x0, 5)),
			chance(row.pBelow),
			chance(row.pAbove),
		)
	}
	d.Table(t)

	titles := []string{"time scale"}
	for _, deciders := range r.deciders {
		titles = append(titles, units.Short(deciders)+" deciders")
	}
	t = &table.Table{
		Caption: "The time scale of each level.",
		Label:   "tab:time-scales",
		Columns: table.Columns(1, titles...),
	}
	for level := range r.scales(0) {
		row := []table.Cell{table.Text(fmt.Sprint("level ", level+1))}
		for _, deciders := range r.deciders {
			if scale := float64(r.scales(deciders)[level]); r.firstScale > 0 {
				row = append(row, table.Number(units.Duration(scale)))
			} else {
				row = append(row, table.Number("×"+units.Short(scale)))
			}
		}
		t.Row(row...)
	}
	d.Table(t)
	note := "Levels are how the model of Kleban and Clearwater (2003) reads β, and no measurement of an organisation."
	if r.paper {
		note += " These are the paper's rows, with its β cut to two digits."
	}
	d.Paragraph(note)
	return d
}

package netcapview

import (
	"tracekit/internal/render/table"
	"tracekit/internal/view"
	"tracekit/netcap"
)

type scoreJSON struct {
	Windows          int          `json:"windows"`
	Accuracy         view.Number  `json:"accuracy"`
	BalancedAccuracy view.Number  `json:"balanced_accuracy"`
	Baseline         view.Number  `json:"baseline"`
	FalseFree        view.Number  `json:"false_free"`
	FalseBusy        view.Number  `json:"false_busy"`
	Unknown          int          `json:"unknown"`
	Confusion        netcap.Score `json:"confusion"`
}

func scoreToJSON(s netcap.Score) scoreJSON {
	return scoreJSON{
		Windows:          s.Windows(),
		Accuracy:         view.Number(s.Accuracy()),
		BalancedAccuracy: view.Number(s.BalancedAccuracy()),
		Baseline:         view.Number(s.Baseline()),
		FalseFree:        view.Number(s.FalseFree()),
		FalseBusy:        view.Number(s.FalseBusy()),
		Unknown:          s.Unknown(),
		Confusion:        s,
	}
}

// newScoreCSV returns a table with the given columns, and then those of a score.
func newScoreCSV(titles ...string) *table.Table {
	titles = append(titles,
		"windows", "accuracy", "balanced_accuracy", "baseline",
		"available_as_available", "available_as_unavailable", "available_as_unknown",
		"unavailable_as_available", "unavailable_as_unavailable", "unavailable_as_unknown",
	)
	return &table.Table{Columns: table.Columns(0, titles...)}
}

// addScoreRow adds a row to such a table: the given cells, and then the score.
func addScoreRow(t *table.Table, s netcap.Score, cells ...table.Cell) {
	cells = append(cells,
		table.Int(s.Windows()),
		table.Float(s.Accuracy()),
		table.Float(s.BalancedAccuracy()),
		table.Float(s.Baseline()),
	)
	for _, v := range []netcap.Verdicts{s.Available, s.Unavailable} {
		cells = append(cells, table.Int(v.Available), table.Int(v.Unavailable), table.Int(v.Unknown))
	}
	t.Row(cells...)
}

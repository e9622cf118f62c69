package infoview

import (
	"fmt"
	"math"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/view"
)

// addTotals adds a row for each total that the log records.
func (l Log) addTotals(t *table.Table) {
	totals := l.Totals
	addFact(t, "partitions", total(totals.Partitions))
	addFact(t, "accounts", total(totals.Accounts))

	cores := total(totals.CoreHours)
	switch requested := total(totals.RequestedCoreHours); requested {
	case "":
	case cores:
		cores += ", as requested"
	default:
		cores += "; by the requested processors, " + requested
	}
	addFact(t, "core-hours", cores)

	if totals.GPUJobs > 0 {
		share := units.Percent(totals.GPUJobs / float64(l.Jobs))
		addFact(t, "GPU jobs", fmt.Sprintf("%s (%s)", total(totals.GPUJobs), share))
		addFact(t, "GPU-hours", total(totals.GPUHours))
	}
}

// total is empty for NaN.
func total(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return units.Amount(v)
}

type totalsJSON struct {
	Partitions         view.Number `json:"partitions"`
	Accounts           view.Number `json:"accounts"`
	CoreHours          view.Number `json:"core_hours"`
	RequestedCoreHours view.Number `json:"requested_core_hours"`
	GPUJobs            view.Number `json:"gpu_jobs"`
	GPUHours           view.Number `json:"gpu_hours"`
}

func (l Log) totalsJSON() totalsJSON {
	return totalsJSON{
		Partitions:         view.Number(l.Totals.Partitions),
		Accounts:           view.Number(l.Totals.Accounts),
		CoreHours:          view.Number(l.Totals.CoreHours),
		RequestedCoreHours: view.Number(l.Totals.RequestedCoreHours),
		GPUJobs:            view.Number(l.Totals.GPUJobs),
		GPUHours:           view.Number(l.Totals.GPUHours),
	}
}

func (l Log) totalsColumns() []column {
	return []column{
		{title: "partitions", cell: table.Float(l.Totals.Partitions)},
		{title: "accounts", cell: table.Float(l.Totals.Accounts)},
		{title: "core_hours", cell: table.Float(l.Totals.CoreHours)},
		{title: "requested_core_hours", cell: table.Float(l.Totals.RequestedCoreHours)},
		{title: "gpu_jobs", cell: table.Float(l.Totals.GPUJobs)},
		{title: "gpu_hours", cell: table.Float(l.Totals.GPUHours)},
	}
}

package replayview

import (
	"cmp"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
)

// line is one of the rows that each log, or each policy, has in the table of several logs.
type line struct {
	title string // empty for the first, which takes the name of its log or policy
	cell  func(Policies, compare.Run) table.Cell
}

// table has a row for each log and a column for each policy, or the other way round if
// that many policies would not fit across a page.
func (v Logs) table() *table.Table {
	const mostAcross = 4
	logs, policies := v.names(), v.labels()
	down, across := logs, policies
	turned := len(policies) > max(mostAcross, len(logs))
	if turned {
		down, across = policies, logs
	}

	subject := words.Sentence(withUnit(wordsFor[v.Measure].name, v.Measure) + " by log and policy")
	corner := withUnit(cmp.Or(wordsFor[v.Measure].short, wordsFor[v.Measure].name), v.Measure)
	t := &table.Table{
		Caption: strings.TrimSpace(subject + " " + v.tableExplained("Bold type")),
		Label:   "tab:" + strings.ReplaceAll(string(v.Measure), "_", "-"),
		Columns: table.Columns(1, append([]string{corner}, across...)...),
	}
	for i, name := range down {
		for _, l := range v.lines() {
			cells := make([]table.Cell, len(across))
			for k := range across {
				if turned {
					cells[k] = l.cellOf(v.Logs[k], name)
				} else {
					cells[k] = l.cellOf(v.Logs[i], across[k])
				}
			}
			switch {
			case l.title == "":
				t.Row(slices.Insert(cells, 0, table.Text(name))...)
			case slices.ContainsFunc(cells, func(c table.Cell) bool { return c != table.Cell{} }):
				t.Row(slices.Insert(cells, 0, table.Indented(l.title))...)
			}
		}
	}
	return t
}

// cellOf is empty if the log has no run with that label.
func (l line) cellOf(log Policies, label string) table.Cell {
	if run, ok := log.run(label); ok {
		return l.cell(log, run)
	}
	return table.Cell{}
}

func (v Policies) run(label string) (compare.Run, bool) {
	for _, run := range v.Runs {
		if run.Label() == label {
			return run, true
		}
	}
	return compare.Run{}, false
}

func (v Logs) lines() []line {
	return []line{
		{cell: v.valueCell},
		{title: "interval", cell: v.intervalCell},
		{title: "vs " + v.baselineLabel(), cell: v.changeCell},
		{title: "denied work", cell: deniedWorkCell},
		{title: "lateness (d)", cell: withFeedback(latenessCell)},
		{title: "jobs a day", cell: withFeedback(throughputCell)},
		{title: "estimate error (s)", cell: estimateErrorCell},
	}
}

// withFeedback leaves a cell empty unless users react.
func withFeedback(cell func(compare.Run) table.Cell) func(Policies, compare.Run) table.Cell {
	return func(log Policies, run compare.Run) table.Cell {
		if !log.HasFeedback() {
			return table.Cell{}
		}
		return cell(run)
	}
}

func estimateErrorCell(_ Policies, run compare.Run) table.Cell {
	if !isPredicted(run.Measures) {
		return table.Cell{}
	}
	return table.Number(units.Fixed(run.Prediction.Estimates.Mean, 0))
}

// baselineLabel names the baseline if all logs have the same.
func (v Logs) baselineLabel() string {
	label := v.Logs[0].Baseline().Label()
	if slices.ContainsFunc(v.Logs, func(log Policies) bool { return log.Baseline().Label() != label }) {
		return "the baseline"
	}
	return label
}

func (v Logs) valueCell(log Policies, run compare.Run) table.Cell {
	cell := table.Number(units.Significant(log.Value(run, v.Measure), 3))
	isRun := func(leader compare.Run) bool { return leader.Rank == run.Rank }
	if slices.ContainsFunc(log.Leaders(v.Measure), isRun) && log.Competitors() > 1 {
		return table.Bold(cell)
	}
	return cell
}

func (v Logs) intervalCell(log Policies, run compare.Run) table.Cell {
	if len(run.Draws) == 0 {
		return table.Cell{}
	}
	return table.Number(view.IntervalText(log.Resampled(run, v.Measure), view.Rounded))
}

func (v Logs) changeCell(log Policies, run compare.Run) table.Cell {
	if !log.IsResampled() {
		return table.Cell{}
	}
	return pairedCell(log.Result, run, v.Measure)
}

func deniedWorkCell(log Policies, run compare.Run) table.Cell {
	if !slices.ContainsFunc(log.Runs, func(other compare.Run) bool { return other.Denied > 0 }) {
		return table.Cell{}
	}
	return table.Number(units.Percent(run.DeniedWork))
}

// tableExplained says how to read the table, in which the best stand out by the given mark.
func (v Logs) tableExplained(mark string) string {
	first := v.Logs[0]
	var sentences []string
	if first.IsResampled() {
		sentences = append(sentences, "Values are those of the log itself. Intervals span "+
			units.Plural(first.Resampling.Draws, "draw")+" of whole weeks, the same for all policies.",
			IntervalExplained(first.Resampling.Draws))
	}
	switch {
	case first.Competitors() < 2:
	case first.IsResampled():
		sentences = append(sentences, mark+" marks the lowest, and any that no lower one clearly beats.")
	default:
		sentences = append(sentences, mark+" marks the lowest.")
	}
	if first.HasFeedback() {
		sentences = append(sentences, feedbackExplained)
	}
	if order := first.Experiment.Setup.Settings.Order; order != nil {
		sentences = append(sentences, "The order custom has the key ("+order.String()+"), smallest first.")
	}
	return strings.Join(sentences, " ")
}

package fitview

import (
	"cmp"
	"fmt"
	"strings"

	"tracekit/fit"
	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/fitting"
)

// Doc returns the fits for people.
func (r Result) Doc() *table.Doc {
	switch {
	case r.Request.By != "":
		return r.groupsDoc()
	case len(r.Logs) == 1:
		return r.oneLogDoc(r.Logs[0])
	}
	return r.severalLogsDoc()
}

func (r Result) oneLogDoc(l Log) *table.Doc {
	of := r.Request.Of
	d := new(table.Doc)
	d.Paragraph(Verdict(l.Fit, of))
	d.Table(r.modelsTable())
	d.Paragraph(r.basis(l))
	r.addGoodness(d)
	if l.Tail != nil && len(l.Models) > 0 {
		d.Paragraph(tailVerdict(l.Fit, of))
	}
	if levels, ok := l.Levels(of); ok {
		d.Paragraph("The hierarchy model reads this β as " + units.Estimate(levels.Value, levels.Low, levels.High) +
			" levels of decision-making; that is not a measurement of an organisation.")
	}
	return d
}

func (r Result) severalLogsDoc() *table.Doc {
	d := new(table.Doc)
	if len(r.Logs[0].Models) > 1 {
		d.Paragraph(r.tally())
	}
	t := r.modelsTable()
	d.Table(t)
	d.Paragraph(t.Caption)
	r.addGoodness(d)
	return d
}

// label returns the LaTeX label of a kind of table.
func (r Result) label(kind string) string {
	return "tab:" + kind + "-" + cmp.Or(string(r.Request.Of), "values")
}

// caption is that of the table of models, which must be clear on its own in a paper.
func (r Result) caption() string {
	of := r.Request.Of
	text := "Maximum-likelihood fits of the " + Plural(of)
	if unit := wordsFor[of].unit; unit != "" {
		text += ", in " + unit
	}
	if r.Request.Options.Floored {
		text += ", between floored timestamps"
	}
	text += r.restrictions()

	first := r.Logs[0]
	if len(r.Logs) == 1 {
		text += fmt.Sprintf(", for %s (n = %s). ", first.Name, units.Count(first.N))
		text += Verdict(first.Fit, of) + " " + intervals(first.Fit)
	} else {
		text += ". Intervals allow for dependence within blocks of values."
		if len(first.Models) > 1 {
			text += " So does each p, which tests the best model against the next."
		}
		if first.Replicates > 0 {
			text += " The intervals come from " + units.Plural(first.Replicates, "resample") + "."
		}
	}
	if first.Tail != nil {
		text += " The power law covers only its tail, so it is not ranked."
	}
	return text
}

// restrictions says, in brackets, what was left out before fitting. It may be empty.
func (r Result) restrictions() string {
	o := r.Request.Options
	var parts []string
	if r.Selection != "" {
		parts = append(parts, "jobs selected by "+r.Selection)
	}
	if o.DropZeros {
		parts = append(parts, "without zeros")
	}
	if o.Min > 0 {
		parts = append(parts, "from "+exactValue(o.Min, r.Request.Of))
	}
	if o.Max > 0 {
		parts = append(parts, "up to "+exactValue(o.Max, r.Request.Of))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// basis says what the fit of one log rests on.
func (r Result) basis(l Log) string {
	of := r.Request.Of
	o := r.Request.Options
	text := fmt.Sprintf("%s: %s %s%s", l.Name, units.Count(l.N), Plural(of), r.restrictions())
	switch {
	case o.Floored:
		text += " between timestamps floored to " + exactValue(l.Resolution, of)
	case l.Resolution > 0:
		text += " at a resolution of " + exactValue(l.Resolution, of)
	default:
		text += " taken as exact"
	}
	if l.Zeros > 0 && !o.DropZeros && o.Min == 0 {
		text += fmt.Sprintf(", %s of them 0", units.Percent(float64(l.Zeros)/float64(l.N)))
	}
	if l.Dropped > 0 {
		text += "; " + units.Count(l.Dropped) + " dropped"
	}

	text += ". " + intervals(l.Fit)
	for _, m := range l.Models {
		if m.Params == nil {
			text += fmt.Sprintf(" The %s has no finite fit: %s.", Spoken(m.Name), m.NoFit)
		}
	}
	return text
}

// intervals says what the intervals rest on.
func intervals(f fitting.Fit) string {
	if f.Replicates == 0 {
		return dependence(f.Blocks)
	}
	text := dependence(f.Blocks) + " They come from " + units.Plural(f.Replicates, "resample")
	var exceptions []string
	for _, m := range listedModels(f) {
		if m.Params != nil && !m.Bootstrapped {
			exceptions = append(exceptions, "the "+Spoken(m.Name))
		}
	}
	if len(exceptions) > 0 {
		text += ", except for " + words.Enumerate(exceptions)
	}
	return text + "."
}

func dependence(b fit.Blocks) string {
	if b.Kind == "value" {
		return "Intervals assume independent values."
	}
	return fmt.Sprintf("Intervals allow for dependence within each of %s.", units.Plural(b.Count, b.Kind))
}

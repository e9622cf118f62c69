package explainview

import "tracekit/internal/render/table"

// This file has what the report says of an explanation.

// Finding gives the main causes, for a reader who knows the mean wait.
func (v Answer) Finding() string {
	if v.Waited == 0 {
		return v.Headline()
	}
	return "The causes of that waiting: " + v.mainCauses() + "."
}

// AddCauses adds the headline, the causes, and the limits and outages that matter most.
func (v Answer) AddCauses(d *table.Doc) {
	const mostRules = 5
	d.Paragraph(v.Headline())
	if v.Waited > 0 {
		d.Table(v.causeTable())
		v.addLimits(d, mostRules)
		v.addOutages(d, mostRules)
	}
}

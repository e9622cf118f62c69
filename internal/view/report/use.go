package report

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/burst"
	"tracekit/internal/study/explain"
	"tracekit/internal/study/survey"
	"tracekit/internal/study/usage"
	"tracekit/internal/view/explainview"
	"tracekit/internal/view/usageview"
	"tracekit/logstat"
)

// This file has the sections on the recorded machine: its use, its waits and their causes.

func (b *builder) addUse() {
	s := b.addSection("use", "Use and waits")
	if b.Use.Err != nil {
		b.omit(s, words.Sentence("the use is not measured: "+b.Use.Err.Error()))
		return
	}
	byPeriod := usageview.Answer{Path: b.origin.Path, Result: b.Use.ByPeriod}
	s.addDoc(func(d *table.Doc) {
		d.Paragraph(byPeriod.Headline())
		byPeriod.AddUse(d, len(byPeriod.Rows))
	})
	s.Redo(b.usageCommand(byPeriod))
	b.addFinding(s, byPeriod.Headline(), b.sourceOfSize(), b.doubtsOnUse(byPeriod))
	if losses := byPeriod.Losses(); losses != "" {
		b.addFinding(s, losses)
	}
	if len(byPeriod.Rows) > 1 {
		b.addUseFigure(s, byPeriod, "The use of the machine by "+byPeriod.By[0]+", and any waits.")
	} else {
		s.Say("The use is not drawn over time, as it all lies in one " + byPeriod.By[0] + ".")
	}

	if b.Use.ByOwner != nil {
		b.addOwners(s, usageview.Answer{Path: b.origin.Path, Result: *b.Use.ByOwner})
	}
	for _, note := range byPeriod.Notes {
		s.Say(b.describeUseNote(byPeriod, note))
	}
	b.addFinding(s, recordedWaits(b.Info.Waits))
}

func (b *builder) usageCommand(v usageview.Answer, further ...string) string {
	return b.command("usage", b.origin.InfoFlags, append([]string{"--by", v.By[0]}, further...)...)
}

func (b *builder) addUseFigure(s *Section, v usageview.Answer, caption string) {
	name := "use by " + v.By[0]
	command := b.usageCommand(v, "--plot", v.By[0]+"s.pdf")
	s.addFigure(figureSpec{name: name, caption: caption, command: command, build: v.Figure})
}

func (b *builder) addOwners(s *Section, v usageview.Answer) {
	const most = 10
	if !(v.Total.CoreHours > 0) {
		return
	}
	field := v.By[0]
	s.addDoc(func(d *table.Doc) {
		if len(v.Rows) > most {
			d.Paragraph(fmt.Sprintf("These are the %d of %s with the most core-hours. The total is of all.",
				most, units.Plural(len(v.Rows), field)))
		}
		v.AddUse(d, most)
	})
	s.Redo(b.usageCommand(v))
	b.addUseFigure(s, v, "The core-hours by "+field+".")

	const named = 3
	var parts []string
	for _, row := range v.Rows[:min(len(v.Rows), named)] {
		if name := row.Names[0]; name != "" {
			parts = append(parts, words.Titled(field, name)+" ("+units.Percent(row.CoreHours/v.Total.CoreHours)+")")
		}
	}
	b.addFinding(s, "Most core-hours went to "+words.Enumerate(parts)+".")
}

// doubtsOnUse returns the notes without which the utilization would mislead, or be missed.
func (b *builder) doubtsOnUse(v usageview.Answer) string {
	var doubts []string
	for _, note := range v.Notes {
		switch note.(type) {
		case usage.NoHours, usage.NoSize:
			return b.describeUseNote(v, note)
		case usage.Overfull, usage.LeadIn, usage.LongDrain:
			doubts = append(doubts, v.Describe(note))
		}
	}
	return strings.Join(doubts, " ")
}

// sourceOfSize is empty unless a flag has given the recorded machine's size. That could as well have
// been meant as a change.
func (b *builder) sourceOfSize() string {
	if b.Request.GivenProcs == 0 || b.Request.RecordedSite().Site != nil || math.IsNaN(b.Info.OfferedLoad) {
		return ""
	}
	text := "The log states no size, so that of " + b.sizeFlag() + " is taken for the recorded machine's"
	if peak := b.Info.PeakProcs; !math.IsNaN(peak) && peak != float64(b.Request.GivenProcs) {
		text += "; its jobs use up to " + units.Exact(peak) + " at once"
	}
	if cores := b.Log.ProcsPerUnit(); cores > 1 {
		text += ". It counts nodes, so on this page a processor is a node of " + units.Plural(cores, "core")
	}
	return text + "."
}

// sizeFlag returns the flag of report that gives the recorded machine's size.
func (b *builder) sizeFlag() string {
	if b.Request.Site != nil {
		return "--baseline-procs"
	}
	return "--procs"
}

func (b *builder) describeUseNote(v usageview.Answer, note usage.Note) string {
	if _, ok := note.(usage.NoSize); ok {
		return "The log does not state its machine's size, so there is no utilization; give it with " +
			b.sizeFlag() + "."
	}
	return v.Describe(note)
}

func recordedWaits(waits logstat.Summary) string {
	switch {
	case waits.N == 0:
		return "The log records no waits."
	case waits.Max == 0:
		return "Every recorded wait is 0."
	}
	half := "Half of them started within " + units.Duration(waits.Median)
	if waits.Median == 0 {
		half = "At least half of them started at once"
	}
	tail := "one in twenty waited over " + units.Duration(waits.P95)
	if waits.N < burst.MinJobs || waits.P95 == 0 || waits.P95 == waits.Max {
		tail = "the longest wait was " + units.Duration(waits.Max)
	}
	return "Jobs waited " + units.Duration(waits.Mean) + " on average. " + half + ", and " + tail + "."
}

func (b *builder) addCauses() {
	s := b.addSection("causes", "Why jobs waited")
	command := func(further ...string) string { return b.command("explain", b.origin.ExplainFlags, further...) }
	switch err := b.Causes.Err; {
	case b.Info.Waits.Max == 0 || b.Info.Waits.N == 0: // the finding on the waits says so
		s.Say("There is nothing to explain. " + recordedWaits(b.Info.Waits))
		return
	case errors.Is(err, survey.ErrManyJobs):
		b.omit(s, "The causes of waiting are left out, as the log has over "+units.Count(survey.MostExplained)+
			" jobs. Add --site auto to have them, and the what-ifs; that may take minutes.")
		return
	case err != nil:
		b.omit(s, words.Sentence("the causes of waiting are left out: "+err.Error()))
		return
	}

	v := explainview.Answer{Path: b.origin.Path, Result: b.Causes.Result}
	s.addDoc(v.AddCauses)
	for _, note := range v.Notes {
		if peak, ok := note.(explain.SizeFromPeak); ok {
			s.Say("The recorded peak of " + units.Plural(peak.Procs, "processor") +
				" stands in for the machine's size.")
		} else {
			s.Say(explainview.DescribeNote(note))
		}
	}
	s.Redo(command())
	b.addFinding(s, v.Finding())
	s.addFigure(figureSpec{
		name:    "causes",
		caption: "The jobs waiting over time, by cause. The area of a cause is its share of the waiting.",
		command: command("--plot", "causes.pdf"),
		build:   v.Figure,
	})
}

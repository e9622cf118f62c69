package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/render/shell"
	"tracekit/internal/study/survey"
	"tracekit/internal/view"
	"tracekit/plots"
)

// Origin says how a report was asked for, so that the page can give the command that
// redoes each part. Each list holds the words of those flags that the user gave.
type Origin struct {
	Path, Title, Version string

	LogFlags    []string
	InfoFlags   []string // LogFlags, and --procs if it describes the recorded machine
	SeedFlags   []string // LogFlags and the seed
	ReplayFlags []string // all that a replay takes, except the policies and their shares
	SharesFlags []string // ReplayFlags and the shares, which only fair share accepts
	PhasesFlags []string
	// ExplainFlags and WhatIfFlags give explain and replay the recorded machine, with nothing changed.
	ExplainFlags, WhatIfFlags []string

	AllFlags []string // except the report's own name, so that the page does not depend on it
}

// SetRecorded completes the flags that describe the recorded machine.
func (o *Origin) SetRecorded(r survey.Request) {
	source := r.RecordedSite()
	o.InfoFlags = slices.Clone(o.LogFlags)
	o.ExplainFlags = slices.Clone(o.SeedFlags)
	o.WhatIfFlags = slices.Concat(o.SeedFlags, o.PhasesFlags, []string{"--site", source.Name})

	procs := strconv.Itoa(r.GivenProcs)
	if r.GivenProcs > 0 {
		o.InfoFlags = append(o.InfoFlags, "--procs", procs)
	}
	switch {
	case source.Site != nil:
		o.ExplainFlags = append(o.ExplainFlags, "--site", source.Name)
	case r.GivenProcs > 0:
		o.ExplainFlags = append(o.ExplainFlags, "--procs", procs)
		o.WhatIfFlags = append(o.WhatIfFlags, "--baseline-procs", procs)
	}
}

// builder fills a page from a survey.
type builder struct {
	survey.Survey
	origin  Origin
	page    Page
	notices []string
}

// Build makes the page of a survey. It also returns notices about the log: the warnings of
// its studies, and which sections are empty.
func Build(s survey.Survey, origin Origin) (page *Page, notices []string) {
	b := &builder{Survey: s, origin: origin}
	b.page.Title = cmp.Or(origin.Title, "Job log report: "+b.name())

	b.beginFindings("Findings")
	b.addUse()
	b.addCauses()
	b.addWhatIfs()
	if s.Site != nil {
		b.addSite()
	}

	b.beginFindings("The log and its workload")
	b.addSummary()
	b.addProblems()
	b.addFits()
	b.addBurstiness()
	if s.Site == nil {
		b.addPolicies()
	}
	b.addArrivals()
	b.addFooter()
	return &b.page, b.notices
}

func (b *builder) name() string { return view.ShortName(b.origin.Path) }

func (b *builder) addFooter() {
	b.page.Footer = fmt.Sprintf("Made by tracekit %s with the command below. "+
		"The commands on this page run in the folder where that one did.", b.origin.Version)
	if b.origin.Path == "-" {
		b.page.Footer += " The log came from standard input, and they read it from there too."
	}
	b.page.Command = b.command("report", b.origin.AllFlags, "-o", "report.html")
}

func (b *builder) addSection(id, title string) *Section {
	s := &Section{ID: id, Title: title}
	b.page.Sections = append(b.page.Sections, s)
	return s
}

func (b *builder) beginFindings(title string) {
	b.page.Findings = append(b.page.Findings, Findings{Title: title})
}

// addFinding skips the sentences that are empty.
func (b *builder) addFinding(s *Section, sentences ...string) {
	sentences = slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
	findings := &b.page.Findings[len(b.page.Findings)-1]
	findings.List = append(findings.List, Finding{Text: strings.Join(sentences, " "), Section: s})
}

// omit says why a whole section is empty: there, among the findings, and in a notice.
func (b *builder) omit(s *Section, text string) {
	s.Say(text)
	b.addFinding(s, text)
	b.notices = append(b.notices, text)
}

// command returns the line that runs a command on the log.
func (b *builder) command(name string, flags []string, further ...string) string {
	path := b.origin.Path
	if path != "-" && strings.HasPrefix(path, "-") {
		path = "./" + path // or it would be a flag
	}
	words := slices.Concat([]string{"tracekit"}, strings.Fields(name), []string{path}, flags, further)
	return shell.Command(words...)
}

// figureSpec is a figure that a section wants.
type figureSpec struct {
	name, caption, command string
	build                  func() (plots.Figure, error)
}

// addFigure draws a figure, or says why there is none.
func (s *Section) addFigure(spec figureSpec) {
	figure, err := spec.build()
	if err == nil {
		err = s.Draw(figure, spec.caption, spec.command)
	}
	if err != nil {
		s.Say(fmt.Sprintf("The figure %q is left out: %s.", spec.name, err))
	}
}

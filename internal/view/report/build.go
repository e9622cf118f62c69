package report

import (
	"cmp"
	"fmt"
	"slices"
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
	AllFlags    []string // except the report's own name, so that the page does not depend on it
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
	b.addSummary()
	b.addProblems()
	b.addFits()
	b.addBurstiness()
	if s.Site != nil {
		b.addSite()
	} else {
		b.addPolicies()
		b.addArrivals()
	}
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

func (b *builder) addFinding(s *Section, sentences ...string) {
	text := strings.TrimSpace(strings.Join(sentences, " "))
	b.page.Findings = append(b.page.Findings, Finding{Text: text, Section: s})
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

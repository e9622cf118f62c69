package replayview

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/compare"
	"tracekit/internal/view"
)

// Logs is the view.Result of a comparison of policies on several logs. Each has at least one run.
type Logs struct {
	Logs    []Policies
	Measure compare.Measure // of the table and the figure
}

func (v Logs) names() []string {
	paths := make([]string, len(v.Logs))
	for i, log := range v.Logs {
		paths[i] = log.Path
	}
	return view.ShortNames(paths)
}

// labels returns those of all runs, each once. Not every log has every run.
func (v Logs) labels() []string {
	var labels []string
	for _, log := range v.Logs {
		for _, run := range log.Runs {
			if !slices.Contains(labels, run.Label()) {
				labels = append(labels, run.Label())
			}
		}
	}
	return labels
}

// Notes gives each note once, after the logs that it is about unless it is about all.
func (v Logs) Notes() []string {
	var notes []string
	about := map[string][]string{}
	for i, name := range v.names() {
		for _, note := range v.Logs[i].Notes() {
			if about[note] == nil {
				notes = append(notes, note)
			}
			about[note] = append(about[note], name)
		}
	}
	for i, note := range notes {
		if len(about[note]) < len(v.Logs) {
			notes[i] = words.Enumerate(about[note]) + ": " + note
		}
	}
	return notes
}

// WriteJSON encodes one object for each log.
func (v Logs) WriteJSON(e *json.Encoder, p view.Provenance) error {
	for _, log := range v.Logs {
		if err := log.WriteJSON(e, p); err != nil {
			return err
		}
	}
	return nil
}

// CSV has the rows of each log, after a column for its file.
func (v Logs) CSV() *table.Table {
	// After an interrupt, the first log has the most draws.
	t := &table.Table{Columns: table.Columns(0, append([]string{"file"}, v.Logs[0].csvTitles()...)...)}
	for _, log := range v.Logs {
		log.addCSVRows(t, table.Text(log.Path))
	}
	return t
}

// Doc returns the result for people.
func (v Logs) Doc() *table.Doc {
	d := new(table.Doc)
	if headline := v.headline(); headline != "" {
		d.Paragraph(headline)
	}
	d.Table(v.table())
	if text := v.tableExplained("A star, or bold type,"); text != "" {
		d.Paragraph(text)
	}
	for i, name := range v.names() {
		d.Paragraph(v.Logs[i].summary(name))
	}
	for _, note := range v.Notes() {
		d.Paragraph(note)
	}
	return d
}

// summary says what was replayed, for a reader of several logs.
func (v Policies) summary(name string) string {
	sentences := replayed(name, v.Experiment)
	if r := v.Resampling; v.IsResampled() {
		sentences = append(sentences, fmt.Sprintf("%s in blocks of %d of its %d weeks",
			units.Plural(r.Draws, "draw"), r.BlockWeeks, r.Weeks))
	}
	return strings.TrimSpace(strings.Join(sentences, ". ") + ". " + v.agreementLine())
}

// headline says which policy wins on which logs. It is empty if no policies compete.
func (v Logs) headline() string {
	var winners, undecided []string
	wins := map[string][]string{}
	for i, name := range v.names() {
		leaders := v.Logs[i].Leaders(v.Measure)
		switch {
		case v.Logs[i].Competitors() < 2:
		case len(leaders) != 1:
			undecided = append(undecided, name)
		default:
			winner := leaders[0].Name
			if wins[winner] == nil {
				winners = append(winners, winner)
			}
			wins[winner] = append(wins[winner], name)
		}
	}

	var clauses, sentences []string
	for _, winner := range winners {
		clauses = append(clauses, winner+" on "+words.Enumerate(wins[winner]))
	}
	measure := wordsFor[v.Measure].name
	if len(clauses) > 0 {
		under := strings.Join(clauses, "; under ")
		sentences = append(sentences, fmt.Sprintf("The %s is lowest under %s.", measure, under))
	}
	if len(undecided) > 0 {
		sentences = append(sentences, fmt.Sprintf("On %s, no policy has clearly the lowest %s.",
			words.Enumerate(undecided), measure))
	}
	return strings.Join(sentences, " ")
}

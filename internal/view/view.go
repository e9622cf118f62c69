// Package view has what the views of all results share. A view turns the values that a
// study returns into sentences, tables, JSON and figures. It computes no result.
package view

import (
	"encoding/json"
	"io"

	"tracekit/internal/render/table"
)

// Result is what a command found, in each form that it can be printed in.
type Result interface {
	// WriteJSON encodes one object for each input.
	WriteJSON(*json.Encoder, Provenance) error
	// CSV returns one table with all digits, for programs.
	CSV() *table.Table
	// Doc returns the result for people.
	Doc() *table.Doc
}

// Formats returns the formats that Write takes.
func Formats() []string { return []string{"table", "json", "csv", "markdown", "latex"} }

// Write prints a result in one of the Formats.
func Write(w io.Writer, r Result, format string, p Provenance) error {
	switch format {
	case "json":
		return r.WriteJSON(json.NewEncoder(w), p)
	case "csv":
		return r.CSV().WriteCSV(w)
	}
	return WriteDoc(w, r.Doc(), format)
}

// WriteDoc prints a document in one of the Formats that are for people.
func WriteDoc(w io.Writer, d *table.Doc, format string) error {
	var text string
	switch format {
	case "markdown":
		text = d.Markdown()
	case "latex":
		text = d.LaTeX()
	default:
		text = d.Text()
	}
	_, err := io.WriteString(w, text)
	return err
}

// Provenance is the part of every JSON result from which it can be redone.
type Provenance struct {
	Version string `json:"version"`
	Command string `json:"command"`
	Seed    uint64 `json:"seed"`
	// Options has each flag that was given or has a default, as it is typed.
	Options map[string]Option `json:"options"`
}

// Option is a flag's value: a switch, a text or a list of texts.
type Option struct {
	On    bool
	Text  string
	Texts []string
}

// MarshalJSON writes true, a string or a list of strings.
func (o Option) MarshalJSON() ([]byte, error) {
	switch {
	case o.On:
		return json.Marshal(true)
	case o.Texts != nil:
		return json.Marshal(o.Texts)
	}
	return json.Marshal(o.Text)
}

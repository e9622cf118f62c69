package schema

import (
	"fmt"
	"strings"
)

// maxListWidth is the width from which a list takes a line for each item.
const maxListWidth = 80

// Format returns the fields as TOML, without those that equal their defaults.
func (keys Keys) Format(defaults Keys) (string, error) {
	var w writer
	text := w.table(keys, defaults, "")
	return text, w.err
}

// writer keeps the first error.
type writer struct{ err error }

// table returns the lines of a table after its header, and then the tables inside it.
func (w *writer) table(keys, defaults Keys, path string) string {
	var text strings.Builder
	for _, entry := range w.entries(keys, defaults) {
		text.WriteString(entry + "\n")
	}

	for _, k := range keys {
		t := k.tables
		if t == nil || t.inline {
			continue
		}
		inner := join(path, k.name)
		for _, table := range t.all() {
			body := w.table(table, t.blank(), inner)
			hasEntries := body != "" && body[0] != '\n'
			if hasEntries || t.many || t.optional {
				text.WriteString("\n" + t.header(inner) + "\n")
			}
			text.WriteString(body)
		}
	}
	return text.String()
}

func (t *tables) header(path string) string {
	if t.many {
		return "[[" + path + "]]"
	}
	return "[" + path + "]"
}

// entries returns "key = value" for each key that needs no header.
func (w *writer) entries(keys, defaults Keys) []string {
	var entries []string
	for i, k := range keys {
		if value := w.value(k); k.required || value != w.value(defaults[i]) {
			entries = append(entries, k.name+" = "+value)
		}
	}
	return entries
}

func (w *writer) value(k Key) string {
	t := k.tables
	if t == nil {
		text, err := k.write()
		if err != nil && w.err == nil {
			w.err = fmt.Errorf("%s: %w", k.name, err)
		}
		return text
	}
	if !t.inline {
		return ""
	}

	var rows []string
	for _, table := range t.all() {
		rows = append(rows, formatTable(w.entries(table, t.blank())))
	}
	if t.many {
		return formatList(rows)
	}
	return strings.Join(rows, "")
}

func formatTable(entries []string) string {
	if len(entries) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}

func formatList(items []string) string {
	if line := strings.Join(items, ", "); len(line) < maxListWidth {
		return "[" + line + "]"
	}
	return "[\n  " + strings.Join(items, ",\n  ") + ",\n]"
}

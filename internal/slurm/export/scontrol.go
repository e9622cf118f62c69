package export

import (
	"strings"

	"tracekit/internal/files/lines"
)

// readShownSettings reads the lines "Key = value" of scontrol show config.
func (r *reader) readShownSettings() record {
	text := r.readLines(configFile)
	if text == nil {
		return record{}
	}
	var settings record
	for _, l := range text {
		if key, value, isSetting := strings.Cut(l.text, "="); isSetting {
			settings.set(field{key: strings.TrimSpace(key), value: strings.TrimSpace(value), at: l.at})
		}
	}
	if settings.text("SLURM_VERSION") == "" {
		r.fail(Place{File: configFile}, "it has no SLURM_VERSION, so it is not whole; make it with: %s",
			Command(configFile))
	}
	return settings
}

// readShown reads nodes, partitions or reservations. Each begins with the key first, on one line
// or on several. Free text, such as a node's reason, comes late, so a key's first value counts.
func (r *reader) readShown(file, first string) []record {
	var records []record
	for _, l := range r.readLines(file) {
		switch {
		case strings.HasPrefix(l.text, first+"="):
			records = append(records, record{at: l.at})
		case strings.HasPrefix(l.text, "No ") && strings.HasSuffix(l.text, " in the system"):
			return []record{}
		case records == nil:
			r.fail(l.at, "expected %s=, but found %s; make the file with: %s",
				first, lines.Quote(l.text), Command(file))
			return nil
		}

		last := &records[len(records)-1]
		for word := range strings.FieldsSeq(l.text) {
			key, value, isField := strings.Cut(word, "=")
			if _, seen := last.field(key); isField && !seen {
				last.set(field{key: key, value: value, at: l.at})
			}
		}
	}
	return records
}

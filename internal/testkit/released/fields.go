package released

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// field is where a value stands in an answer, such as "beta" in "json[0].models[2].params".
type field struct{ place, name string }

// top is the place of a whole JSON value, which a path leaves out.
const top = "answer"

func (f field) path() string { return strings.TrimPrefix(f.place+"."+f.name, top+".") }

// fields holds the values of an answer as text. An object or a list has the empty text.
type fields map[field]string

// parseFields reads JSON, SWF, Prometheus metrics or CSV. An HTML page has no fields.
func parseFields(answer string) (fields, error) {
	found := fields{}
	switch {
	case answer == "" || answer[0] == '<':
	case answer[0] == '{' || answer[0] == '[':
		return found, found.addJSON(answer)
	case answer[0] == ';':
		found.addSWF(answer)
	case answer[0] == '#':
		found.addMetrics(answer)
	default:
		return found, found.addCSV(answer)
	}
	return found, nil
}

func (found fields) addJSON(answer string) error {
	decoder := json.NewDecoder(strings.NewReader(answer))
	decoder.UseNumber()
	for i := 0; decoder.More(); i++ {
		var document any
		if err := decoder.Decode(&document); err != nil {
			return err
		}
		found.addValue(field{place: top, name: fmt.Sprintf("json[%d]", i)}, document)
	}
	return nil
}

func (found fields) addValue(f field, value any) {
	found[f] = ""
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			found.addValue(field{place: f.path(), name: key}, member)
		}
	case []any:
		for i, item := range value {
			found.addValue(field{place: f.place, name: fmt.Sprintf("%s[%d]", f.name, i)}, item)
		}
	default:
		found[f] = fmt.Sprint(value)
	}
}

func (found fields) addCSV(answer string) error {
	rows, err := csv.NewReader(strings.NewReader(answer)).ReadAll()
	for i := 1; i < len(rows); i++ {
		for column, title := range rows[0] {
			found[field{place: fmt.Sprintf("row[%d]", i), name: title}] = rows[i][column]
		}
	}
	return err
}

// addSWF names a line of the header by its text, so that more lines may come between them.
func (found fields) addSWF(answer string) {
	row := 0
	for line := range strings.Lines(answer) {
		if fact, ok := strings.CutPrefix(line, ";"); ok {
			found[field{place: "header", name: strings.TrimSpace(fact)}] = "present"
			continue
		}
		row++
		for i, value := range strings.Fields(line) {
			found[field{place: fmt.Sprintf("row[%d]", row), name: fmt.Sprint("field", i+1)}] = value
		}
	}
}

var (
	metricLine  = regexp.MustCompile(`(?m)^(tracekit_\w+)(.*)$`)
	metricLabel = regexp.MustCompile(`[{,](\w+)="`)
)

// addMetrics adds the names of tracekit's own metrics and of their labels, without values.
func (found fields) addMetrics(answer string) {
	for _, metric := range metricLine.FindAllStringSubmatch(answer, -1) {
		found[field{place: "metrics", name: metric[1]}] = ""
		for _, label := range metricLabel.FindAllStringSubmatch(metric[2], -1) {
			found[field{place: metric[1], name: label[1]}] = ""
		}
	}
}

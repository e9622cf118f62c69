package jobtable

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/logs/columnar"
	"tracekit/internal/render/table"
	"tracekit/job"
)

func (p *row) name(f field) job.Name {
	v := p.raw(f)
	switch v.Kind {
	case columnar.Null:
		return job.Unknown
	case columnar.Integer:
		if v.Float >= job.Unknown && v.Float <= math.MaxInt32 {
			return job.Name(v.Float)
		}
		v.Text = strconv.FormatInt(int64(v.Float), 10)
	case columnar.Text:
		if p.ownFormat {
			v.Text = p.cells[p.columns[f].index].Text
		}
	default:
		if math.IsNaN(v.Float) {
			return job.Unknown
		}
		v.Text = strconv.FormatFloat(v.Float, 'f', -1, 64)
	}
	name, err := p.log.Name(p.cleanName(f, v.Text))
	if err != nil {
		p.fail(f, err)
	}
	return name
}

// missingNames are what R, pandas and databases write for a missing name.
var missingNames = []string{"NA", "NaN", "nan", "NULL", `\N`, "<NA>", "-1.0"}

// cleanName returns the name that the text of a cell stands for, or "" for unknown.
func (p *row) cleanName(f field, text string) string {
	switch {
	case p.Sacct:
		if p.shortened(text) && f != fExecutable {
			p.record.AddProblem(job.Shortened)
		}
		return text
	case text == "-1" && (p.Delimiter != 0 || !p.ownFormat):
		return ""
	case p.Delimiter != 0 && strings.HasPrefix(text, "'") && table.GuardCSV(text[1:]) == text:
		return text[1:]
	case p.ownFormat:
		return text
	case slices.Contains(missingNames, text):
		return ""
	}
	if whole, ok := strings.CutSuffix(text, ".0"); ok && isDigits(whole) {
		return whole // pandas has made floats of a column with gaps
	}
	if whole, ok := strings.CutSuffix(text, ",0"); ok && isDigits(whole) && p.Delimiter == ';' {
		return whole // the same, with a decimal comma
	}
	return text
}

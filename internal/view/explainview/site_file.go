package explainview

import (
	"errors"
	"io"
	"math"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/view"
)

// WriteSite writes the site as TOML. An inferred one comes after its evidence, as comments.
func (v Answer) WriteSite(w io.Writer) error {
	if v.Settled == nil {
		return errors.New("no job waited, so the log shows no rules to write")
	}
	if v.isInferred() {
		if _, err := io.WriteString(w, comment(v.evidence().Text())+"\n"); err != nil {
			return err
		}
	}
	return v.Settled.Site.Write(w)
}

func (v Answer) evidence() *table.Doc {
	d := new(table.Doc)
	d.Paragraph("This site is inferred from " + view.ShortName(v.Path) + `. Correct the settings below "version", ` +
		`and give the file to "tracekit explain" or "tracekit replay" with --site. The holds are not stored: ` +
		"they are inferred again, under the rules of this file.")
	v.addRules(d, math.MaxInt)
	return d
}

func comment(text string) string {
	var commented strings.Builder
	for line := range strings.Lines(text) {
		commented.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	return commented.String()
}

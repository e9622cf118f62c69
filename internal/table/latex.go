package table

import (
	"fmt"
	"regexp"
	"strings"
)

// LaTeX returns each table of d as a float that needs no package, and each
// paragraph as a comment.
func (d *Doc) LaTeX() string {
	return d.render(func(p string) string { return "% " + Printable(p) }, (*Table).latex)
}

func (t *Table) latex() string {
	const rule = `\noalign{\smallskip}\hline\noalign{\smallskip}`
	var alignment strings.Builder
	titles := make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		alignment.WriteString(map[bool]string{false: "l", true: "r"}[column.Right])
		titles[i] = Text(column.Title)
	}
	lines := []string{`\begin{table}[tbp]`, `\centering`}
	if t.Caption != "" {
		lines = append(lines, `\caption{`+EscapeLaTeX(t.Caption)+`}`)
	}
	size := `\footnotesize`
	if len(t.rows)+len(t.headings) > 45 { // more than a page holds
		size = `\scriptsize`
	}
	// In the box, a table wider than the text sticks out evenly on both sides.
	lines = append(lines, size+`\setlength{\tabcolsep}{3pt}`,
		`\makebox[\linewidth]{\begin{tabular}{@{}`+alignment.String()+`@{}}`, rule)
	if t.titled() {
		lines = append(lines, latexRow(titles), rule)
	}
	for i, row := range t.rows {
		if heading, ok := t.headings[i]; ok {
			if i > 0 {
				lines = append(lines, `\noalign{\smallskip}`)
			}
			lines = append(lines, fmt.Sprintf(`\multicolumn{%d}{@{}l@{}}{\itshape %s} \\`, len(t.Columns), EscapeLaTeX(heading)))
		}
		lines = append(lines, latexRow(row))
	}
	return strings.Join(append(lines, rule, `\end{tabular}}`, `\end{table}`), "\n")
}

func (t *Table) titled() bool {
	for _, column := range t.Columns {
		if column.Title != "" {
			return true
		}
	}
	return false
}

func latexRow(cells []Cell) string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = c.latex()
	}
	row := strings.Join(texts, " & ") + ` \\`
	if row[0] == '[' || row[0] == '*' { // the \\ above would take it for an argument
		return "{}" + row
	}
	return row
}

var (
	exponent = regexp.MustCompile(`([0-9])e\+?(-?)0*([0-9]+)`)
	minus    = regexp.MustCompile(`(^|[ \[])-([0-9\\])`)
)

func (c Cell) latex() string {
	if c.tex != "" {
		return c.tex
	}
	text := EscapeLaTeX(c.text)
	if c.number {
		text = exponent.ReplaceAllString(minus.ReplaceAllString(text, `$1$$-$$$2`), `$1$${\times}10^{$2$3}$$`)
	}
	return text
}

var latexEscapes = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\ensuremath{<}`, '>': `\ensuremath{>}`,
	'|': `\textbar{}`, '"': `''`, '`': `{}'`,
	'α': `\ensuremath{\alpha}`, 'β': `\ensuremath{\beta}`, 'γ': `\ensuremath{\gamma}`, 'μ': `\ensuremath{\mu}`,
	'σ': `\ensuremath{\sigma}`, 'τ': `\ensuremath{\tau}`, 'ω': `\ensuremath{\omega}`, 'Δ': `\ensuremath{\Delta}`,
	'≥': `\ensuremath{\geq}`, '≤': `\ensuremath{\leq}`, '×': `\ensuremath{\times}`, '±': `\ensuremath{\pm}`,
	'·': `\ensuremath{\cdot}`, '∞': `\ensuremath{\infty}`, '−': `\ensuremath{-}`, '→': `\ensuremath{\to}`,
	'–': `--`, '—': `---`, '…': `\dots{}`, '’': `'`,
}

// accented are the letters beyond ASCII that LaTeX sets with no package.
const accented = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž"

// EscapeLaTeX returns text that LaTeX sets as it stands. A character that would
// stop pdflatex is given by its code point.
func EscapeLaTeX(text string) string {
	var b strings.Builder
	var previous rune
	for _, r := range Printable(text) {
		escape, special := latexEscapes[r]
		switch {
		case special:
			b.WriteString(escape)
		case r == '-' && previous == '-':
			b.WriteString("{}-")
		case r < 0x80 || strings.ContainsRune(accented, r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "{[U+%04X]}", r)
		}
		previous = r
	}
	return b.String()
}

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

// The lines that a page holds in the usual type and in a smaller one.
const (
	normalLines = 45
	maxLines    = 55
)

// latex writes as many floats as the rows need pages.
func (t *Table) latex() string {
	size := `\footnotesize`
	if len(t.rows)+len(t.headings) > normalLines {
		size = `\scriptsize`
	}
	var floats []string
	for from := 0; from == 0 || from < len(t.rows); {
		to := t.pageEnd(from)
		floats = append(floats, t.float(from, to, size))
		from = max(to, 1)
	}
	return strings.Join(floats, "\n\n")
}

// pageEnd returns the first row that a page has no room for. It keeps the rows under
// a heading together if it can.
func (t *Table) pageEnd(from int) int {
	lines := 0
	group := from // the row below the last heading
	for i := from; i < len(t.rows); i++ {
		if _, ok := t.headings[i]; ok {
			lines++
			group = i
		}
		lines++
		if lines > maxLines {
			if group > from {
				return group
			}
			return i
		}
	}
	return len(t.rows)
}

func (t *Table) float(from, to int, size string) string {
	const rule = `\noalign{\smallskip}\hline\noalign{\smallskip}`
	var alignment strings.Builder
	titles := make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		alignment.WriteString(map[bool]string{false: "l", true: "r"}[column.Right])
		titles[i] = Text(column.Title)
	}
	lines := []string{`\begin{table}[tbp]`, `\centering`}
	switch {
	case t.Caption == "":
	case from > 0:
		lines = append(lines, `\caption{Continued.}`)
	case t.Label != "":
		lines = append(lines, `\caption{`+EscapeLaTeX(t.Caption)+`}`, `\label{`+t.Label+`}`)
	default:
		lines = append(lines, `\caption{`+EscapeLaTeX(t.Caption)+`}`)
	}
	// In the box, a table wider than the text sticks out evenly on both sides.
	lines = append(lines, size+`\setlength{\tabcolsep}{3pt}`,
		`\makebox[\linewidth]{\begin{tabular}{@{}`+alignment.String()+`@{}}`, rule)
	if t.titled() {
		lines = append(lines, latexRow(titles), rule)
	}
	for i := from; i < to; i++ {
		if heading, ok := t.headings[i]; ok {
			if i > from {
				lines = append(lines, `\noalign{\smallskip}`)
			}
			const across = `\multicolumn{%d}{@{}l@{}}{\itshape %s} \\`
			lines = append(lines, fmt.Sprintf(across, len(t.Columns), EscapeLaTeX(heading)))
		}
		lines = append(lines, latexRow(t.rows[i]))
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
		if c.bold {
			texts[i] = `\textbf{` + texts[i] + `}`
		}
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
		text = minus.ReplaceAllString(text, `$1$$-$$$2`)                  // -2 becomes $-$2
		text = exponent.ReplaceAllString(text, `$1$${\times}10^{$2$3}$$`) // 2e5 becomes 2${\times}10^{5}$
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
const accented = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ" +
	"ĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž"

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

package table_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracekit/internal/render/table"
	"tracekit/internal/testkit/testenv"
)

const hostile = "=a|<b>_%\\input{x}$&#~^\x1b[2J\n--é中"

func hostileDoc() (*table.Doc, *table.Table) {
	t := &table.Table{Caption: hostile, Columns: table.Columns(1, "name", "value")}
	t.Heading(hostile)
	t.Row(table.Text(hostile), table.Symbol("β", `\beta`, table.Number("-1.5e-7 [-2, 3]")))
	t.Row(table.Text("[x]"), table.Float(-2))
	t.Row(table.Text("unknown"), table.Number("–"))
	d := new(table.Doc)
	d.Paragraph(hostile)
	d.Table(t)
	return d, t
}

func TestTextStaysText(t *testing.T) {
	d, grid := hostileDoc()
	var csv strings.Builder
	if err := grid.WriteCSV(&csv); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ got, want, never string }{
		{d.Text(), "^\ufffd[2J --é中", "\x1b"},
		{d.Markdown(), `| =a&#124;&lt;b&gt;\_%\\input{x}\$&amp;\#`, "<b>"},
		{d.LaTeX(), `$\beta$ = $-$1.5${\times}10^{-7}$ [$-$2, 3]`, "\n--"},
		{d.LaTeX(), `unknown & -- \\`, "$-$-"},
		{csv.String(), "\n\"'=a|", "'-2"},
	} {
		if !strings.Contains(c.got, c.want) || strings.Contains(c.got, c.never) {
			t.Errorf("want %q and no %q in:\n%s", c.want, c.never, c.got)
		}
	}
}

func TestTextFitsTheScreen(t *testing.T) {
	grid := &table.Table{Columns: table.Columns(1, "name", "value")}
	grid.Row(table.Text(strings.Repeat("x", 150)), table.Int(12345))
	grid.Heading("more")
	grid.Row(table.Text("y"), table.Int(6))
	d := new(table.Doc)
	d.Paragraph(strings.Repeat("z", 96) + " (p < 0.001)")
	d.Table(grid)
	want := strings.Join(
		[]string{
			strings.Repeat("z", 96),
			"(p < 0.001)",
			"",
			"name" + strings.Repeat(" ", 91) + "value",
			strings.Repeat("x", 93) + "  12345",
			strings.Repeat("x", 57),
			"",
			"more",
			"y" + strings.Repeat(" ", 98) + "6",
			"",
		},
		"\n",
	)
	if got := d.Text(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWideNumbersGoBelow(t *testing.T) {
	wide := strings.Repeat("9", 45)
	grid := &table.Table{Columns: table.Columns(4, "name", "a", "b", "c")}
	grid.Row(table.Text("x"), table.Number(wide), table.Number(wide), table.Number("123"))
	d := new(table.Doc)
	d.Table(grid)
	if got := d.Text(); !strings.HasSuffix(got, "x     "+wide+"  "+wide+"\n\nname  c\nx     123\n") {
		t.Error(got)
	}
}

func TestLaTeXCompilesWithNoPackage(t *testing.T) {
	d, _ := hostileDoc()
	long := &table.Table{
		Caption: strings.Repeat("A long caption. ", 15),
		Label:   "tab:long",
		Columns: table.Columns(0, "n"),
	}
	for i := range 300 {
		if i > 100 && i%4 == 0 {
			long.Heading("group")
		}
		long.Row(table.Int(i))
	}
	d.Table(long)
	if tex := d.LaTeX(); strings.Count(tex, `\label{tab:long}`) != 1 ||
		len(regexp.MustCompile(`(?m)^\d+ \\\\$`).FindAllString(tex, -1)) != 300 {
		t.Errorf("want one label and 300 rows:\n%s", tex)
	}
	dir := t.TempDir()
	source := `\documentclass{article}\begin{document}` + "\n" + d.LaTeX() + `\end{document}`
	if err := os.WriteFile(filepath.Join(dir, "t.tex"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	latex := exec.CommandContext(
		t.Context(),
		testenv.Program(t, "pdflatex"),
		"-halt-on-error",
		"-interaction=nonstopmode",
		"t.tex",
	)
	latex.Dir = dir
	if out, err := latex.CombinedOutput(); err != nil || strings.Contains(string(out), "Float too large") {
		t.Errorf("%v:\n%s", err, out)
	}
}

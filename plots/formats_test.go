package plots

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"tracekit/fit"
	"tracekit/internal/testkit/testenv"
)

const hostile = `=a_b 50% #1 $x^2 {\input} </text><script>&é`

func fitFigure(t *testing.T) Figure {
	f := figureOf(t, CCDF, fitted(t, hostile, stretched(3000), fit.Options{Resolution: 1}))
	f.Title = "λ 中"
	return f
}

// runOn runs a program in a folder that holds one file, and returns its output.
func runOn(t *testing.T, dir, file string, content []byte, program string, args ...string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, file), content, 0o666); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func checkPDF(t *testing.T, pdf []byte, texts ...string) {
	t.Helper()
	fonts := strings.Split(strings.TrimSpace(runOn(t, t.TempDir(), "f.pdf", pdf, "pdffonts", "f.pdf")), "\n")[2:]
	for _, font := range fonts {
		if words := strings.Fields(font); strings.Contains(font, "Type 3") || words[len(words)-5] != "yes" {
			t.Errorf("a publisher would refuse the font %s", font)
		}
	}
	text := strings.Join(strings.Fields(runOn(t, t.TempDir(), "f.pdf", pdf, "pdftotext", "-raw", "f.pdf", "-")), "")
	for _, want := range texts {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %q", want, text)
		}
	}
}

func TestPDFHasEmbeddedText(t *testing.T) {
	checkPDF(
		t,
		render(t, fitFigure(t), Options{}),
		"β=0.6",
		"10−3",
		"xmin=",
		"λ[U+4E2D]",
		strings.ReplaceAll(hostile, " ", ""),
	)
}

func TestPGFCompiles(t *testing.T) {
	pgf := render(t, fitFigure(t), Options{Format: PGF})
	dir := t.TempDir()
	for _, want := range []string{`$\beta$ = 0.6`, `10$^{\mathrm{-3}}$`, `$x$$_{\mathrm{min}}$`, `a\_b 50\% \#1`} {
		if !bytes.Contains(pgf, []byte(want)) {
			t.Errorf("%s is missing", want)
		}
	}
	log := runOn(
		t,
		dir,
		"f.pgf",
		pgf,
		"pdflatex",
		"-halt-on-error",
		"-jobname=page",
		`\documentclass{article}\usepackage{pgf}\begin{document}`+
			`\sbox2{\input{f.pgf}}\typeout{width \the\wd2}\usebox2\end{document}`,
	)
	if !strings.Contains(log, "width 252.") || strings.Contains(log, "Warning") {
		t.Errorf("the picture is not as wide as was asked, or LaTeX warns:\n%s", log)
	}
	pdf, err := os.ReadFile(filepath.Join(dir, "page.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	checkPDF(t, pdf, "β=0.6", "10−3", `50%#1$x`, `{\input}`)
}

func TestSVGKeepsTextAsText(t *testing.T) {
	svg := render(t, fitFigure(t), Options{Format: SVG, Size: DoubleColumn()})
	var doc struct {
		Width string `xml:"width,attr"`
		Texts []struct {
			Plain string `xml:",chardata"`
		} `xml:"g>text"`
	}
	if err := xml.Unmarshal(svg, &doc); err != nil || doc.Width != "504pt" {
		t.Fatalf("width %q, error %v", doc.Width, err)
	}
	var texts []string
	for _, text := range doc.Texts {
		texts = append(texts, text.Plain)
	}
	if !slices.Contains(texts, hostile+":  = 3,000") || !slices.Contains(texts, "1 min") ||
		bytes.Contains(svg, []byte("<script")) {
		t.Errorf("the texts are %q", texts)
	}
	for _, want := range []string{
		`>10<tspan dy="-3.04" font-size="6">−3</tspan>`,
		`<tspan font-style="italic">β</tspan> = 0.6`,
		"中",
	} {
		if !bytes.Contains(svg, []byte(want)) {
			t.Errorf("%s is missing", want)
		}
	}
}

func TestCSVKeepsNamesAsText(t *testing.T) {
	if _, ok := plotted(t, mustDraw(t, fitFigure(t), Options{}))["'"+hostile]; !ok {
		t.Error("a name that starts like a formula is not guarded")
	}
}

func TestTheSameFigureGivesTheSameBytes(t *testing.T) {
	for _, format := range Formats() {
		first := render(t, fitFigure(t), Options{Format: format})
		if !bytes.Equal(first, render(t, fitFigure(t), Options{Format: format})) {
			t.Errorf("%s differs", format)
		}
		if date := regexp.MustCompile(`Date:? ?\(?(D:)?2\d\d\d`).Find(first); date != nil {
			t.Errorf("%s carries %s", format, date)
		}
	}
}

// Ghostscript, which shares no code with us, must see in the EPS and the PDF what the
// PNG shows: a box in its place, and ink wherever there is a label.
func TestPicturesAgree(t *testing.T) {
	const dpi = 144
	f := lone(Axis{Min: new(0.0), Max: new(4.0), Label: "β 10⁻³"}, Axis{Min: new(0.0), Max: new(4.0), Label: "𝑥ₘᵢₙ"},
		Series{Mark: Boxes, X: []float64{1}, End: []float64{2}, Low: []float64{2}, Y: []float64{3}})
	for _, format := range []Format{PNG, EPS, PDF} {
		o := Options{Format: format, DPI: dpi}
		d := mustDraw(t, f, o)
		file := render(t, f, o)
		if format != PNG {
			file = []byte(
				runOn(
					t,
					t.TempDir(),
					"f",
					file,
					"gs",
					"-q",
					"-dEPSCrop",
					"-r144",
					"-dTextAlphaBits=4",
					"-sDEVICE=png16m",
					"-o",
					"-",
					"f",
				),
			)
		} else if !bytes.Contains(file, []byte("pHYs\x00\x00\x16\x25")) { // 5,669 dots per metre
			t.Error("the PNG does not give its resolution")
		}
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil || picture.Bounds().Dx() != 3.5*dpi {
			t.Fatalf("%s: %v", format, err)
		}
		pixels := func(r vg.Rectangle) image.Rectangle {
			height := d.page.Size.Y
			return image.Rect(int(2*r.Min.X), int(2*(height-r.Max.Y)), int(2*r.Max.X), int(2*(height-r.Min.Y)))
		}
		corners := d.page.Shapes[len(d.page.Shapes)-1].Path
		frame := pixels(vg.Rectangle{Min: corners[0].Pos, Max: corners[2].Pos})
		for percent, want := range map[[2]int]color.Color{
			{27, 27}: Palette(0),
			{48, 48}: Palette(0),
			{27, 52}: color.White,
			{52, 27}: color.White,
		} {
			if got := picture.At(
				frame.Min.X+frame.Dx()*percent[0]/100,
				frame.Min.Y+frame.Dy()*percent[1]/100,
			); opaque(
				got,
			) != opaque(want) {
				t.Errorf("%s: at %v%% the colour is %v, want %v", format, percent, got, want)
			}
		}
		for _, l := range d.page.Labels {
			box, dark := pixels(inked(l)), 0
			for i := range box.Dx() * box.Dy() {
				if r, _, _, _ := picture.At(box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx()).RGBA(); r < 0xA000 {
					dark++
				}
			}
			if dark < box.Dx()*box.Dy()/12 {
				t.Errorf("%s: %q is not in its place", format, l.Text)
			}
		}
	}
}

package command

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/words"
	"tracekit/plots"
)

// FigureCategory is the heading under which the help lists the flags of a figure.
const FigureCategory = "Figure"

// PlotFlags are --plot, which draws something beside a command's result, and the flags
// that shape the figure. Flags.Plot reads them.
func PlotFlags(what string) []cli.Flag {
	return append(figureShapeFlags(), &cli.StringFlag{
		Category: FigureCategory,
		Name:     "plot",
		Usage:    "FILE: draw " + what + ", as .pdf, .svg, .eps, .png or .pgf",
	})
}

// FigureFlags are the flags of a command whose result is a figure. Flags.Figure reads them.
func FigureFlags() []cli.Flag {
	return append(figureShapeFlags(), &cli.StringFlag{
		Category: FigureCategory,
		Name:     "output",
		Aliases:  []string{"o"},
		Usage:    "FILE: the figure, as .pdf, .svg, .eps, .png or .pgf",
	})
}

// figureShapeFlags have no Value, so that JSON lists them only where they are given.
func figureShapeFlags() []cli.Flag {
	flag := func(name, usage string) *cli.StringFlag {
		return &cli.StringFlag{Category: FigureCategory, Name: name, Usage: usage}
	}
	scales := []string{"log", "linear"}
	places := words.Strings(plots.Places())
	return []cli.Flag{
		flag("size", "SIZE: single-column (the default), double-column, slide, 5x3in or 84x60mm"),
		flag("font-size", "POINTS: the size of labels; by default 8, and 16 on a slide"),
		flag("dpi", "N: the resolution of a PNG; by default 300"),
		flag("title", "TEXT: a title above the figure"),
		flag("xlabel", "TEXT: the label of the x axis"),
		flag("ylabel", "TEXT: the label of the y axis"),
		flag("xrange", "A..B: the ends of the x axis, such as 1..2h or 2024-03-05..; omit either"),
		flag("yrange", "A..B: the ends of the y axis, such as 1e-4..1"),
		Choice(scales, flag("xscale", "log|linear: the scale of the x axis")),
		Choice(scales, flag("yscale", "log|linear: the scale of the y axis")),
		Choice(places, flag("legend", "PLACE: auto, above, below, none, or a corner such as top-left")),
		flag("data", "FILE: also write the plotted points, as CSV"),
	}
}

// Plot reads PlotFlags.
func (f *Flags) Plot() Figure {
	figure := f.figure("plot")
	if figure.Data == "-" {
		f.Refuse(errors.New("standard output takes the result, so --data needs a file"))
	}
	for _, name := range FlagNames(figureShapeFlags()) {
		if f.IsSet(name) && !figure.Wanted() {
			f.Refuse(fmt.Errorf("%s is for a figure; name its file with --plot", Dashed(name)))
		}
	}
	return figure
}

// Figure reads FigureFlags.
func (f *Flags) Figure() Figure {
	if !f.IsSet("output") {
		f.Refuse(errors.New("name the figure's file, as in -o figure.pdf"))
	}
	return f.figure("output")
}

func (f *Flags) figure(fileFlag string) Figure {
	figure := Figure{
		Path:  f.String(fileFlag),
		Data:  Parsed(f, "data", ParseFileName),
		title: f.String("title"),
		X:     f.axis("x"),
		Y:     f.axis("y"),
		options: plots.Options{
			Format: Parsed(f, fileFlag, parseFigureFormat),
			Size:   Parsed(f, "size", parseSize),
			DPI:    Parsed(f, "dpi", ParseCount),
			Legend: plots.Place(f.Choice("legend")),
		},
	}
	if f.IsSet("font-size") {
		figure.options.Size.Font = Parsed(f, "font-size", Above0(parsePoints))
	}
	if err := figure.options.Check(); err != nil {
		f.Refuse(err)
	}
	return figure
}

func parsePoints(text string) (float64, error) {
	return lines.ParseNumber(strings.TrimSuffix(text, "pt"))
}

func parseFigureFormat(path string) (plots.Format, error) {
	format := plots.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if !slices.Contains(plots.Formats(), format) {
		return "", errors.New("the extension gives the format, and must be .pdf, .svg, .eps, .png or .pgf")
	}
	return format, nil
}

var unitsPerInch = map[string]float64{"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}

// parseSize reads a named size, a width, or a width and a height. One unit may serve both.
func parseSize(text string) (plots.Size, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "single-column":
		return plots.SingleColumn(), nil
	case "double-column":
		return plots.DoubleColumn(), nil
	case "slide":
		return plots.Slide(), nil
	}

	const length = `(\d+\.?\d*|\.\d+) *(in|cm|mm|pt)?`
	match := regexp.MustCompile(`^` + length + `(?: *[x×,] *` + length + `)?$`).FindStringSubmatch(text)
	if match == nil {
		hint := words.Suggest(text, []string{"single-column", "double-column", "slide"})
		return plots.Size{}, fmt.Errorf("%s, or a width and height such as 5x3in or 84x60mm", hint)
	}
	width, widthUnit := match[1], match[2]
	height, heightUnit := match[3], match[4]
	size := plots.Size{
		Width:  inches(width, cmp.Or(widthUnit, heightUnit, "in")),
		Height: inches(height, cmp.Or(heightUnit, widthUnit, "in")),
	}
	if size.Width == 0 || size.Height == 0 && height != "" {
		return size, errors.New("it must be above 0")
	}
	return size, plots.Options{Size: size}.Check()
}

// inches gives 0 for an empty number.
func inches(number, unit string) float64 {
	v, _ := strconv.ParseFloat(number, 64)
	return v / unitsPerInch[unit]
}

package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/outfile"
	"tracekit/plots"
)

// This file has what every command that draws needs. Such a command adds plotFlags,
// reads them with readFigureRequest, calls check before its work, and then hands its
// figure to writeFigure.

const figureCategory = "Figure"

// plotFlags are --plot, which draws something beside a command's result, and the
// flags that shape the figure.
func plotFlags(what string) []cli.Flag {
	return append(figureFlags(), &cli.StringFlag{Category: figureCategory, Name: "plot",
		Usage: "FILE: draw " + what + ", as .pdf, .svg, .eps, .png or .pgf"})
}

// figureFlags have no Value, so that JSON lists them only where they are given.
func figureFlags() []cli.Flag {
	flag := func(name, usage string) *cli.StringFlag {
		return &cli.StringFlag{Category: figureCategory, Name: name, Usage: usage}
	}
	scales := []string{"log", "linear"}
	return []cli.Flag{
		flag("size", "SIZE: single-column (the default), double-column, slide, 5x3in or 84x60mm"),
		flag("font-size", "POINTS: the size of labels; by default 8, and 16 on a slide"),
		flag("dpi", "N: the resolution of a PNG; by default 300"),
		flag("title", "TEXT: a title above the figure"),
		flag("xlabel", "TEXT: the label of the x axis"),
		flag("ylabel", "TEXT: the label of the y axis"),
		flag("xrange", "A..B: the ends of the x axis, such as 1..2h or 2024-03-05..; omit either"),
		flag("yrange", "A..B: the ends of the y axis, such as 1e-4..1"),
		choiceFlag{StringFlag: flag("xscale", "log|linear: the scale of the x axis"), choices: scales},
		choiceFlag{StringFlag: flag("yscale", "log|linear: the scale of the y axis"), choices: scales},
		choiceFlag{
			StringFlag: flag("legend", "PLACE: auto, above, below, none, or a corner such as top-left"),
			choices:    texts(plots.Places()),
		},
		flag("data", "FILE: also write the plotted points, as CSV"),
	}
}

func texts[T ~string](values []T) []string {
	var list []string
	for _, v := range values {
		list = append(list, string(v))
	}
	return list
}

// figureRequest says where a figure goes, and what to change in it.
type figureRequest struct {
	path, data, title string
	options           plots.Options
	x, y              axisRequest
}

// readFigureRequest reads figureFlags, and the flag that names the figure's file.
func readFigureRequest(f *flagReader, fileFlag string) figureRequest {
	r := figureRequest{path: f.String(fileFlag), data: parsed(f, "data", parseFileName), title: f.String("title"),
		x: readAxisRequest(f, "x"), y: readAxisRequest(f, "y")}
	r.options = plots.Options{
		Format: parsed(f, fileFlag, parseFigureFormat),
		Size:   parsed(f, "size", parseSize),
		DPI:    parsed(f, "dpi", parseCount),
		Legend: plots.Place(f.choice("legend")),
	}
	if f.IsSet("font-size") {
		r.options.Size.Font = parsed(f, "font-size", above0(func(text string) (float64, error) {
			return lines.ParseNumber(strings.TrimSuffix(text, "pt"))
		}))
	}
	if err := r.options.Check(); err != nil {
		f.refuse(err)
	}
	if r.data == "-" && fileFlag == "plot" {
		f.refuse(errors.New("standard output takes the result, so --data needs a file"))
	}
	for _, flag := range figureFlags() {
		if name := flag.Names()[0]; f.IsSet(name) && !r.wanted() {
			f.refuse(fmt.Errorf("%s is for a figure; name its file with %s", dashed(name), dashed(fileFlag)))
		}
	}
	return r
}

func (r figureRequest) wanted() bool { return r.path != "" }

func parseFileName(text string) (string, error) {
	if text == "" {
		return "", errors.New("name a file")
	}
	return text, nil
}

func parseFigureFormat(path string) (plots.Format, error) {
	format := plots.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if !slices.Contains(plots.Formats(), format) {
		return "", errors.New("the extension gives the format, and must be .pdf, .svg, .eps, .png or .pgf")
	}
	return format, nil
}

func parseSize(text string) (plots.Size, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	named := map[string]plots.Size{
		"single-column": plots.SingleColumn(),
		"double-column": plots.DoubleColumn(),
		"slide":         plots.Slide(),
	}
	if size, ok := named[text]; ok {
		return size, nil
	}
	const length = `(\d+\.?\d*|\.\d+) *(in|cm|mm|pt)?`
	m := regexp.MustCompile(`^` + length + `(?: *[x×,] *` + length + `)?$`).FindStringSubmatch(text)
	if m == nil {
		return plots.Size{}, fmt.Errorf("%s, or a width and height such as 5x3in or 84x60mm",
			suggest(text, []string{"single-column", "double-column", "slide"}))
	}
	inches := func(number, unit, otherUnit string) float64 {
		if unit == "" {
			unit = otherUnit
		}
		v, _ := strconv.ParseFloat(number, 64) // 0 for a height that is left out
		return v / map[string]float64{"": 1, "in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}[unit]
	}
	size := plots.Size{Width: inches(m[1], m[2], m[4]), Height: inches(m[3], m[4], m[2])}
	if size.Width == 0 || size.Height == 0 && m[3] != "" {
		return size, errors.New("it must be above 0")
	}
	return size, plots.Options{Size: size}.Check()
}

// check refuses, before any long work, files that would replace an input or each
// other, or whose folder is missing.
func (r figureRequest) check(inputs []string) error {
	if r.data != "" && (filepath.Clean(r.data) == filepath.Clean(r.path) || outfile.Same(r.data, r.path)) {
		return usageError{errors.New("the figure and --data need different files")}
	}
	for _, path := range []string{r.path, r.data} {
		if path == "" || path == "-" {
			continue
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return outfile.Same(input, path) }) {
			return usageError{fmt.Errorf("%s is an input, and would be overwritten", path)}
		}
		if err := outfile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

// writeFigure changes a figure as was asked, and writes it and its points. If the
// points cannot be written, neither is the figure.
func (c *console) writeFigure(ctx context.Context, figure plots.Figure, r figureRequest) error {
	if r.options.DPI != 0 && r.options.Format != plots.PNG {
		c.notice(fmt.Sprintf("--dpi has no effect on %s, which is sharp at any resolution", r.path))
	}
	if r.title != "" {
		figure.Title = r.title
	}
	if err := r.x.apply(&figure.X); err != nil {
		return err
	}
	figure.Panels = slices.Clone(figure.Panels)
	for i := range figure.Panels {
		if err := r.y.apply(&figure.Panels[i].Y); err != nil {
			return err
		}
	}
	drawing, err := plots.Draw(figure, r.options)
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", r.path, err)
	}
	var image bytes.Buffer
	if err := drawing.Write(&image); err != nil {
		return fmt.Errorf("cannot draw %s: %w", r.path, err)
	}
	var dataErr error
	err = outfile.Write(ctx, r.path, func(w io.Writer) error {
		if _, err := image.WriteTo(w); err != nil || r.data == "" {
			return err
		}
		if r.data == "-" {
			dataErr = drawing.WriteCSV(c.stdout)
		} else {
			dataErr = outfile.Write(ctx, r.data, drawing.WriteCSV)
		}
		return dataErr
	})
	if dataErr != nil {
		return dataErr
	}
	return err
}

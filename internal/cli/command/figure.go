package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"tracekit/internal/files/outfile"
	"tracekit/plots"
)

// Figure says where a figure goes, and what to change in it. A command that draws calls
// Check before its work, and then hands its figure to Console.WriteFigure.
type Figure struct {
	Path    string // empty if no figure is wanted
	Data    string // the file for the plotted points, if any
	X, Y    Axis
	title   string
	options plots.Options
}

// Wanted reports whether the user asked for a figure.
func (f Figure) Wanted() bool { return f.Path != "" }

// Check refuses files that would replace an input or each other, or cannot be written.
func (f Figure) Check(inputs ...string) error {
	if f.Data != "" && (filepath.Clean(f.Data) == filepath.Clean(f.Path) || outfile.Same(f.Data, f.Path)) {
		return UsageError{Err: errors.New("the figure and --data need different files")}
	}
	if err := CheckOutput(f.Path, inputs...); err != nil {
		return err
	}
	return CheckOutput(f.Data, inputs...)
}

// CannotDraw names the figure's file in an error.
func (f Figure) CannotDraw(err error) error {
	return fmt.Errorf("cannot draw %s: %w", f.Path, err)
}

// BuildFigure is WriteFigure for a figure that may be impossible to make.
func (c *Console) BuildFigure(ctx context.Context, build func() (plots.Figure, error), target Figure) error {
	figure, err := build()
	if err != nil {
		return target.CannotDraw(err)
	}
	return c.WriteFigure(ctx, figure, target)
}

// WriteFigure changes a figure as was asked, and writes it and its points. If the points
// cannot be written, neither is the figure.
func (c *Console) WriteFigure(ctx context.Context, figure plots.Figure, target Figure) error {
	if target.options.DPI != 0 && target.options.Format != plots.PNG {
		c.Notice(fmt.Sprintf("--dpi has no effect on %s, which is sharp at any resolution", target.Path))
	}
	if err := target.customize(&figure); err != nil {
		return err
	}
	drawing, err := plots.Draw(figure, target.options)
	if err != nil {
		return target.CannotDraw(err)
	}
	var image bytes.Buffer
	if err := drawing.Write(&image); err != nil {
		return target.CannotDraw(err)
	}

	// This comes before any temporary file is made, since a closed pipe ends the process at once.
	if target.Data == "-" {
		if err := drawing.WriteCSV(c.Stdout); err != nil {
			return err
		}
	}

	var dataErr error // kept apart, since it is about another file than the figure's
	err = outfile.Write(ctx, target.Path, func(w io.Writer) error {
		if _, err := image.WriteTo(w); err != nil {
			return err
		}
		if target.Data != "" && target.Data != "-" {
			dataErr = outfile.Write(ctx, target.Data, drawing.WriteCSV)
		}
		return dataErr
	})
	if dataErr != nil {
		return dataErr
	}
	return err
}

func (f Figure) customize(figure *plots.Figure) error {
	if f.title != "" {
		figure.Title = f.title
	}
	if err := f.X.apply(&figure.X); err != nil {
		return err
	}
	figure.Panels = slices.Clone(figure.Panels)
	for i := range figure.Panels {
		if err := f.Y.apply(&figure.Panels[i].Y); err != nil {
			return err
		}
	}
	return nil
}

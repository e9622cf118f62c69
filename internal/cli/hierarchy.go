package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/internal/lines"
	"tracekit/internal/table"
	"tracekit/internal/units"
	"tracekit/synth"
)

func hierarchyCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:  "hierarchy",
		Usage: "turn levels of decision-making into β and back, at one mean gap",
		UsageText: `Kleban and Clearwater read the β of the stretched exponential as α/(α + levels). That is a
model's reading of β, and no measurement of an organisation.`,
		Description: `tracekit hierarchy
tracekit hierarchy --levels 1,2,3,4,5
tracekit hierarchy --beta 0.6 --ref-beta 0.6 --ref-x0 207 --below 10s --above 2h
tracekit hierarchy --plot family.pdf`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "alpha", Value: "4", Usage: "X: the model's constant α"},
			&cli.StringSliceFlag{Name: "levels", Usage: "A,B: numbers of levels; by default the paper's three rows"},
			&cli.StringSliceFlag{Name: "beta", Usage: "A,B: values of β, in place of levels"},
			&cli.StringFlag{Name: "ref-beta", Value: "0.57", Usage: "X: the β of the law whose mean gap is kept"},
			&cli.StringFlag{Name: "ref-x0", Value: "524", Usage: "TIME: the x0 of that law"},
			&cli.StringFlag{Name: "below", Value: "60", Usage: "TIME: give the chance of a shorter gap"},
			&cli.StringFlag{Name: "above", Value: "3600", Usage: "TIME: give the chance of a longer gap"},
			&cli.StringSliceFlag{Name: "deciders", Usage: "A,B: deciders at each level, for the time scales (default 3,4,5,6)"},
			&cli.StringFlag{Name: "first-scale", Usage: "TIME: the time scale of level 1; by default scales are multiples of it"},
		}, plotFlags("the densities for β = 0.1 to 1"), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			r, figure, out := readHierarchy(f), readFigureRequest(f, "plot"), readOutput(f)
			if f.NArg() > 0 {
				f.refuse(errors.New(`hierarchy reads no file; "tracekit fit LOG" gives a log's β and its levels`))
			}
			if err := f.err(); err != nil {
				return err
			}
			if figure.wanted() {
				if err := figure.check(nil); err != nil {
					return err
				}
				if err := c.writeFigure(ctx.Context, r.figure(), figure); err != nil {
					return err
				}
			}
			return out.print(c.stdout, r)
		},
	}
}

// within returns a parser of the numbers from lo to hi.
func within(lo, hi float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		v, err := lines.ParseNumber(strings.TrimSpace(text))
		if err != nil || v < lo || v > hi {
			return 0, fmt.Errorf("it must be a number from %g to %g", lo, hi)
		}
		return v, nil
	}
}

// Below this β, nearly all of the mean lies in gaps too rare ever to be drawn.
const leastBeta = 0.02

var parseBeta = within(leastBeta, 100)

// readBetas returns the values of β that --beta or --levels give.
func readBetas(f *flagReader, alpha float64) []float64 {
	f.exclude("beta", "each gives the other", "levels")
	return append(parsedList(f, "beta", parseBeta), parsedList(f, "levels", func(text string) (float64, error) {
		levels, err := within(0, synth.Levels(alpha, leastBeta))(text)
		return synth.Beta(alpha, levels), err
	})...)
}

type hierarchyResult struct {
	alpha, meanGap, below, above float64
	rows                         []hierarchyRow
	paper                        bool // whether the rows are the paper's
	deciders                     []float64
	firstScale                   float64 // 0 if scales are multiples
}

type hierarchyRow struct {
	levels, beta, x0, pBelow, pAbove float64
}

func readHierarchy(f *flagReader) *hierarchyResult {
	duration := above0(units.ParseSeconds)
	r := &hierarchyResult{
		alpha: parsed(f, "alpha", within(0.01, 1000)), below: parsed(f, "below", duration), above: parsed(f, "above", duration),
		deciders: parsedList(f, "deciders", within(0, 30)), firstScale: parsed(f, "first-scale", duration),
	}
	r.meanGap = synth.Stretched(parsed(f, "ref-x0", duration), parsed(f, "ref-beta", parseBeta)).Mean()
	if len(r.deciders) == 0 {
		r.deciders = []float64{3, 4, 5, 6}
	}
	for _, beta := range readBetas(f, r.alpha) {
		r.addRow(math.Round(1e9*synth.Levels(r.alpha, beta))/1e9, beta)
	}
	if len(r.rows) > 0 {
		return r
	}
	r.paper = r.alpha == synth.Alpha
	for i, beta := range paperBetas {
		if levels := float64(4 - i); r.paper {
			r.addRow(levels, beta)
		} else {
			r.addRow(levels, synth.Beta(r.alpha, levels))
		}
	}
	return r
}

// paperBetas are those of 4, 3 and 2 levels, as the paper cuts them off.
var paperBetas = []float64{0.5, 0.57, 0.66}

// law returns the stretched exponential with the given β and the mean gap of r.
func (r *hierarchyResult) law(beta float64) distuv.Weibull {
	return distuv.Weibull{K: beta, Lambda: r.meanGap / synth.Stretched(1, beta).Mean()}
}

func (r *hierarchyResult) addRow(levels, beta float64) {
	law := r.law(beta)
	r.rows = append(r.rows, hierarchyRow{levels, beta, law.Lambda, law.CDF(r.below), law.Survival(r.above)})
}

// scales returns the time scale of each level, up to the most that a row has or 10.
func (r *hierarchyResult) scales(deciders float64) []number {
	scales := []number{1}
	if r.firstScale > 0 {
		scales[0] = number(r.firstScale)
	}
	for _, row := range r.rows {
		for float64(len(scales)) < min(math.Round(row.levels), 10) {
			scales = append(scales, scales[len(scales)-1]*number(math.Exp2(deciders)))
		}
	}
	return scales
}

func (row hierarchyRow) fields() []field {
	return []field{{"levels", row.levels}, {"beta", row.beta}, {"x0", row.x0}, {"p_below", row.pBelow}, {"p_above", row.pAbove}}
}

func (r *hierarchyResult) writeJSON(e *json.Encoder, p provenance) error {
	type scalesJSON struct {
		Deciders float64  `json:"deciders"`
		Scales   []number `json:"scales"`
	}
	rows := make([]object, len(r.rows))
	for i, row := range r.rows {
		rows[i].addFields(row.fields())
	}
	var scales []scalesJSON
	for _, deciders := range r.deciders {
		scales = append(scales, scalesJSON{deciders, r.scales(deciders)})
	}
	return e.Encode(struct {
		MeanGap    number       `json:"mean_gap"`
		Rows       []object     `json:"rows"`
		TimeScales []scalesJSON `json:"time_scales"`
		provenance
	}{number(r.meanGap), rows, scales, p})
}

func (r *hierarchyResult) csv() *table.Table {
	t := &table.Table{Columns: table.Columns(0, fieldNames(hierarchyRow{}.fields())...)}
	for _, row := range r.rows {
		t.Row(fieldCells(row.fields())...)
	}
	return t
}

func (r *hierarchyResult) doc() *table.Doc {
	d := new(table.Doc)
	lead := fmt.Sprintf("Stretched exponentials with a mean gap of %s s, where β = %s/(%[2]s + levels).", units.Short(r.meanGap), units.Short(r.alpha))
	d.Paragraph(lead)
	t := &table.Table{Caption: lead, Columns: table.Columns(0, "levels", "β", "x0 (s)",
		"P(gap < "+units.Exact(r.below)+" s)", "P(gap > "+units.Exact(r.above)+" s)")}
	chance := func(p float64) table.Cell {
		if p < 0.01 {
			return table.Number(units.Significant(p, 2))
		}
		return table.Number(units.Fixed(p, 3))
	}
	for _, row := range r.rows {
		beta := units.Significant(row.beta, 3)
		if r.paper {
			beta = units.Fixed(row.beta, 2)
		}
		t.Row(table.Number(units.Short(row.levels)), table.Number(beta), table.Number(units.Significant(row.x0, 5)), chance(row.pBelow), chance(row.pAbove))
	}
	d.Table(t)

	titles := []string{"time scale"}
	for _, deciders := range r.deciders {
		titles = append(titles, units.Short(deciders)+" deciders")
	}
	t = &table.Table{Caption: "The time scale of each level.", Columns: table.Columns(1, titles...)}
	for level := range r.scales(0) {
		row := []table.Cell{table.Text(fmt.Sprint("level ", level+1))}
		for _, deciders := range r.deciders {
			if scale := float64(r.scales(deciders)[level]); r.firstScale > 0 {
				row = append(row, table.Number(units.Duration(scale)))
			} else {
				row = append(row, table.Number("×"+units.Short(scale)))
			}
		}
		t.Row(row...)
	}
	d.Table(t)
	note := "Levels are how the model of Kleban and Clearwater (2003) reads β, and no measurement of an organisation."
	if r.paper {
		note += " These are the paper's rows, with its β cut to two digits."
	}
	d.Paragraph(note)
	return d
}

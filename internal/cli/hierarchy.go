package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"gonum.org/v1/gonum/stat/distuv"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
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
			&cli.StringSliceFlag{
				Name:  "deciders",
				Usage: "A,B: deciders at each level, for the time scales (default 3,4,5,6)",
			},
			&cli.StringFlag{
				Name:  "first-scale",
				Usage: "TIME: the time scale of level 1; by default scales are multiples of it",
			},
		}, plotFlags("the densities for β = 0.1 to 1"), outputFlags()),
		Action: func(ctx *cli.Context) error {
			f := &flagReader{Context: ctx}
			r := readHierarchy(f)
			figure := readFigureRequest(f, "plot")
			out := readOutput(f)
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
		alpha:      parsed(f, "alpha", within(0.01, 1000)),
		below:      parsed(f, "below", duration),
		above:      parsed(f, "above", duration),
		deciders:   parsedList(f, "deciders", within(0, 30)),
		firstScale: parsed(f, "first-scale", duration),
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
	r.rows = append(
		r.rows,
		hierarchyRow{
			levels: levels,
			beta:   beta,
			x0:     law.Lambda,
			pBelow: law.CDF(r.below),
			pAbove: law.Survival(r.above),
		},
	)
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

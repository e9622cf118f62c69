package plots_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"tracekit/fit"
	"tracekit/plots"
)

func Example() {
	figure := plots.Figure{
		X: plots.Axis{Label: "Queue", Categories: []string{"short", "long"}},
		Panels: []plots.Panel{{
			Y: plots.Axis{Label: "β"},
			Series: []plots.Series{{
				Name: "estimate", Mark: plots.Points,
				X: []float64{0, 1}, Y: []float64{0.62, 0.48}, Low: []float64{0.6, 0.43}, High: []float64{0.64, 0.54},
			}},
		}},
	}
	drawing, err := plots.Draw(figure, plots.Options{Format: plots.PDF, Size: plots.SingleColumn()})
	if err != nil {
		log.Fatal(err)
	}
	if err := drawing.Write(io.Discard); err != nil { // or to a file
		log.Fatal(err)
	}
	if err := drawing.WriteCSV(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// series,x,y,y_low,y_high
	// estimate,0,0.62,0.6,0.64
	// estimate,1,0.48,0.43,0.54
}

func ExampleDistribution() {
	gaps := []float64{0, 0, 1, 2, 5, 20, 100}
	options := fit.Options{Resolution: 1, Models: []string{fit.StretchedExponential}}
	result, err := fit.Fit(context.Background(), fit.Sample{Values: gaps}, options)
	if err != nil {
		log.Fatal(err)
	}
	figure, err := plots.Distribution{
		Kind: plots.CCDF, Noun: "gaps", X: plots.Axis{Label: "Gap", Unit: "s", Log: true}, LogY: true,
		Samples: []plots.Sample{{Name: "My log", Values: gaps, Options: options, Fit: result}},
	}.Figure()
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range figure.Panels[0].Series { // plots.Draw takes it from here
		fmt.Println(s.Name)
	}
	fmt.Println(figure.Notes[0])
	// Output:
	// My log
	// Stretched exponential
	// 28.6% of gaps are 0 (off the axis)
}

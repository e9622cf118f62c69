package plots_test

import (
	"io"
	"log"
	"os"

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

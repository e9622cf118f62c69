package command

import (
	"testing"

	"tracekit/plots"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]plots.Size{
		"Slide": plots.Slide(), "5x3": {Width: 5, Height: 3}, "5in × 3in": {Width: 5, Height: 3},
		"127x50.8mm": {Width: 5, Height: 2}, "12.7cm,3in": {Width: 5, Height: 3}, "144.54pt": {Width: 2},
	} {
		if got, err := parseSize(text); err != nil || got != want {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
}

package plots

import (
	"fmt"
	"slices"
	"strings"

	"tracekit/internal/render/units"
)

// notes say what the figure cannot show: zeros, values left out, and laws without a fit.
func (d Distribution) notes(tallies []*tally) []string {
	var notes, hidden, dropped, ranges []string
	for _, t := range tallies {
		whose := ""
		if t.index >= 0 {
			whose = " in " + t.Name
		}
		if t.zeros > 0 && (d.X.Log || d.Kind == QQ && d.LogY) {
			hidden = append(hidden, units.Percent(t.zeros/t.n)+whose)
		}
		if zeros := t.droppedZeros(); zeros > 0 {
			dropped = append(dropped, units.Percent(float64(zeros)/float64(len(t.Values)))+whose)
		}
		if text := t.describeRange(d.X.Unit); text != "" && !slices.Contains(ranges, text) {
			ranges = append(ranges, text)
		}
		for _, m := range t.models() {
			if m.Params == nil {
				notes = append(notes, "No finite "+strings.ReplaceAll(m.Name, "-", " ")+" fit"+whose)
			}
		}
	}
	share := func(shares []string, remark string) {
		switch {
		case len(shares) == 0:
		case len(tallies) == 1:
			notes = append(notes, fmt.Sprintf("%s of %s are 0 (%s)", shares[0], d.Noun, remark))
		default:
			notes = append(notes, fmt.Sprintf("Zeros (%s): %s", remark, strings.Join(shares, ", ")))
		}
	}
	half := tallies[0].half
	place := "drawn at " + withUnit(units.Exact(half), d.X.Unit)
	switch {
	case d.Kind != Weibull && d.Kind != QQ || half == 0:
		place = "off the axis"
	case slices.ContainsFunc(tallies, func(t *tally) bool { return t.half != half }):
		place = "drawn at half the resolution"
	}
	if len(hidden) > 0 && len(tallies) > 1 && d.Kind != QQ { // each sample's entry has its share
		notes = append(notes, "Zeros are "+place)
	} else {
		share(hidden, place)
	}
	share(dropped, "left out")
	for _, text := range ranges {
		notes = append(notes, "Only "+d.Noun+text)
	}
	return notes
}

func (t *tally) droppedZeros() (zeros int) {
	if !t.Options.DropZeros && t.Options.Min == 0 {
		return 0
	}
	for _, v := range t.Values {
		if v == 0 || v < t.half {
			zeros++
		}
	}
	return zeros
}

func (t *tally) describeRange(unit string) (text string) {
	if t.Options.Min > 0 {
		text = " from " + withUnit(units.Exact(t.Options.Min), unit)
	}
	if t.Options.Max > 0 {
		text += " up to " + withUnit(units.Exact(t.Options.Max), unit)
	}
	return text
}

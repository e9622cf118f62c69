// Package jobtable maps between jobs and the rows of a table with named columns,
// however it is stored. Slurm's sacct writes such tables too.
package jobtable

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// alias is a meaning of a column's name. Of two columns for one field, the lower rank wins.
type alias struct {
	field field
	rank  int
}

var aliases = sync.OnceValue(func() map[string][]alias {
	byName := map[string][]alias{}
	for f, info := range fieldInfo {
		for rank, name := range strings.Fields(info.name + " " + info.aliases) {
			byName[Fold(name)] = append(byName[Fold(name)], alias{field: field(f), rank: rank})
		}
	}
	return byName
})

// Fold reduces a column's name to its letters and digits, in lower case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// timeUnits are the words that may end the name of a column of times, in seconds.
var timeUnits = []struct {
	words   string
	seconds float64
}{
	{words: "ms milliseconds millis msec", seconds: 1e-3},
	{words: "us µs microseconds", seconds: 1e-6},
	{words: "ns nanoseconds", seconds: 1e-9},
	{words: "s sec secs seconds epoch unix ts utc hhmmss", seconds: 1},
	{words: "min m mins minutes", seconds: 60},
	{words: "h hr hrs hours", seconds: 3600},
	{words: "d days", seconds: 86400},
}

func timeUnit(word string) (seconds float64, ok bool) {
	for _, unit := range timeUnits {
		if slices.Contains(strings.Fields(unit.words), word) {
			return unit.seconds, true
		}
	}
	return 0, false
}

// column says where a field is found.
type column struct {
	index int     // −1 for nowhere
	unit  float64 // of a plain number, in seconds; 0 if nothing states it
	utc   bool    // whether the name says so
}

// recognize returns the fields that a column of this name may hold, and its unit. The name
// of a time may end in a unit, as "run_time_ms" and "Wait (in minutes)" do.
func recognize(name string) ([]alias, column) {
	if len(name) > 64 {
		return nil, column{}
	}
	folded := Fold(name)
	if found := aliases()[folded]; found != nil {
		if strings.HasPrefix(folded, "timelimitr") {
			return found, column{unit: 60}
		}
		return found, column{}
	}
	// pandas adds _x to a name that both of two joined tables have.
	for _, suffix := range []string{"_x", "_X", " x", " X"} {
		if base, merged := strings.CutSuffix(name, suffix); merged {
			return recognize(base)
		}
	}
	for cut := len(folded) - 1; cut > 0; cut-- {
		found := aliases()[strings.TrimSuffix(folded[:cut], "in")]
		if found == nil || !found[0].field.isTime() {
			continue
		}
		// A letter or two must stand apart: "runs" and "ends" are not in seconds.
		word := folded[cut:]
		bare := strings.TrimRight(name, " )]")
		before, _ := strings.CutSuffix(strings.ToLower(bare), word)
		apart := len(word) > 2 || strings.TrimRightFunc(before, unicode.IsLetter) == before || word == "ms"
		if seconds, ok := timeUnit(word); ok && apart {
			return found, column{unit: seconds, utc: word == "utc"}
		}
	}
	return nil, column{}
}

// Score counts the cells of a row that name a known column, or one that the user
// chose. It also reports whether one holds submit times.
func Score(row []string, chosen map[string]string) (known int, submit bool) {
	for _, name := range row[:min(len(row), MaxColumns)] {
		found, _ := recognize(name)
		for f, choice := range chosen {
			if _, ok := choose([]string{name}, choice); ok {
				found = []alias{{field: field(slices.Index(Fields(), f))}}
				submit = submit || f == fSubmit.String()
			}
		}
		if found != nil {
			known++
			submit = submit || found[0].field == fSubmit
		}
	}
	return known, submit
}

// MaxColumns is the most columns that a table may have.
const MaxColumns = 10_000

// choose finds the column that the user means by NAME or NAME:UNIT.
func choose(header []string, choice string) (column, bool) {
	find := func(name string) int {
		if i := slices.Index(header, name); i >= 0 || Fold(name) == "" {
			return i
		}
		return slices.IndexFunc(header, func(h string) bool { return Fold(h) == Fold(name) })
	}
	if colon := strings.LastIndexByte(choice, ':'); colon > 0 {
		word := strings.ToLower(choice[colon+1:])
		if seconds, ok := timeUnit(word); ok && find(choice[:colon]) >= 0 {
			return column{index: find(choice[:colon]), unit: seconds}, true
		}
	}
	i := find(choice)
	if i < 0 {
		return column{}, false
	}
	_, c := recognize(header[i])
	c.index = i
	return c, true
}

package released

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// names holds sets of names, each under its place: the flags of each command, or the keys of each
// JSON object. As text, it has a line for each place, such as ".models[].params: beta x0".
type names map[string][]string

func (n names) add(place, name string) {
	if !slices.Contains(n[place], name) {
		n[place] = append(n[place], name)
	}
}

func (n names) format() []byte {
	var text []byte
	for _, place := range slices.Sorted(maps.Keys(n)) {
		sorted := slices.Sorted(slices.Values(n[place]))
		text = fmt.Appendf(text, "%s: %s\n", place, strings.Join(sorted, " "))
	}
	return text
}

func parseNames(text []byte) names {
	n := names{}
	for line := range strings.Lines(string(text)) {
		place, list, _ := strings.Cut(line, ": ")
		n[place] = strings.Fields(list)
	}
	return n
}

// lostIn returns a sentence for each place that has fewer names in present.
func (n names) lostIn(present names) []string {
	var lost []string
	for _, place := range slices.Sorted(maps.Keys(n)) {
		isPresent := func(name string) bool { return slices.Contains(present[place], name) }
		if missing := slices.DeleteFunc(slices.Clone(n[place]), isPresent); len(missing) > 0 {
			lost = append(lost, fmt.Sprintf("%q has lost %s", place, strings.Join(missing, ", ")))
		}
	}
	return lost
}

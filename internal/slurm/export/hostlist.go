package export

import (
	"cmp"
	"strings"
)

// splitOutside splits text at the commas and blanks that are not between brackets.
func splitOutside(text string, opening, closing rune) []string {
	var parts []string
	start, inside := 0, false
	for i, c := range text + "," {
		inside = c == opening || inside && c != closing
		if i == len(text) || !inside && (c == ',' || c == ' ') {
			if i > start {
				parts = append(parts, text[start:i])
			}
			start = i + 1
		}
	}
	return parts
}

const digits = "0123456789"

// compareHosts orders names as Slurm's node table does, with numbers by value: c9 is before c10.
func compareHosts(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		if restA == a || restB == b {
			restA, restB = a[1:], b[1:]
		}
		partA, partB := a[:len(a)-len(restA)], b[:len(b)-len(restB)]
		byLength := cmp.Compare(len(partA), len(partB))
		if partA[0] == '0' || partB[0] == '0' {
			byLength = 0
		}
		if order := cmp.Or(byLength, cmp.Compare(partA, partB)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(a, b)
}

// hostPrefix returns what stands before the first number of a name: gpu for gpu-01.
func hostPrefix(name string) string {
	if end := strings.IndexAny(name, digits+"."); end >= 0 {
		name = name[:end]
	}
	return cmp.Or(strings.TrimRight(name, "-_"), "node")
}

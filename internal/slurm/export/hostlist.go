package export

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxHosts is several times the largest machines, and maxHostName what the DNS allows.
const (
	maxHosts    = 1_000_000
	maxHostName = 253
)

var (
	errHostList     = errors.New("expected a list of hosts such as c[01-04,07],g1")
	errTooManyHosts = fmt.Errorf("it has over %d hosts", maxHosts)
)

// expandHosts returns the names in a list such as r[1-2]n[01-04,07],login.
func expandHosts(text string) ([]string, error) {
	var hosts []string
	for _, pattern := range splitOutside(text, '[', ']') {
		names, err := expandPattern(pattern)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, names...)
		if len(hosts) > maxHosts {
			return nil, errTooManyHosts
		}
	}
	return hosts, nil
}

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

func expandPattern(pattern string) ([]string, error) {
	names := []string{""}
	for pattern != "" {
		prefix, rest, hasRanges := strings.Cut(pattern, "[")
		ranges, rest, isClosed := strings.Cut(rest, "]")
		if hasRanges != isClosed || strings.Contains(prefix, "]") || len(names[0])+len(prefix) > maxHostName {
			return nil, errHostList
		}
		numbers := []string{""}
		if hasRanges {
			var err error
			numbers, err = expandRanges(ranges, maxHosts/len(names))
			if err != nil {
				return nil, err
			}
		}

		var longer []string
		for _, name := range names {
			for _, number := range numbers {
				longer = append(longer, name+prefix+number)
			}
		}
		names, pattern = longer, rest
	}
	return names, nil
}

// expandRanges gives each number at least as many digits as the first of its range has.
func expandRanges(ranges string, most int) ([]string, error) {
	const maxDigits = 18
	var numbers []string
	for part := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 60)
		last, lastErr := strconv.ParseUint(to, 10, 60)
		if firstErr != nil || lastErr != nil || last < first || len(from) > maxDigits {
			return nil, errHostList
		}
		if last-first >= uint64(most-len(numbers)) {
			return nil, errTooManyHosts
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers, nil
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

// Package hostlist reads and writes lists of nodes, such as c[01-04],gpu7.
package hostlist

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxNodes is the most nodes in a list. It is several times what the largest machines have.
const maxNodes = 1 << 20

// Expand returns the nodes of a list, or nil if it is malformed or has too many. Besides Slurm's
// form it takes PBS's a/0*8+b/0*8, LSF's 8*a 8*b, and Python's ['a', 'b'].
func Expand(list string) []string {
	if strings.HasPrefix(list, "[") && strings.ContainsAny(list, `'"`) {
		list = strings.Trim(list, "[]")
	}

	var nodes []string
	for _, entry := range split(list) {
		entry, _, _ = strings.Cut(entry, "/")
		if before, after, counted := strings.Cut(entry, "*"); counted {
			entry = before
			if _, err := strconv.Atoi(before); err == nil {
				entry = after
			}
		}
		names := expandEntry(entry, maxNodes-len(nodes))
		if names == nil {
			return nil
		}
		nodes = append(nodes, names...)
	}
	return nodes
}

// split cuts a list at the separators that stand outside brackets.
func split(list string) []string {
	inBrackets := false
	return strings.FieldsFunc(list, func(r rune) bool {
		inBrackets = r == '[' || inBrackets && r != ']'
		return !inBrackets && strings.ContainsRune(`,+:; '"`, r)
	})
}

// expandEntry returns the names that an entry such as r[1-2]n[01-04] stands for, or nil if they
// are more than room.
func expandEntry(entry string, room int) []string {
	const maxLength = 255 // of a host's name
	names := []string{""}
	for entry != "" {
		text, rest, opened := strings.Cut(entry, "[")
		ranges, rest, closed := strings.Cut(rest, "]")
		numbers := []string{""}
		if opened {
			numbers = expandRanges(ranges, room/len(names))
		}
		if opened != closed || numbers == nil || len(names[0])+len(text) > maxLength {
			return nil
		}

		var longer []string
		for _, name := range names {
			for _, number := range numbers {
				longer = append(longer, name+text+number)
			}
		}
		names = longer
		entry = rest
	}
	return names
}

// expandRanges returns the numbers in a list such as 01-04,7, or nil if they are more than room.
func expandRanges(ranges string, room int) []string {
	var numbers []string
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 31)
		last, lastErr := strconv.ParseUint(to, 10, 31)
		if firstErr != nil || lastErr != nil || last < first || int(last-first) >= room-len(numbers) || len(from) > 10 {
			return nil
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers
}

// Join returns the list of the nodes with these numbers, such as n[1-3,7]. It sorts numbers.
func Join(prefix string, numbers []int) string {
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	switch len(numbers) {
	case 0:
		return ""
	case 1:
		return prefix + strconv.Itoa(numbers[0])
	}

	var spans []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		span := strconv.Itoa(numbers[0])
		if n > 1 {
			span += "-" + strconv.Itoa(numbers[n-1])
		}
		spans = append(spans, span)
		numbers = numbers[n:]
	}
	return prefix + "[" + strings.Join(spans, ",") + "]"
}

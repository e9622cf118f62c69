// Package hostlist reads and writes lists of nodes, such as c[01-04],gpu7.
package hostlist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxNodes is the most nodes in a list. It is several times what the largest machines have.
const MaxNodes = 1_000_000

var (
	errMalformed = errors.New("expected a list of hosts such as c[01-04,07],g1")
	errTooMany   = fmt.Errorf("it has over %d hosts", MaxNodes)
)

// Expand returns the nodes of a list in Slurm's form, such as r[1-2]n[01-04,07],login.
func Expand(list string) ([]string, error) {
	return expandEntries(split(list, ", "))
}

// ExpandAny is [Expand] that also takes PBS's a/0*8+b/0*8, LSF's 8*a 8*b, and Python's ['a', 'b'].
func ExpandAny(list string) ([]string, error) {
	if strings.HasPrefix(list, "[") && strings.ContainsAny(list, `'"`) {
		list = strings.Trim(list, "[]")
	}

	entries := split(list, `,+:; '"`)
	for i, entry := range entries {
		entries[i] = withoutProcessors(entry)
	}
	return expandEntries(entries)
}

// split cuts a list at the separators that stand outside brackets.
func split(list, separators string) []string {
	inBrackets := false
	return strings.FieldsFunc(list, func(r rune) bool {
		inBrackets = r == '[' || inBrackets && r != ']'
		return !inBrackets && strings.ContainsRune(separators, r)
	})
}

// withoutProcessors returns a for a/0*8, a*8 and 8*a.
func withoutProcessors(entry string) string {
	entry, _, _ = strings.Cut(entry, "/")
	before, after, counted := strings.Cut(entry, "*")
	if _, err := strconv.Atoi(before); counted && err == nil {
		return after
	}
	return before
}

func expandEntries(entries []string) ([]string, error) {
	var nodes []string
	for _, entry := range entries {
		names, err := expandEntry(entry, MaxNodes-len(nodes))
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, names...)
	}
	return nodes, nil
}

// expandEntry returns the names that an entry such as r[1-2]n[01-04] stands for. They must be at
// most room.
func expandEntry(entry string, room int) ([]string, error) {
	const maxLength = 253 // of a host's name in the DNS
	if room == 0 {
		return nil, errTooMany
	}

	names := []string{""}
	for entry != "" {
		text, rest, opened := strings.Cut(entry, "[")
		ranges, rest, closed := strings.Cut(rest, "]")
		if opened != closed || strings.Contains(text, "]") || len(names[0])+len(text) > maxLength {
			return nil, errMalformed
		}

		numbers := []string{""}
		if opened {
			var err error
			numbers, err = ExpandRanges(ranges, room/len(names))
			if err != nil {
				return nil, err
			}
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
	return names, nil
}

// ExpandRanges returns the numbers in a list such as 01-04,7, each with at least as many digits as
// the first of its range. They must be at most room.
func ExpandRanges(ranges string, room int) ([]string, error) {
	const maxDigits = 18
	var numbers []string
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 60)
		last, lastErr := strconv.ParseUint(to, 10, 60)
		if firstErr != nil || lastErr != nil || last < first || len(from) > maxDigits {
			return nil, errMalformed
		}
		if last-first >= uint64(room-len(numbers)) {
			return nil, errTooMany
		}

		for n := first; n <= last; n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), n))
		}
	}
	return numbers, nil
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

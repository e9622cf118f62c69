// Package words builds the parts of English sentences, and suggests names for mistyped ones.
package words

import "strings"

// Enumerate joins items as "a, b and c".
func Enumerate(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Capitalize turns the first letter into upper case, if it is one of a to z.
func Capitalize(text string) string {
	if text != "" && text[0] >= 'a' && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// Sentence gives a clause a capital letter and a full stop.
func Sentence(clause string) string {
	return strings.TrimSuffix(Capitalize(clause), ".") + "."
}

// Titled puts a noun before a name, unless the name starts with it: "user ada", but "user01".
func Titled(noun, name string) string {
	if strings.HasPrefix(strings.ToLower(name), strings.ToLower(noun)) {
		return name
	}
	return noun + " " + name
}

// Strings converts a list of named strings to plain ones.
func Strings[T ~string](values []T) []string {
	var list []string
	for _, v := range values {
		list = append(list, string(v))
	}
	return list
}

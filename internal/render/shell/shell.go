// Package shell quotes words for a shell.
package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"tracekit/internal/render/table"
)

// Quote makes one word of text for any POSIX shell, as a script needs it.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Command returns a line for people to copy, which gives bash or zsh these words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = readable(word)
	}
	return strings.Join(quoted, " ")
}

// readable quotes a word only as much as it needs: not at all, as '…', or as $'…' with escapes.
func readable(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("%+,-./:=@_", r)
	}
	switch {
	case word != "" && word[0] != '=' && !strings.ContainsFunc(word, special): // zsh expands a leading =
		return word
	case utf8.ValidString(word) && table.Printable(word) == word:
		return Quote(word)
	}
	// What a page cannot show could not be copied from it either.
	var b strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}

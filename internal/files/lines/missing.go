package lines

import "strings"

// IsMissing reports whether text is how a program or a person writes that there is no value.
func IsMissing(text string) bool {
	if text != "" && text[0] >= '0' && text[0] <= '9' {
		return false
	}
	switch strings.ToLower(text) {
	case "", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "+nan", "nat",
		"null", "(null)", "nil", `\n`, "none", "missing", "unknown", "invalid":
		return true
	}
	return false
}

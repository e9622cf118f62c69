package fitview

import "strings"

// Spoken is a model's name in a sentence.
func Spoken(model string) string { return strings.ReplaceAll(model, "-", " ") }

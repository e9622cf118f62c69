package job

import (
	"strconv"
	"strings"
)

// Name stands for the text of a job's ID, user, queue and the like. A Name
// from 0 up is that number, written in decimal. One below [Unknown] has its
// text in the [Names] that made it. Equal texts have equal Names.
type Name int32

// Names turns texts into [Name] values and back. The zero value is ready to use.
type Names struct {
	texts  []string
	byText map[string]Name
}

// Intern returns the Name of text. The empty text is [Unknown].
func (n *Names) Intern(text string) Name {
	if name, ok := n.Lookup(text); ok {
		return name
	}
	if n.byText == nil {
		n.byText = map[string]Name{}
	}
	text = strings.Clone(text) // it may be a slice of a whole line
	n.texts = append(n.texts, text)
	name := Name(Unknown - len(n.texts))
	n.byText[text] = name
	return name
}

// Lookup returns the Name of text, if it has one without being interned anew.
func (n *Names) Lookup(text string) (Name, bool) {
	if text == "" {
		return Unknown, true
	}
	if text == "0" || text[0] >= '1' && text[0] <= '9' {
		if number, err := strconv.ParseInt(text, 10, 32); err == nil {
			return Name(number), true
		}
	}
	name, ok := n.byText[text]
	return name, ok
}

// Text returns the text of name. It is empty for [Unknown], and for a Name
// that n never made.
func (n *Names) Text(name Name) string {
	if name >= 0 {
		return strconv.Itoa(int(name))
	}
	if i := Unknown - 1 - int(name); i >= 0 && i < len(n.texts) {
		return n.texts[i]
	}
	return ""
}

package job

import (
	"hash/maphash"
	"strconv"
	"strings"
)

// Name stands for the text of a job's ID, user, queue and the like. A Name
// from 0 up is that number, written in decimal. One below [Unknown] has its
// text in the [Names] that made it. Equal texts have equal Names.
type Name int32

// Names turns texts into [Name] values and back. The zero value is ready to use.
//
// Every job of a log may have a text for its ID, so a text costs only some fifteen
// bytes beyond its own.
type Names struct {
	pages []*namePage
	count int
	slots []Name // a hash table with linear probing
	tags  []byte // for each slot: 0 if it is free, else 0x80 plus seven bits of its text's hash
	seed  maphash.Seed
}

// namePage holds pageSize texts, end to end.
type namePage struct {
	text strings.Builder
	ends []uint32
}

// maxName is the length at which a text is cut, so that the offsets in a page fit in 32 bits.
const maxName = 1<<32/pageSize - 1

// Intern returns the Name of text, of which the first mebibyte counts. The empty
// text is [Unknown].
func (n *Names) Intern(text string) Name {
	text = text[:min(len(text), maxName)]
	if name, ok := n.Lookup(text); ok {
		return name
	}
	if n.count >= len(n.slots)/4*3 {
		n.grow()
	}
	if n.count%pageSize == 0 {
		page := new(namePage)
		if n.count > 0 { // expect as much text as the last page has
			page.ends = make([]uint32, 0, pageSize)
			page.text.Grow(n.pages[len(n.pages)-1].text.Len())
		}
		n.pages = append(n.pages, page)
	}
	page := n.pages[len(n.pages)-1]
	page.text.WriteString(text)
	page.ends = append(page.ends, uint32(page.text.Len()))
	n.count++
	name := Name(Unknown - n.count)
	n.insert(name)
	return name
}

// hash returns the slot at which the search for text starts, and its tag.
func (n *Names) hash(text string) (slot int, tag byte) {
	h := maphash.String(n.seed, text)
	return int(h & uint64(len(n.slots)-1)), byte(h>>56) | 0x80
}

func (n *Names) insert(name Name) {
	i, tag := n.hash(n.Text(name))
	for n.tags[i] != 0 {
		i = (i + 1) & (len(n.slots) - 1)
	}
	n.slots[i] = name
	n.tags[i] = tag
}

func (n *Names) grow() {
	size := max(16, 2*len(n.slots))
	n.seed = maphash.MakeSeed()
	n.slots = make([]Name, size)
	n.tags = make([]byte, size)
	for i := range n.count {
		n.insert(Name(Unknown - 1 - i))
	}
}

// Lookup returns the Name of text, if it has one without being interned anew.
func (n *Names) Lookup(text string) (Name, bool) {
	if text == "" {
		return Unknown, true
	}
	if number, ok := numberName(text); ok {
		return number, true
	}
	if n.count == 0 {
		return 0, false
	}
	text = text[:min(len(text), maxName)]
	for i, tag := n.hash(text); n.tags[i] != 0; i = (i + 1) & (len(n.slots) - 1) {
		if n.tags[i] == tag && n.Text(n.slots[i]) == text {
			return n.slots[i], true
		}
	}
	return 0, false
}

// numberName returns the Name of a text that is a number as [Names.Text] writes one.
// So "7" is the Name 7, but "07" and "+7" are texts.
func numberName(text string) (Name, bool) {
	leadingZero := text != "0" && text[0] == '0'
	if leadingZero || strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' }) {
		return 0, false
	}
	number, err := strconv.ParseInt(text, 10, 32)
	return Name(number), err == nil
}

// Text returns the text of name. It is empty for [Unknown], and for a Name
// that n never made.
func (n *Names) Text(name Name) string {
	if name >= 0 {
		return strconv.Itoa(int(name))
	}
	i := Unknown - 1 - int(name)
	if i < 0 || i >= n.count {
		return ""
	}
	page := n.pages[i>>pageBits]
	k := i & (pageSize - 1)
	var start uint32
	if k > 0 {
		start = page.ends[k-1]
	}
	return page.text.String()[start:page.ends[k]]
}

package delimited

import (
	"fmt"
	"strings"

	"tracekit/internal/logs/jobtable"
)

// maxExtra is the most delimiters that may stand inside the cells of a row of sacct.
const maxExtra = 500

// regroup joins the pieces of a row of sacct whose free texts hold the delimiter, so
// that every column gets a plausible value. It returns nil if there is no such way.
// For the header JobID|JobName|State, the pieces 7, a, b and FAILED become 7, a|b and FAILED.
//
// Of several ways, it takes the one in which the last texts are longest.
func regroup(l *jobtable.Layout, pieces []string) []string {
	return (&grouping{layout: l, pieces: pieces}).search()
}

// checkOneWay returns an error if the pieces, which [regroup] made into cells, can also be joined
// so that a column which is read gets another value. Every way lies between the one with the
// longest last texts and the one with the longest first texts, so it compares those two.
func checkOneWay(l *jobtable.Layout, pieces, cells []string) error {
	other := (&grouping{layout: l, pieces: pieces, longestFirst: true}).search()
	for i := range other {
		if other[i] != cells[i] && l.Decides(i) {
			return fmt.Errorf("a value in it holds %q, and could end in several places, so its %s is unclear; "+
				"export the log with sacct -P, and with Submit between free texts such as JobName and Comment",
				l.Delimiter, l.Header[i])
		}
	}
	return nil
}

// grouping is a depth-first search for the cells of a row. As it remembers each answer, it tries
// each place once.
type grouping struct {
	layout       *jobtable.Layout
	pieces       []string
	longestFirst bool

	extra int           // the pieces beyond one for each column
	takes map[place]int // the extra pieces that the column takes, or −1 if the rest cannot fit
}

// place is a column, and the extra pieces that those before it have used.
type place struct{ column, used int }

func (g *grouping) search() []string {
	g.extra = len(g.pieces) - len(g.layout.Header)
	if g.extra < 0 || g.extra > maxExtra {
		return nil
	}
	g.takes = map[place]int{}
	if !g.fits(place{}) {
		return nil
	}

	cells := make([]string, len(g.layout.Header))
	used := 0
	for i := range cells {
		at := place{column: i, used: used}
		cells[i] = g.cell(at, g.takes[at])
		used += g.takes[at]
	}
	return cells
}

func (g *grouping) cell(at place, take int) string {
	first := at.column + at.used
	return strings.Join(g.pieces[first:first+take+1], string(g.layout.Delimiter))
}

// fits reports whether the columns from a place on can take the remaining pieces.
func (g *grouping) fits(at place) bool {
	if at.column == len(g.layout.Header) {
		return at.used == g.extra
	}
	take, known := g.takes[at]
	if !known {
		take = g.choose(at)
		g.takes[at] = take
	}
	return take >= 0
}

// choose returns the entry of takes for a place.
func (g *grouping) choose(at place) int {
	l := g.layout
	first := g.pieces[at.column+at.used]
	if !l.Plausible(at.column, first) {
		return -1
	}

	most := 0
	if l.IsFreeText(at.column) || l.IsList(at.column) {
		most = g.extra - at.used
	}
	isOpenList := l.IsList(at.column) && strings.Count(first, "[") > strings.Count(first, "]")
	for take := range most + 1 {
		if g.longestFirst {
			take = most - take
		}
		if !g.fits(place{column: at.column + 1, used: at.used + take}) {
			continue
		}
		if take == 0 && !isOpenList || take > 0 && l.MayJoin(at.column, g.cell(at, take)) {
			return take
		}
	}
	return -1
}

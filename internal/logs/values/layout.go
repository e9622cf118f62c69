package values

import (
	"fmt"
	"regexp"
)

// grouped matches what may be one number with blanks between its thousands.
var grouped = regexp.MustCompile(`^[1-9][0-9]{0,2}([ \x{a0}\x{202f}][0-9]{3})+([.,][0-9]+)?$`)

// layout watches for files in which a blank may not separate two values.
type layout struct {
	rows, columns int  // columns is 0 once rows differ in length
	hasSingle     bool // whether a line holds one number
	groupedLine   int  // the first line that looks like "1 234 567"
}

func (l *layout) add(number int, line string, count int) {
	if count == 0 {
		return
	}
	l.rows++
	if l.rows == 1 {
		l.columns = count
	} else if count != l.columns {
		l.columns = 0
	}
	l.hasSingle = l.hasSingle || count == 1
	if count > 1 && l.groupedLine == 0 && grouped.MatchString(line) {
		l.groupedLine = number
	}
}

func (l *layout) check() error {
	switch {
	case l.rows > 2 && l.columns > 1:
		return fmt.Errorf("the file is a table of %d columns; keep only the one to fit, with one number on a line",
			l.columns)
	case l.hasSingle && l.groupedLine > 0:
		return fmt.Errorf("line %d could be one number with spaces between its thousands, or several; "+
			"write one number on a line, as 1234.5", l.groupedLine)
	}
	return nil
}

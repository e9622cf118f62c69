package lsf

import (
	"fmt"
	"strconv"
	"strings"
)

// tail has the fields after the run limit that are read. Versions differ in which of them they
// have, so a field that is missing or of another type ends the tail and is no fault.
type tail struct {
	request    string // the resource requirement that was in effect
	running    int64  // the seconds in which the job was not suspended
	ineligible int64  // the seconds in which it was pending and could not start, or −1
	tasks      string // such as 3-10:1, if the record stands for several tasks of an array
}

// The fields after the run limit.
const (
	limitRequest  = 3
	limitWaitTime = 10 // this and the next are missing in some records, which have a text here
	limitRunTime  = 13
)

// energyFields is the number of fields from the affinity to the list of slots.
const energyFields = 6

// readTail reads the tail, given the index of the run limit.
func (p *parser) readTail(limit int) tail {
	t := tail{request: p.optionalText(limit + limitRequest), ineligible: -1}
	i := limit + limitRunTime
	if p.isText(limit + limitWaitTime) {
		i -= 2
	}
	if !p.isText(i + 1) { // the submit folder, which shows that the run time is whole
		return t
	}
	t.running = p.optionalCount(i)

	i = p.afterOptionalList(i+2, 2) // networks
	if p.isText(i) {
		i += energyFields
	}
	i = p.afterOptionalList(i, 1) // slots
	t.ineligible = p.optionalCount(i)

	if end := p.afterOptionalList(i+1, 3); end <= len(p.fields) {
		var ranges []string
		for k := i + 2; k < end; k += 3 {
			ranges = append(ranges, fmt.Sprintf("%s-%s:%s", p.fields[k], p.fields[k+1], p.fields[k+2]))
		}
		t.tasks = strings.Join(ranges, ",")
	}
	return t
}

func (p *parser) isText(i int) bool { return i < len(p.fields) && strings.HasPrefix(p.fields[i], `"`) }

// optionalText returns field i without its quotes, or nothing if it is not a text.
func (p *parser) optionalText(i int) string {
	if !p.isText(i) {
		return ""
	}
	return strings.ReplaceAll(strings.TrimSuffix(p.fields[i][1:], `"`), `""`, `"`)
}

// optionalCount returns field i, or −1 if it is not a count.
func (p *parser) optionalCount(i int) int64 {
	if i >= len(p.fields) {
		return -1
	}
	n, err := strconv.ParseUint(p.fields[i], 10, 31)
	if err != nil {
		return -1
	}
	return int64(n)
}

// afterOptionalList is [parser.skipList] for a list that may be missing. The index is then
// beyond the end of the record.
func (p *parser) afterOptionalList(i, each int) int {
	n := p.optionalCount(i)
	if n < 0 || n > int64(len(p.fields)) {
		return len(p.fields) + 1
	}
	return i + 1 + int(n)*each
}

package trace

import (
	"slices"
	"strconv"
	"strings"

	"tracekit/job"
)

// jobNumbers has the numbers that replace the IDs of the jobs that others depend on.
type jobNumbers struct {
	byID  map[string]int      // of a job's last run; 0 if it is not in the log
	tasks map[string][]string // the IDs of an array's tasks, or of a heterogeneous job's parts
}

// numberJobs numbers the jobs of t as they are written: from 1, in the table's order.
func numberJobs(t *job.Table) jobNumbers {
	named := map[string]bool{}
	isSeparator := func(r rune) bool { return strings.ContainsRune(":,?", r) }
	for _, j := range t.All() {
		for word := range strings.FieldsFuncSeq(t.Names().Text(t.Details(j).Dependency), isSeparator) {
			named[baseID(word)] = true
		}
	}

	n := jobNumbers{byID: map[string]int{}, tasks: map[string][]string{}}
	if len(named) == 0 {
		return n
	}
	for i, j := range t.All() {
		id := t.Names().Text(j.ID)
		base := baseID(id)
		if !named[base] {
			continue
		}
		if base != id && n.byID[id] == 0 {
			n.tasks[base] = append(n.tasks[base], id)
		}
		n.byID[id] = i + 1
	}
	return n
}

// baseID returns 12 for 12, 12_3 and 12+1.
func baseID(id string) string {
	if i := strings.IndexAny(id, "_+"); i >= 0 {
		return id[:i]
	}
	return id
}

var dependencyTypes = strings.Fields("after afterany afterburstbuffer aftercorr afternotok afterok singleton")

// dependency returns that of the job with the given ID, with numbers for the IDs in it. As the
// numbers do not show arrays, it names each task of one. whole is false if something is left out.
func (n jobNumbers) dependency(text, id string) (numbered string, whole bool) {
	separator := ","
	if strings.Contains(text, "?") { // any one of the conditions is enough
		separator = "?"
	}

	var kept []string
	whole = true
	for condition := range strings.SplitSeq(text, separator) {
		words := strings.Split(condition, ":")
		kind := words[0]
		var numbers []string
		for _, target := range words[1:] {
			if kind == "aftercorr" { // each task waits for the task with its own index
				target += strings.TrimPrefix(id, baseID(id))
			}
			found := n.numbersOf(target)
			whole = whole && found != nil
			numbers = append(numbers, found...)
		}

		switch {
		case !slices.Contains(dependencyTypes, kind):
			whole = false
		case kind == "singleton":
			kept = append(kept, kind)
		case numbers != nil:
			kept = append(kept, strings.Replace(kind, "corr", "ok", 1)+":"+strings.Join(numbers, ":"))
		}
	}
	return strings.Join(kept, separator), whole
}

// numbersOf returns the numbers of the jobs that a target such as 12, 12_3, 12_* or 12+30 stands
// for. A delay in minutes, as in the last, follows each.
func (n jobNumbers) numbersOf(target string) []string {
	id, minutes, _ := strings.Cut(target, "+")
	id = strings.TrimSuffix(id, "_*")
	var delay string
	if m, err := strconv.Atoi(minutes); err == nil {
		delay = "+" + strconv.Itoa(m)
	}

	var numbers []string
	for _, member := range append([]string{id}, n.tasks[id]...) {
		if number := n.byID[member]; number > 0 {
			numbers = append(numbers, strconv.Itoa(number)+delay)
		}
	}
	return numbers
}

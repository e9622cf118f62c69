package trace

import (
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/logs/hostlist"
	"tracekit/internal/logs/intake"
	"tracekit/internal/logs/submitline"
	"tracekit/internal/render/units"
	"tracekit/job"
)

// anonymousDetails replaces the names in jobs' details with numbers from 1, in order of first appearance.
type anonymousDetails struct {
	numbers *numbering
	texts   job.Names  // of the lists that are written
	jobs    jobNumbers // empty if the jobs are not known ahead

	gpuTypes, accounts, qos, reservations, nodes numberTable
	nodeLists                                    map[job.Name]job.Name
	idlePartitions                               numberTable // those that only options name

	lostDependencies, lostNodeLists, lostArrayLimits int // jobs
}

// numberTable numbers texts from 1.
type numberTable map[string]int

func (t numberTable) number(text string) int {
	if t[text] == 0 {
		t[text] = len(t) + 1
	}
	return t[text]
}

func newAnonymousDetails(numbers *numbering) *anonymousDetails {
	return &anonymousDetails{
		numbers:        numbers,
		gpuTypes:       numberTable{},
		accounts:       numberTable{},
		qos:            numberTable{},
		reservations:   numberTable{},
		nodes:          numberTable{},
		nodeLists:      map[job.Name]job.Name{},
		idlePartitions: numberTable{},
	}
}

// apply replaces the names in the details of the job that has this ID in the log.
func (a *anonymousDetails) apply(id job.Name, d *job.Details) {
	d.GPUType = a.number(a.gpuTypes, d.GPUType)
	d.Account = a.number(a.accounts, d.Account)
	d.QOS = a.number(a.qos, d.QOS)
	d.Reservation = a.number(a.reservations, d.Reservation)
	d.Options = a.intern(a.options(a.text(d.Options)))

	if d.ArrayLimit > 0 {
		a.lostArrayLimits++
	}
	if d.NodeList != job.Unknown {
		d.NodeList = a.nodeList(d.NodeList)
		if d.NodeList == job.Unknown {
			a.lostNodeLists++
		}
	}
	if d.Dependency != job.Unknown {
		text, whole := a.jobs.dependency(a.text(d.Dependency), a.text(id))
		d.Dependency = a.intern(text)
		if !whole || d.Dependency == job.Unknown {
			a.lostDependencies++
		}
	}
}

func (a *anonymousDetails) text(name job.Name) string { return a.numbers.names.Text(name) }

// intern returns the name of a text that is written. One too long to be read again is unknown.
func (a *anonymousDetails) intern(text string) job.Name {
	if len(text) > intake.MaxName {
		return job.Unknown
	}
	return a.texts.Intern(text)
}

func (a *anonymousDetails) number(numbers numberTable, name job.Name) job.Name {
	if name == job.Unknown {
		return name
	}
	return job.Name(numbers.number(a.text(name)))
}

// nodeList returns the list with its nodes called n1, n2 and so on.
func (a *anonymousDetails) nodeList(list job.Name) job.Name {
	if known, ok := a.nodeLists[list]; ok {
		return known
	}
	nodes, err := hostlist.ExpandAny(a.text(list))
	if err != nil {
		a.nodeLists[list] = job.Unknown
		return job.Unknown
	}

	var numbers []int
	for _, node := range nodes {
		numbers = append(numbers, a.nodes.number(node))
	}
	a.nodeLists[list] = a.intern(hostlist.Join("n", numbers))
	return a.nodeLists[list]
}

// options keeps the words that hold no name, and numbers the partitions.
func (a *anonymousDetails) options(text string) string {
	var kept []string
	for option := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(option, "=")
		_, notNumber := strconv.Atoi(value)
		switch {
		case name == "partition":
			kept = append(kept, name+"="+a.partitions(value))
		case !submitline.IsOption(name):
		case notNumber == nil || slices.Contains([]string{"user", "mcs", "topo"}, value):
			kept = append(kept, option)
		default:
			kept = append(kept, name)
		}
	}
	return strings.Join(kept, " ")
}

// partitions replaces each name in a list with the number that it has as a job's partition.
// One in which no job ran becomes p1, p2 and so on.
func (a *anonymousDetails) partitions(list string) string {
	texts := strings.Split(list, ",")
	numbers := a.numbers.byField[namePartition]
	for i, text := range texts {
		name, found := a.numbers.names.Lookup(text)
		switch number := numbers[name]; {
		case found && number > 0:
			texts[i] = strconv.Itoa(int(number))
		case !found || name < 0 || numbers != nil: // else it is a number, and those stay
			texts[i] = "p" + strconv.Itoa(a.idlePartitions.number(text))
		}
	}
	return strings.Join(texts, ",")
}

func (a *anonymousDetails) notes() (notes []string) {
	if a.lostDependencies > 0 {
		jobs := units.Plural(a.lostDependencies, "job")
		notes = append(notes, "a dependency on jobs that are not in the log, or on too many, is left out for "+jobs)
	}
	if a.lostNodeLists > 0 {
		jobs := units.Plural(a.lostNodeLists, "job")
		notes = append(notes, "the node list is malformed or too long, and is left unknown, for "+jobs)
	}
	if a.lostArrayLimits > 0 {
		jobs := units.Plural(a.lostArrayLimits, "job")
		const lost = "the new IDs do not show which jobs form an array, so a replay ignores the array_limit of "
		notes = append(notes, lost+jobs)
	}
	return notes
}

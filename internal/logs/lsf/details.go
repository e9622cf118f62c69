package lsf

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// Bits of the options, from lsbatch.h.
const (
	optionExclusive   = 0x40
	optionInteractive = 0x4000000
)

// readDetails fills in the details. hosts are the fields of the hosts on which the job ran.
func (p *parser) readDetails(hosts []string, after int, t tail) {
	r := &p.record
	d := &r.Details
	names := p.log.NewNamer()
	nodes := distinct(hosts)
	request := cmp.Or(t.request, p.optionalText(fieldRequest))

	d.RequestedNodes = requestedNodes(request, r.RequestedProcs)
	d.Nodes = cmp.Or(int32(len(nodes)), d.RequestedNodes)
	d.NodeList = names.Detail(strings.Join(nodes, ","))
	d.GPUs = gpus(request, d.Nodes, r.Procs)
	if d.GPUs == 0 && t.request == "" {
		d.GPUs = job.Unknown // the user's own requirement lacks what bsub -gpu and the queue add
	}

	d.Account = r.Group
	d.QOS = names.Name(p.optionalText(after + afterServiceClass))
	d.Reservation = names.Name(p.optionalText(after + afterReservationID))
	d.Dependency = names.Detail(dependency(p.log, p.optionalText(fieldDependency)))
	d.Options = names.Name(options(p.integer(fieldOptions)))
	p.err = cmp.Or(p.err, names.Err)

	r.Begin = intake.Unix(p.integer(fieldBegin))
	if t.ineligible >= 0 && r.Stage != intake.NeverStarted {
		r.Eligible = r.Submitted
		r.Eligible.At += job.Time(t.ineligible) * job.Second
	}
}

// distinct returns each host of a list such as "n1" "n1" "16*n2" once.
func distinct(hosts []string) []string {
	var names []string
	seen := map[string]bool{}
	for _, host := range hosts {
		name := strings.Trim(host[strings.IndexByte(host, '*')+1:], `"`)
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

func options(bits int64) string {
	var words []string
	if bits&optionExclusive != 0 {
		words = append(words, "exclusive")
	}
	if bits&optionInteractive != 0 {
		words = append(words, "interactive")
	}
	return strings.Join(words, " ")
}

// isCompound reports whether a requirement has parts or alternatives, as 1*{…} + 4*{…} does.
func isCompound(request string) bool { return strings.Contains(request, "{") }

// requestedNodes returns the nodes that a requirement such as span[ptile=16] asks for.
func requestedNodes(request string, procs int32) int32 {
	if procs == 1 {
		return 1
	}
	if procs <= 0 || isCompound(request) {
		return job.Unknown
	}
	if strings.Contains(request, "span[hosts=1]") {
		return 1
	}
	_, rest, _ := strings.Cut(request, "span[ptile=")
	text, _, _ := strings.Cut(rest, "]")
	each, err := strconv.ParseInt(text, 10, 32)
	if err != nil || each <= 0 {
		return job.Unknown
	}
	return (procs-1)/int32(each) + 1
}

var gpuUsage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`rusage\[[^\]]*\bngpus_(?:physical|shared|excl_[pt])=(\d+)(?:\.\d*)?(/task|/job)?`)
})

// gpus returns the GPUs of a whole job with a requirement such as rusage[ngpus_physical=2.00],
// which counts for each host unless it says otherwise.
func gpus(request string, nodes, procs int32) int32 {
	if !strings.Contains(request, "ngpus") {
		return 0
	}
	match := gpuUsage().FindStringSubmatch(request)
	if match == nil || isCompound(request) {
		return job.Unknown
	}

	times := nodes
	switch match[2] {
	case "/task":
		times = procs
	case "/job":
		times = 1
	}
	each, err := strconv.ParseInt(match[1], 10, 32)
	if err != nil || times == job.Unknown {
		return job.Unknown
	}
	return int32(min(each*int64(times), math.MaxInt32))
}

var condition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(done|ended|exit|started)\()?"?(\d+(?:\[\d+\])?)"?\)?$`)
})

// slurmConditions are Slurm's words for LSF's conditions. An ID alone means done.
var slurmConditions = map[string]string{
	"":        "afterok",
	"done":    "afterok",
	"ended":   "afterany",
	"exit":    "afternotok",
	"started": "after",
}

// dependency returns an expression such as done(12) && ended(13) in Slurm's notation, which
// has "," for and, and "?" for or, and cannot mix the two.
func dependency(log *intake.Log, expression string) string {
	if expression == "" {
		return ""
	}
	operator, separator := "&&", ","
	if !strings.Contains(expression, operator) {
		operator, separator = "||", "?"
	}

	var conditions []string
	for term := range strings.SplitSeq(strings.ReplaceAll(expression, " ", ""), operator) {
		match := condition().FindStringSubmatch(term)
		if match == nil {
			log.NoteOddDependency()
			return ""
		}
		conditions = append(conditions, slurmConditions[match[1]]+":"+match[2])
	}
	return strings.Join(conditions, separator)
}

package pbs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/logs/intake"
	"tracekit/job"
)

// defaultProject is the project of a job that names none.
const defaultProject = "_pbs_project_default"

const joulesPerKilowattHour = 3.6e6

// readDetails fills in the details of the record in v.
func (a *attributes) readDetails(v *values) {
	d := &v.record.Details
	hosts := hostsOf(a.execHost)
	d.RequestedNodes = a.requestedNodes()
	d.Nodes = cmp.Or(int32(len(hosts)), d.RequestedNodes)
	d.NodeList = v.names.Detail(strings.Join(hosts, ","))
	d.GPUs = a.gpus()
	d.GPUType = v.names.Name(cmp.Or(a.gpuType, option(a.selection, "gpu_type"), option(a.selection, "gpu_model")))

	d.Account = v.names.Name(a.account)
	if a.account == "" && a.project != defaultProject {
		d.Account = v.names.Name(a.project)
	}
	d.QOS = v.names.Name(a.qos)
	d.Reservation = v.names.Name(a.reservation)
	d.Dependency = v.names.Detail(dependency(v.log, a.depend))
	if a.isExclusive() {
		d.Options = v.names.Name("exclusive")
	}

	_, limit, _ := strings.Cut(a.indexes, "%")
	d.ArrayLimit = optionalCount(cmp.Or(a.arrayLimit, limit))
	if joules := cmp.Or(amount(a.joules), amount(a.kilowattHours)*joulesPerKilowattHour); joules > 0 {
		d.Energy = joules
	}
}

// optionalCount reads a count that a job can do without, so that other text is unknown.
func optionalCount(text string) int32 {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return job.Unknown
	}
	return int32(n)
}

// amount reads a measurement, or returns 0.
func amount(text string) float64 {
	if text == "" {
		return 0
	}
	v, err := lines.ParseNumber(text)
	if err != nil || v > 1e18 {
		return 0
	}
	return v
}

// hostsOf returns each host of a list such as n6/3+n6/2+n7/0*16 once.
func hostsOf(execHost string) []string {
	var hosts []string
	seen := map[string]bool{}
	for slot := range strings.SplitSeq(execHost, "+") {
		if host, _, _ := strings.Cut(slot, "/"); host != "" && !seen[host] {
			seen[host] = true
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// requestedNodes returns the fewest nodes that the job would accept. PBS Pro's nodect counts
// chunks, which may share a node unless they are scattered.
func (a *attributes) requestedNodes() int32 {
	chunks := optionalCount(a.nodeCount)
	switch {
	case chunks <= 0:
		return job.Unknown
	case !a.pro || chunks == 1 || strings.Contains(a.place, "scatter"):
		return chunks
	case strings.Contains(a.place, "pack"):
		return 1
	}
	return job.Unknown
}

// gpus returns the GPUs of the whole job. A request for processors that names no GPUs stands for none.
func (a *attributes) gpus() int32 {
	if a.gpuCount != "" {
		return optionalCount(a.gpuCount)
	}
	request := cmp.Or(a.selection, a.nodes)
	if request == "" && a.ncpus == "" && a.procs == "" {
		return job.Unknown
	}

	var gpus int64
	for part := range strings.SplitSeq(request, "+") { // 2:ncpus=8:ngpus=1, or Torque's 2:ppn=8:gpus=1
		times, _, _ := strings.Cut(part, ":")
		each := optionalCount(cmp.Or(option(part, "ngpus"), option(part, "gpus")))
		gpus = min(gpus+count(times)*int64(max(each, 0)), math.MaxInt32)
	}
	return int32(gpus)
}

// option returns the first value of a resource in a request such as 2:ncpus=8:gpu_type=a100.
func option(request, name string) string {
	for part := range strings.FieldsFuncSeq(request, func(r rune) bool { return r == ':' || r == '+' || r == '#' }) {
		if key, value, _ := strings.Cut(part, "="); key == name {
			return value
		}
	}
	return ""
}

// isExclusive reports whether the job asked not to share its nodes.
func (a *attributes) isExclusive() bool {
	return strings.Contains(a.place, "excl") || strings.HasSuffix(a.nodes, "#excl") ||
		strings.EqualFold(a.nodeAccess, "singlejob")
}

// dependency returns a list such as afterok:12.srv@srv:13[].srv,beforeany:20.srv in Slurm's
// notation. What the job comes before is recorded with those jobs.
func dependency(log *intake.Log, depend string) string {
	if depend == "" {
		return ""
	}
	var conditions []string
	for condition := range strings.SplitSeq(depend, ",") {
		parts := strings.Split(condition, ":")
		kind := strings.TrimSuffix(parts[0], "array") // Torque's afterokarray
		switch {
		case strings.HasPrefix(kind, "before"):
		case len(parts) > 1 && (kind == "after" || kind == "afterok" || kind == "afternotok" || kind == "afterany"):
			parts[0] = kind
			for i, id := range parts[1:] {
				number, _, _ := strings.Cut(id, ".")
				parts[1+i] = strings.TrimSuffix(number, "[]")
			}
			conditions = append(conditions, strings.Join(parts, ":"))
		default:
			log.NoteOddDependency()
		}
	}
	return strings.Join(conditions, ",")
}

package sites

import (
	"slices"
	"strconv"
	"strings"

	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// mostExamples is how many jobs are named for each cause. A job goes by its ID, or else by its line.
const mostExamples = 3

// NotRun counts the jobs that are denied, or never start, for one reason. It covers all jobs,
// those outside the measures too.
type NotRun struct {
	Reason   replay.Denial
	Jobs     int
	Examples []string
}

func notRun(s *replay.Schedule) []NotRun {
	t := s.Workload.Table()
	var byReason [replay.UnmetDependency + 1]NotRun
	for i, result := range s.Results {
		if result.Ran() {
			continue
		}
		n := &byReason[result.Denial]
		n.Reason = result.Denial
		n.Jobs++
		if len(n.Examples) < mostExamples {
			n.Examples = append(n.Examples, idOf(t, t.At(i)))
		}
	}
	return slices.DeleteFunc(byReason[:], func(n NotRun) bool { return n.Jobs == 0 })
}

// Mismatch is a site.Mismatch with some of its jobs. A user or a dependency gets no examples, since
// the name alone does not tell which jobs are meant.
type Mismatch struct {
	site.Mismatch
	Examples []string
}

func withExamples(t *job.Table, found []site.Mismatch) []Mismatch {
	if len(found) == 0 {
		return nil
	}
	mismatches := make([]Mismatch, len(found))
	index := map[site.Mismatch]int{}
	for i, m := range found {
		mismatches[i] = Mismatch{Mismatch: m, Examples: []string{}}
		index[site.Mismatch{Kind: m.Kind, Name: m.Name}] = i
	}

	note := func(j *job.Job, kind site.MismatchKind, names job.Name) {
		for name := range strings.SplitSeq(t.Names().Text(names), ",") {
			i, lacking := index[site.Mismatch{Kind: kind, Name: name}]
			if lacking && len(mismatches[i].Examples) < mostExamples {
				mismatches[i].Examples = append(mismatches[i].Examples, idOf(t, j))
			}
		}
	}
	for _, j := range t.All() {
		details := t.Details(j)
		note(j, site.UnknownPartition, j.Partition)
		note(j, site.UnknownAccount, details.Account)
		note(j, site.UnknownQOS, details.QOS)
		note(j, site.UnknownReservation, details.Reservation)
	}
	return mismatches
}

func idOf(t *job.Table, j *job.Job) string {
	if j.ID == job.Unknown {
		return strconv.Itoa(int(j.Line))
	}
	return t.Names().Text(j.ID)
}

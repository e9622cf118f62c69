package explainview

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tracekit/internal/render/units"
	"tracekit/internal/render/words"
	"tracekit/internal/study/explain"
	"tracekit/job"
	"tracekit/replay/infer"
	"tracekit/replay/site"
)

// describeLimit writes, for example, "4 jobs per user, in queue 2, until 2001-03-05 10:00".
func (v Answer) describeLimit(l explain.Limit) string {
	parts := append([]string{amount(l.Resource, l.Max) + scopeWords[l.Per]}, describeFilter(l.Jobs)...)
	if len(l.Exceptions) > 0 {
		parts = append(parts, "more for "+listNames(string(l.Per), l.Exceptions))
	}
	if l.Start != job.Unknown {
		parts = append(parts, "from "+v.moment(l.Start))
	}
	if l.End != job.Unknown {
		parts = append(parts, "until "+v.moment(l.End))
	}
	return strings.Join(parts, ", ")
}

var scopeWords = map[site.Scope]string{
	site.AllJobs:        " in all",
	site.PerJob:         " per job",
	site.PerUser:        " per user",
	site.PerGroup:       " per group",
	site.PerAccount:     " per account",
	site.PerAssociation: " per user and account",
}

func amount(r site.Resource, most float64) string {
	switch {
	case r == site.Memory:
		return units.Exact(most) + " MiB of memory"
	case r == site.Time:
		return units.Duration(most) + " of requested time"
	case most == 1:
		return "1 " + strings.TrimSuffix(resourceName(r), "s")
	}
	return units.Exact(most) + " " + resourceName(r)
}

func describeFilter(f site.Filter) []string {
	var parts []string
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	add(len(f.Users) > 0, "for "+listNames("user", f.Users))
	add(len(f.Groups) > 0, "for "+listNames("group", f.Groups))
	add(len(f.Accounts) > 0, "in "+listNames("account", f.Accounts))
	add(len(f.Queues) > 0, "in "+listNames("queue", f.Queues))
	add(len(f.Partitions) > 0, "in "+listNames("partition", f.Partitions))
	add(len(f.QOS) > 0, "in "+listNames("QOS", f.QOS))
	add(f.MinProcs > 0, "for jobs of at least "+units.Plural(f.MinProcs, "processor"))
	add(f.MaxProcs > 0, "for jobs of at most "+units.Plural(f.MaxProcs, "processor"))
	add(f.MinTime > 0, "for requests of at least "+units.Duration(f.MinTime.Seconds()))
	add(f.MaxTime > 0, "for requests of at most "+units.Duration(f.MaxTime.Seconds()))
	return parts
}

// listNames counts the names if they are many.
func listNames(noun string, names []string) string {
	const most = 3
	switch {
	case len(names) == 1:
		return words.Titled(noun, names[0])
	case len(names) > most:
		return units.Plural(len(names), noun)
	}
	return noun + "s " + words.Enumerate(names)
}

func (v Answer) describeTimetable(t infer.Timetable) string {
	text := fmt.Sprintf("jobs that request %s do not start %s",
		describeLeastTime(t.MinTime), words.Enumerate(closedHours(t)))
	if _, dated := v.Log.Date(0); !dated {
		text += ", taking 0 on the log's clock for the start of a Monday"
	}
	return text + ". The evidence is " + describeEvidence(t.Evidence) + " that came then, had room, and waited."
}

// describeLeastTime writes 4 h and 1 s as "over 4 h".
func describeLeastTime(t job.Time) string {
	if t%job.Minute == job.Second {
		return "over " + units.Duration((t - job.Second).Seconds())
	}
	return "at least " + units.Duration(t.Seconds())
}

// closedHours writes the days that have the same hours together, as in "Mon–Fri 7–16 h".
func closedHours(t infer.Timetable) []string {
	dayName := func(day int) string { return time.Weekday((day + 1) % 7).String()[:3] }
	days := slices.Collect(slices.Chunk(t.Closed[:], 24))

	var parts []string
	for first := 0; first < len(days); {
		end := first + 1
		for end < len(days) && slices.Equal(days[end], days[first]) {
			end++
		}
		name := dayName(first)
		if end-first > 1 {
			name += "–" + dayName(end-1)
		}
		for _, hours := range runs(days[first]) {
			parts = append(parts, fmt.Sprintf("%s %d–%d h", name, hours[0], hours[1]))
		}
		first = end
	}
	return parts
}

// runs returns the first index of each run of true values, and the index after its last.
func runs(values []bool) [][2]int {
	found := [][2]int{}
	for i, is := range values {
		switch {
		case is && i > 0 && values[i-1]:
			found[len(found)-1][1]++
		case is:
			found = append(found, [2]int{i, i + 1})
		}
	}
	return found
}

func (v Answer) describePriority() string {
	p := v.Settled.Inferred.Priority
	score := v.Settled.Site.Score
	choices := units.Plural(p.Choices, "choice") + " between jobs that could start"
	switch {
	case p.Choices == 0:
		return "the log shows no choice between jobs that could start, so they are taken in order of arrival."
	case score == nil:
		return fmt.Sprintf("the order of arrival. It fits %s of the scheduler's %s, and the log shows no other "+
			"order that is clearly better.", units.Percent(p.Arrival), choices)
	}
	return fmt.Sprintf("it favors %s. That fits %s of the scheduler's %s, and the order of arrival fits %s.",
		words.Enumerate(favored(score)), units.Percent(p.Score), choices, units.Percent(p.Arrival))
}

// favored names what raises a job's score.
func favored(s *site.Score) []string {
	var parts []string
	add := func(weight float64, above, below string) {
		switch {
		case weight > 0:
			parts = append(parts, above)
		case weight < 0:
			parts = append(parts, below)
		}
	}
	add(s.Age+s.LogAge, "jobs that have waited longer", "jobs that have just come")
	if s.Size*s.LogSize < 0 {
		add(s.LogSize, "jobs of middle size", "the smallest and the largest jobs")
	} else {
		add(s.Size+s.LogSize, "large jobs", "small jobs")
	}
	add(s.LogTime, "long requested times", "short requested times")
	add(s.Usage, "users with much recent use", "users with little recent use")

	addClasses := func(noun string, weights map[string]float64) {
		var raised, lowered []string
		for _, name := range slices.Sorted(maps.Keys(weights)) {
			if weights[name] > 0 {
				raised = append(raised, name)
			} else {
				lowered = append(lowered, name)
			}
		}
		add(float64(len(raised)), "jobs in "+listNames(noun, raised), "")
		add(float64(len(lowered)), "jobs outside "+listNames(noun, lowered), "")
	}
	addClasses("queue", s.Queues)
	addClasses("partition", s.Partitions)
	addClasses("QOS", s.QOS)
	return parts
}

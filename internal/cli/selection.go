package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/logs/jobtable"
	"tracekit/internal/render/units"
	"tracekit/internal/study/burst"
	"tracekit/job"
)

func selectionFlags() []cli.Flag {
	const category = "Job selection"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: category, Name: "user", Usage: "A,B: only the jobs of these users"},
		&cli.StringSliceFlag{Category: category, Name: "group", Usage: "A,B: only the jobs of these groups"},
		&cli.StringSliceFlag{Category: category, Name: "queue", Usage: "A,B: only these queues, by number or name"},
		&cli.StringSliceFlag{
			Category: category,
			Name:     "partition",
			Usage:    "A,B: only these partitions, by number or name",
		},
		&cli.StringSliceFlag{
			Category: category,
			Name:     "status",
			Usage:    "A,B: only jobs completed, failed, cancelled or unknown",
		},
		&cli.StringFlag{Category: category, Name: "min-procs", Usage: "N: only jobs of at least N processors"},
		&cli.StringFlag{Category: category, Name: "max-procs", Usage: "N: only jobs of at most N processors"},
		&cli.StringFlag{
			Category: category,
			Name:     "largest",
			Usage:    "15%: only this share of the jobs, the largest by procs × run",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "from",
			Usage:    "WHEN: only jobs submitted from this date, or this long after the first",
		},
		&cli.StringFlag{
			Category: category,
			Name:     "to",
			Usage:    "WHEN: only jobs submitted before this date or duration",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "no-flurries",
			Usage:    "leave out the flurries that info lists",
		},
	}
}

// selection is a job.Selection whose period still has to be put on a log's clock.
type selection struct {
	job.Selection
	from, to   moment
	noFlurries bool
	typed      []string // the flags that were given, with their values
}

func readSelection(f *flagReader) selection {
	s := selection{
		from:       parsed(f, "from", parseMoment),
		to:         parsed(f, "to", parseMoment),
		noFlurries: f.Bool("no-flurries"),
	}
	s.Selection = job.Selection{
		Users: f.list("user"), Groups: f.list("group"), Queues: f.list("queue"), Partitions: f.list("partition"),
		Statuses: parsedList(f, "status", parseStatus),
		MinProcs: parsed(f, "min-procs", parseCount), MaxProcs: parsed(f, "max-procs", parseCount),
		Largest: parsed(f, "largest", above0(units.ParseShare)),
	}
	if s.MaxProcs > 0 && s.MinProcs > s.MaxProcs {
		f.refuse(errors.New("--min-procs is above --max-procs"))
	}
	for _, flag := range selectionFlags() {
		if name := flag.Names()[0]; f.IsSet(name) && takesValue(flag) {
			s.typed = append(s.typed, dashed(name)+" "+cmp.Or(strings.Join(f.StringSlice(name), ","), f.String(name)))
		}
	}
	if s.noFlurries {
		s.typed = append(s.typed, "--no-flurries")
	}
	return s
}

func parseStatus(text string) (job.Status, error) {
	status, ok := job.ParseStatus(text)
	if same, known := jobtable.StatusOf(text); !ok && known {
		return 0, fmt.Errorf("such jobs count as %s, and cannot be told from the others that do", same)
	} else if !ok {
		return 0, errors.New(suggest(text, []string{"completed", "failed", "cancelled", "unknown"}))
	}
	return status, nil
}

// String returns the selection as it was typed, or "" if there is none.
func (s selection) String() string { return strings.Join(s.typed, " ") }

// apply returns the selected jobs, and fails if there are none.
func (s selection) apply(t *job.Table, notice func(string)) (*job.Table, error) {
	if len(s.typed) == 0 {
		return t, nil
	}
	from, err := s.from.on(t, 0)
	if err != nil {
		return nil, err
	}
	to, err := s.to.on(t, job.MaxTime+1)
	if err != nil {
		return nil, err
	}
	selected := t.Empty()
	s.From, s.To = from, to
	if to > max(from, 0) {
		selected = s.withoutFlurries(t, notice).Select(s.Selection)
	}
	hints := slices.DeleteFunc(
		append(s.strangers(t), s.from.doubt(t), s.to.doubt(t)),
		func(hint string) bool { return hint == "" },
	)
	if selected.Len() > 0 {
		for _, hint := range hints {
			notice(hint)
		}
		return selected, nil
	}
	if s.from != "" || s.to != "" {
		hints = append(hints, describePeriod(t))
	}
	if len(hints) == 0 {
		hints = []string{`"tracekit info" shows what the log holds`}
	}
	return nil, fmt.Errorf("no jobs match %s, out of %s; %s", s, units.Count(t.Len()), strings.Join(hints, "; "))
}

// withoutFlurries leaves out the flurries, if that was asked for. It takes the whole
// log, so that they are the same under any selection.
func (s selection) withoutFlurries(t *job.Table, notice func(string)) *job.Table {
	if !s.noFlurries {
		return t
	}
	flurries := burst.FindFlurries(t)
	if flurries.Unknown != nil {
		notice("no flurries are left out: they cannot be found, as " + flurries.Unknown.Error())
		return t
	}
	list, jobs := flurries.Among(t)
	if jobs == 0 {
		notice("there are no flurries to leave out (" + flurryRule(flurries) + ")")
		return t
	}
	notice(fmt.Sprintf("%s left out, with %s of the log's %s (%s)",
		countFlurries(len(list)), units.Count(jobs), units.Plural(t.Len(), "job"), flurryRule(flurries)))
	return flurries.Without(t)
}

// strangers describes each name that the selection asks for but no job has.
func (s selection) strangers(t *job.Table) []string {
	var found []string
	check := func(field string, wanted []string, of func(*job.Job) job.Name, alone func([]string) job.Selection) {
		for i, name := range wanted {
			if t.Select(alone(wanted[i:i+1])).Len() > 0 {
				continue
			}
			hint := examples(t, of)
			if field == "queue" && t.Select(job.Selection{Partitions: wanted[i : i+1]}).Len() > 0 {
				hint = "that is a partition, which --partition selects"
			}
			found = append(found, fmt.Sprintf("no job has %s %q (%s)", field, name, hint))
		}
	}
	check("user", s.Users, func(j *job.Job) job.Name { return j.User },
		func(names []string) job.Selection { return job.Selection{Users: names} })
	check("group", s.Groups, func(j *job.Job) job.Name { return j.Group },
		func(names []string) job.Selection { return job.Selection{Groups: names} })
	check("queue", s.Queues, func(j *job.Job) job.Name { return j.Queue },
		func(names []string) job.Selection { return job.Selection{Queues: names} })
	check("partition", s.Partitions, func(j *job.Job) job.Name { return j.Partition },
		func(names []string) job.Selection { return job.Selection{Partitions: names} })
	return found
}

// examples lists the first few names that a field has in the log.
func examples(t *job.Table, of func(*job.Job) job.Name) string {
	var seen []job.Name
	var texts []string
	for _, j := range t.All() {
		if name := of(j); name != job.Unknown && !slices.Contains(seen, name) {
			if len(seen) == 5 {
				texts = append(texts, "…")
				break
			}
			seen = append(seen, name)
			texts = append(texts, t.Names().Text(name))
		}
	}
	if len(texts) == 0 {
		return "the log records none"
	}
	return "the log has " + strings.Join(texts, ", ")
}

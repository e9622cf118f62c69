package job

import (
	"math"
	"slices"
	"strings"
)

// Selection describes a subset of jobs. A job must meet every condition that is
// set, and may match any entry of a list. The zero value selects all jobs.
type Selection struct {
	// Names as the log writes them. A numbered queue or partition also goes by
	// its label in the header.
	Users, Groups, Queues, Partitions []string

	// Names in a job's [Details].
	Accounts, QOS []string

	Statuses []Status

	// Bounds on [Details.GPUs], both included; 0 sets none. NoGPUs keeps the jobs that
	// have none. With any of these, jobs whose GPUs are unknown are left out.
	MinGPUs, MaxGPUs int
	NoGPUs           bool

	// Bounds on [Job.Width], both included; 0 sets none. With a bound, jobs of
	// unknown width are left out.
	MinProcs, MaxProcs int

	// Submitted at or after From, and before To, on the log's clock. A To of 0
	// sets no bound.
	From, To Time

	// Largest, if above 0, keeps that share of the jobs that meet the other
	// conditions and have a known [Job.Area]: those with the largest. The count is
	// rounded up, and ties go to the job that comes first.
	Largest float64
}

// Select returns the jobs of t that s describes, in the table's order.
func (t *Table) Select(s Selection) *Table {
	users := t.nameSet(s.Users, nil)
	groups := t.nameSet(s.Groups, nil)
	queues := t.nameSet(s.Queues, t.Header.Labels("Queue"))
	partitions := t.nameSet(s.Partitions, t.Header.Labels("Partition"))
	selected := t.Filter(func(j *Job) bool {
		return users.allows(j.User) && groups.allows(j.Group) &&
			queues.allows(j.Queue) && partitions.allows(j.Partition) &&
			(len(s.Statuses) == 0 || slices.Contains(s.Statuses, j.Status)) &&
			(s.MinProcs == 0 || j.Width() >= s.MinProcs) &&
			(s.MaxProcs == 0 || j.Width() != Unknown && j.Width() <= s.MaxProcs) &&
			j.Submit >= s.From && (s.To == 0 || j.Submit < s.To)
	})
	selected = selected.selectByDetails(s)
	if s.Largest > 0 {
		return selected.largest(min(s.Largest, 1))
	}
	return selected
}

func (t *Table) selectByDetails(s Selection) *Table {
	accounts := t.nameSet(s.Accounts, nil)
	qos := t.nameSet(s.QOS, nil)
	byGPUs := s.MinGPUs > 0 || s.MaxGPUs > 0 || s.NoGPUs
	if accounts == nil && qos == nil && !byGPUs {
		return t
	}

	return t.Filter(func(j *Job) bool {
		d := t.Details(j)
		gpus := int(d.GPUs)
		inRange := gpus >= s.MinGPUs && (s.MaxGPUs == 0 || gpus <= s.MaxGPUs) && (!s.NoGPUs || gpus == 0)
		return accounts.allows(d.Account) && qos.allows(d.QOS) && (inRange || !byGPUs)
	})
}

// nameSet is a set of names. When nil, it allows all.
type nameSet map[Name]bool

func (s nameSet) allows(name Name) bool { return s == nil || s[name] }

func (t *Table) nameSet(texts []string, labels map[Name]string) nameSet {
	if len(texts) == 0 {
		return nil
	}
	set := nameSet{}
	for _, text := range texts {
		if name, ok := t.Names().Lookup(text); ok {
			set[name] = true
		}
		for name, label := range labels {
			if strings.EqualFold(label, text) {
				set[name] = true
			}
		}
	}
	return set
}

// largest returns the given share of the jobs with a known area: those with the largest.
func (t *Table) largest(share float64) *Table {
	areas := make([]float64, 0, t.size)
	for _, j := range t.All() {
		if area := j.Area(); area != Unknown {
			areas = append(areas, area)
		}
	}
	if len(areas) == 0 {
		return t.derive([]int32{})
	}
	slices.Sort(areas)
	// The factor keeps 7% of 100 from rounding up to 8.
	count := int(math.Ceil(share * float64(len(areas)) * (1 - 1e-12)))
	areas = areas[len(areas)-count:]
	// All jobs above the least area are kept, and the first few of those that equal it.
	least := areas[0]
	ties := 0
	for ties < len(areas) && areas[ties] == least {
		ties++
	}
	return t.Filter(func(j *Job) bool {
		if j.Area() == least {
			ties--
			return ties >= 0
		}
		return j.Area() > least
	})
}

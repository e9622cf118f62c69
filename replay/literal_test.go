package replay_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// This file is docs/methods/replay.md written out literally. It steps through whole seconds
// and keeps a plain array of free processors. It shares no code with the package.

const none = -1

// literalJob is a job in seconds. The first fields are given, and the rest found.
type literalJob struct {
	submit, procs, run, requested int
	maxWait, minDelay             int // maxWait may be none
	user, group, stream           int
	random                        float64

	index, start, end, wait, preemptions int
	denied, running                      bool
	served, slot                         int
}

type literal struct {
	machine int
	orders  []string // of each stream
	rule    string   // a backfill rule, or "preempt"

	first   int // submit
	now     int
	present []*literalJob
	usage   map[[2]int]float64 // by group and user; the group's own has the user none
}

const literalHalfLife = 20

func (l *literal) keys(j *literalJob) []float64 {
	left := float64(j.requested - j.served)
	closes := math.Inf(1)
	if j.maxWait != none {
		closes = float64(j.submit + j.served + j.maxWait)
	}
	usage := func(user int) float64 { return float64(float32(l.usage[[2]int{j.group, user}])) }
	age := math.Log10(max(float64(j.submit-l.first), 1))
	switch procs := float64(j.procs); l.orders[j.stream] {
	case "mlifo":
		return []float64{-float64(j.index)}
	case "mrs":
		return []float64{j.random}
	case "ju":
		return []float64{-left * procs}
	case "jd", "saf":
		return []float64{left * procs}
	case "pu":
		return []float64{-procs}
	case "pd":
		return []float64{procs}
	case "sjf":
		return []float64{left}
	case "ljf":
		return []float64{-left}
	case "f1":
		return []float64{float64(procs*math.Log10(left)) + float64(870*age)}
	case "f2":
		return []float64{float64(procs*math.Sqrt(left)) + float64(25600*age)}
	case "f3":
		return []float64{procs*left + float64(6860000*age)}
	case "f4":
		return []float64{float64(left*math.Sqrt(procs)) + float64(530000*age)}
	case "wtr":
		return []float64{closes}
	case "itr":
		return []float64{float64(j.submit + j.minDelay), closes}
	case "fairshare":
		return []float64{usage(none), usage(j.user)}
	}
	return nil
}

func (l *literal) inOrder(keep func(*literalJob) bool) []*literalJob {
	jobs := slices.DeleteFunc(slices.Clone(l.present), func(j *literalJob) bool { return !keep(j) })
	slices.SortFunc(jobs, func(a, b *literalJob) int {
		return cmp.Or(a.stream-b.stream, slices.Compare(l.keys(a), l.keys(b)), a.index-b.index)
	})
	return jobs
}

func (l *literal) waiting() []*literalJob {
	return l.inOrder(func(j *literalJob) bool { return !j.running })
}

func (l *literal) mayRun(j *literalJob) bool { return j.submit+j.minDelay <= l.now }

// chart holds the processors that are taken in each second from now.
type chart []int

func (c *chart) take(from, length, procs int) {
	for len(*c) < from+length {
		*c = append(*c, 0)
	}
	for t := from; t < from+length; t++ {
		(*c)[t] += procs
	}
}

func (l *literal) chart() chart {
	c := chart{0}
	for _, j := range l.present {
		if j.running {
			c.take(0, j.requested-j.served, j.procs)
		}
	}
	return c
}

// place gives j its earliest fit in c, and returns when that is.
func (l *literal) place(c *chart, j *literalJob) int {
	from := max(0, j.submit+j.minDelay-l.now)
	for t := from; t < min(from+j.requested, len(*c)); t++ {
		if (*c)[t]+j.procs > l.machine {
			from = t + 1
		}
	}
	c.take(from, j.requested, j.procs)
	return l.now + from
}

func (l *literal) begin(j *literalJob) {
	j.running = true
	if j.served == 0 {
		j.start = l.now
	}
}

// plan goes through the waiting jobs, of which some hold slots. It adopts the plan
// if that keeps all promises.
func (l *literal) plan(holds, moves func(*literalJob) bool) bool {
	c := l.chart()
	slots := map[*literalJob]int{}
	for _, j := range l.waiting() {
		if holds(j) {
			c.take(j.slot-l.now, j.requested, j.procs)
		}
	}
	for _, j := range l.waiting() {
		if !moves(j) {
			continue
		}
		if holds(j) {
			c.take(j.slot-l.now, j.requested, -j.procs)
		}
		slots[j] = l.place(&c, j)
		if j.maxWait != none && slots[j] > j.submit+j.maxWait {
			return false
		}
	}
	for j, slot := range slots {
		j.slot = slot
	}
	return true
}

func all(*literalJob) bool { return true }

func (l *literal) replan(arrival *literalJob) bool {
	return l.plan(func(*literalJob) bool { return false }, all) ||
		l.plan(func(j *literalJob) bool { return j.maxWait != none && j != arrival }, all)
}

func (l *literal) admit(j *literalJob) bool {
	l.present = append(l.present, j)
	switch {
	case j.procs > l.machine || j.maxWait != none && j.minDelay > j.maxWait:
		return false
	case l.rule == "replan":
		return l.replan(j)
	case l.rule == "conservative":
		return l.plan(
			func(other *literalJob) bool { return other != j },
			func(other *literalJob) bool { return other == j },
		)
	}
	return true
}

func (l *literal) easy() {
	queue := l.inOrder(func(j *literalJob) bool { return !j.running && l.mayRun(j) })
	for len(queue) > 0 && l.chart()[0]+queue[0].procs <= l.machine {
		l.begin(queue[0])
		queue = queue[1:]
	}
	if len(queue) == 0 || l.rule == "none" {
		return
	}
	c := append(l.chart(), 0)
	shadow := slices.IndexFunc(c, func(taken int) bool { return taken+queue[0].procs <= l.machine })
	extra := l.machine - c[shadow] - queue[0].procs
	queue = queue[1:]
	if l.rule == "easy-sjbf" {
		slices.SortFunc(queue, func(a, b *literalJob) int { return cmp.Or(a.requested-b.requested, a.index-b.index) })
	}
	for _, j := range queue {
		switch {
		case l.chart()[0]+j.procs > l.machine:
		case j.requested <= shadow:
			l.begin(j)
		case j.procs <= extra:
			extra -= j.procs
			l.begin(j)
		}
	}
}

func (l *literal) preempt() {
	left := l.machine
	for _, j := range l.inOrder(l.mayRun) {
		if j.procs <= left {
			left -= j.procs
			l.begin(j)
		} else if j.running {
			j.running = false
			j.preemptions++
		}
	}
}

func (l *literal) run(jobs []*literalJob) {
	l.usage = map[[2]int]float64{}
	l.first = jobs[0].submit
	planning := l.rule == "replan" || l.rule == "conservative"
	for ; len(jobs) > 0 || len(l.present) > 0; l.now++ {
		moment := len(jobs) > 0 && jobs[0].submit == l.now
		early := false
		l.present = slices.DeleteFunc(l.present, func(j *literalJob) bool {
			over := j.served == min(j.run, j.requested)
			if over {
				j.end = l.now
				j.wait = l.now - j.submit - j.served
				early = early || j.run < j.requested
			}
			moment = moment || over || j.submit+j.minDelay == l.now || planning && !j.running && j.slot == l.now
			return over
		})
		if moment {
			jobs = l.decide(jobs, early)
		}
		decay := math.Exp2(-1.0 / literalHalfLife)
		for account := range l.usage {
			l.usage[account] *= decay
		}
		for _, j := range l.present {
			if j.running {
				j.served++
				l.usage[[2]int{j.group, none}] += float64(j.procs)
				l.usage[[2]int{j.group, j.user}] += float64(j.procs)
			}
		}
	}
}

func (l *literal) decide(jobs []*literalJob, early bool) []*literalJob {
	if l.rule == "replan" {
		l.replan(nil)
	} else if l.rule == "conservative" && early {
		l.plan(all, all)
	}
	for ; len(jobs) > 0 && jobs[0].submit == l.now; jobs = jobs[1:] {
		jobs[0].denied = !l.admit(jobs[0])
		if jobs[0].denied {
			l.present = l.present[:len(l.present)-1]
		}
	}
	switch {
	case l.rule == "preempt":
		l.preempt()
	case l.rule == "none" || strings.HasPrefix(l.rule, "easy"):
		l.easy()
	default:
		for _, j := range l.waiting() {
			if j.slot == l.now {
				l.begin(j)
			}
		}
	}
	return jobs
}

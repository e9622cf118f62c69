package site

import (
	"math"
	"time"

	"tracekit/job"
)

// usageClock charges users for their jobs, as Slurm does once a period.
//
// With d = 1 − 0.693 / half-life, a period of p seconds multiplies all usage by d^p. Then each
// running job adds s·d^s times its billing, where s is its seconds that are not yet charged.
// A job that ends adds its rest at once, but no rank shows that before the next period.
type usageClock struct {
	*engine
	period    job.Time
	logDecay  float64  // ln d
	due       job.Time // of the next period
	reset     string
	nextReset job.Time
}

func newUsageClock(e *engine, m *Multifactor, firstPeriod job.Time) usageClock {
	u := usageClock{engine: e, period: m.Period, due: firstPeriod, reset: m.Reset}
	if m.HalfLife > 0 {
		u.logDecay = math.Log1p(-0.693 / m.HalfLife.Seconds())
	}
	u.nextReset = u.resetAfter(e.now)
	if m.WarmUp > 0 {
		u.warmUp(m.WarmUp)
	}
	return u
}

func (u *usageClock) decay(over job.Time) float64 { return math.Exp(u.logDecay * over.Seconds()) }

// charge is what one unit of billing adds for a time that has not been charged.
func (u *usageClock) charge(uncharged job.Time) float64 {
	return uncharged.Seconds() * u.decay(uncharged)
}

// warmUp charges the jobs of the log's first length as if they had also run just before it.
func (u *usageClock) warmUp(length job.Time) {
	for i := range u.workload.Len() {
		r := u.requestOf(i)
		if r.Submit >= u.now+length {
			break
		}
		user := u.tree.associationOf(u.names.Text(r.details.Account), u.names.Text(r.Source.User))
		run := min(r.Run, u.now+length-r.Submit)
		age := u.now + length - (r.Submit + run/2)
		user.usage += float64(r.Procs) * run.Seconds() * u.decay(age)
	}
}

// catchUp does each period up to now, and reports whether there was one. The running jobs
// stay the same all that time, so any number of periods cost no more than two.
func (u *usageClock) catchUp() bool {
	if u.due > u.now {
		return false
	}
	for u.due <= u.now {
		if u.due >= u.nextReset {
			u.clearUsage()
		}
		u.doPeriods(1)
		if last := min(u.now, u.nextReset-1); u.due <= last {
			u.doPeriods(int64((last-u.due)/u.period) + 1)
		}
	}
	return true
}

// doPeriods takes it that, for more than one, all jobs are charged up to the period before.
func (u *usageClock) doPeriods(count int64) {
	last := u.due + job.Time(count-1)*u.period
	kept := u.decay(job.Time(count) * u.period)
	for _, user := range u.tree.users {
		user.usage = (user.usage + user.pending) * kept
		user.pending = 0
	}

	whole := u.charge(u.period) * float64(count)
	if u.logDecay != 0 { // the sum of a geometric series
		whole = u.charge(u.period) * (1 - kept) / (1 - u.decay(u.period))
	}
	for _, t := range u.running {
		charge := whole
		if uncharged := u.due - t.charged; uncharged != u.period {
			charge = u.charge(uncharged)
		}
		t.association.usage += t.billing * charge
		t.charged = last
	}
	u.due = last + u.period
}

func (u *usageClock) clearUsage() {
	for _, user := range u.tree.users {
		user.usage = 0
		user.pending = 0
	}
	u.nextReset = u.resetAfter(u.due)
}

// resetAfter returns the next midnight at which usage is cleared. A log without dates has none.
func (u *usageClock) resetAfter(t job.Time) job.Time {
	date, dated := u.workload.Table().Date(t)
	if !dated {
		return never
	}
	year, month, day := date.Date()
	switch u.reset {
	case "daily":
		day++
	case "weekly":
		day += 7 - int(date.Weekday()) // Sunday
	case "monthly":
		month, day = month+1, 1
	case "quarterly":
		month, day = month+3-(month-1)%3, 1
	case "yearly":
		month, day = time.January, 1
		year++
	default:
		return never
	}
	midnight := time.Date(year, month, day, 0, 0, 0, 0, date.Location())
	return t + max(job.Time(midnight.Sub(date).Milliseconds()), job.Millisecond)
}

func (u *usageClock) started(t *task) {
	t.charged = u.now
	t.billing = t.partition.Billing.of(t.allocation.totals()) * t.qosRules.UsageFactor
}

func (u *usageClock) ended(t *task) {
	t.association.pending += t.billing * u.charge(u.now-t.charged)
}

// of returns the billing of what a job holds.
func (b Billing) of(held totals) float64 {
	if b == (Billing{Largest: b.Largest}) {
		return held.procs
	}
	terms := [...]float64{b.Procs * held.procs, b.Memory * held.memory / 1024, b.GPUs * held.gpus, b.Nodes * held.nodes}
	if b.Largest {
		return max(terms[0], terms[1], terms[2], terms[3])
	}
	return terms[0] + terms[1] + terms[2] + terms[3]
}

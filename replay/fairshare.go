package replay

import (
	"cmp"
	"fmt"
	"math"

	"tracekit/job"
)

// FairShare is the [Order] that favours those who have used the least of their share.
//
// Users sit in a tree of groups. Usage is processor-seconds, charged as jobs run,
// and it decays. Two jobs are compared by the usage for the share of their topmost
// groups, then of the next level down to their users, then by arrival.
type FairShare struct {
	HalfLife job.Time // of usage; 0 means 7 days
	// Groups are the top of the tree. A job goes to where its user is listed; else
	// into the listed group that the log gives it; else into its own group at the top.
	// Whatever is not listed has one share.
	Groups []ShareGroup
}

// ShareGroup is a branch of the tree of shares.
type ShareGroup struct {
	Name   string
	Shares float64            // against the others at its level
	Users  map[string]float64 // the shares of users, by name
	Groups []ShareGroup
}

// Key returns 0: the jobs of one user go by arrival. The rest of the order changes
// with time, and the simulation sees to it.
func (FairShare) Key(Request) float64 { return 0 }

// account is a group or a user in a simulation.
type account struct {
	path     []*account // from the top down to this one
	shares   float64
	halfLife job.Time

	usage float64  // at since, in units of a processor held for ever
	since job.Time // when busy last changed
	busy  int

	standing float64 // usage for the share, at asked
	asked    job.Time
}

func (a *account) usageAt(now job.Time) float64 {
	x := float64(a.since-now) / float64(a.halfLife) * math.Ln2
	return a.usage*math.Exp(x) - float64(a.busy)*math.Expm1(x)
}

// charge notes that the user's jobs hold so many more processors from now on.
func (a *account) charge(now job.Time, procs int) {
	for _, level := range a.path {
		level.usage = level.usageAt(now)
		level.since = now
		level.busy += procs
	}
}

// standingAt returns the usage for the share, to nine digits, so that equal
// histories tie however their sums were rounded.
func (a *account) standingAt(now job.Time) float64 {
	if a.asked != now {
		const dropped = 1<<22 - 1
		bits := math.Float64bits(a.usageAt(now) / a.shares)
		a.standing = math.Float64frombits((bits + dropped/2) &^ dropped)
		a.asked = now
	}
	return a.standing
}

func compareAccounts(a, b *account, now job.Time) int {
	for level := range max(len(a.path), len(b.path)) {
		// A user high in the tree stands in for the levels that it lacks.
		x := a.path[min(level, len(a.path)-1)]
		y := b.path[min(level, len(b.path)-1)]
		if x != y {
			if c := cmp.Compare(x.standingAt(now), y.standingAt(now)); c != 0 {
				return c
			}
		}
	}
	return 0
}

// ledger holds the accounts of a simulation.
type ledger struct {
	root          *account
	names         *job.Names
	users, groups map[string]*account      // by name; the users are only those listed
	byJob         map[[2]job.Name]*account // by group and user
}

func newLedger(f FairShare, names *job.Names) (*ledger, error) {
	if f.HalfLife < 0 {
		return nil, fmt.Errorf("the half-life, %g s, is negative", f.HalfLife.Seconds())
	}
	l := &ledger{
		root: &account{halfLife: cmp.Or(f.HalfLife, 7*job.Day)}, names: names,
		users: map[string]*account{}, groups: map[string]*account{}, byJob: map[[2]job.Name]*account{},
	}
	return l, l.list(l.root, f.Groups)
}

func (l *ledger) list(parent *account, groups []ShareGroup) error {
	enter := func(kind string, in map[string]*account, name string, parent *account, shares float64) error {
		switch {
		case in[name] != nil:
			return fmt.Errorf("the %s %q has two places in the tree of shares", kind, name)
		case !(shares > 0) || math.IsInf(shares, 1):
			return fmt.Errorf("the shares of the %s %q must be a number above 0", kind, name)
		}
		in[name] = parent.child(shares)
		return nil
	}
	for _, g := range groups {
		if err := enter("group", l.groups, g.Name, parent, g.Shares); err != nil {
			return err
		}
		for user, shares := range g.Users {
			if err := enter("user", l.users, user, l.groups[g.Name], shares); err != nil {
				return err
			}
		}
		if err := l.list(l.groups[g.Name], g.Groups); err != nil {
			return err
		}
	}
	return nil
}

func (a *account) child(shares float64) *account {
	c := &account{shares: shares, halfLife: a.halfLife}
	c.path = append(append(c.path, a.path...), c)
	return c
}

// accountOf returns the user's account to which a job is charged.
func (l *ledger) accountOf(r *Request) *account {
	key := [2]job.Name{r.Group, r.User}
	a := l.byJob[key]
	if a == nil {
		a = l.users[l.names.Text(r.User)]
		if a == nil {
			group := l.names.Text(r.Group)
			if l.groups[group] == nil {
				l.groups[group] = l.root.child(1)
			}
			a = l.groups[group].child(1)
		}
		l.byJob[key] = a
	}
	return a
}

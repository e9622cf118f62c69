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
//
// This order changes with time, so no key can express it, and it cannot be a part of
// another order's key. To put some jobs first and share the rest, use [Policy.Streams].
// A type that embeds FairShare is fair share too, as long as it leaves the key as it is.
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

// Key returns NaN, since fair share has no key. So [Workload.Run] fails for an order
// that computes its own key from this one, instead of giving a wrong schedule.
func (FairShare) Key(Request) float64 { return math.Float64frombits(fairShareKey) }

// fairShareKey is the bits of a signalling NaN. Any arithmetic turns it into a quiet NaN,
// which has other bits. So a key with these bits is one that was passed on unchanged.
const fairShareKey = 0x7ff0_0000_0000_0001

// fairShareOrder is FairShare, a pointer to it, or any type that embeds either.
type fairShareOrder interface {
	Order
	fairShare() FairShare
}

func (f FairShare) fairShare() FairShare { return f }

// account is a group or a user in a simulation.
//
// Its usage u follows du/dt = (busy − u)·ln 2/halfLife. That is processor-seconds with decay,
// in units of one processor that is held for ever. An account that starts at 0 and holds
// 4 processors has 2 after one half-life, and 1 after a second one without any job.
// The equation has a closed form while busy is constant, so only starts and ends cost anything.
type account struct {
	path     []*account // from the top of the tree down to this one
	shares   float64
	halfLife job.Time

	usage float64  // at since
	since job.Time // when busy last changed
	busy  int      // processors

	usagePerShare float64 // at cachedAt
	cachedAt      job.Time
}

func (a *account) usageAt(now job.Time) float64 {
	x := float64(a.since-now) / float64(a.halfLife) * math.Ln2
	return a.usage*math.Exp(x) - float64(a.busy)*math.Expm1(x)
}

// charge adds procs, which may be negative, to the processors that a user and its groups hold.
func (a *account) charge(now job.Time, procs int) {
	for _, level := range a.path {
		level.usage = level.usageAt(now)
		level.since = now
		level.busy += procs
	}
}

// usagePerShareAt returns the usage for the share, to nine digits, so that equal
// histories tie however their sums were rounded.
func (a *account) usagePerShareAt(now job.Time) float64 {
	if a.cachedAt != now {
		const dropped = 1<<22 - 1 // the last 22 of the 52 bits of the mantissa
		bits := math.Float64bits(a.usageAt(now) / a.shares)
		a.usagePerShare = math.Float64frombits((bits + dropped/2) &^ dropped)
		a.cachedAt = now
	}
	return a.usagePerShare
}

// compareAccounts compares two users by their usage per share, level by level from the top.
func compareAccounts(a, b *account, now job.Time) int {
	for level := range max(len(a.path), len(b.path)) {
		// A user high in the tree stands in for the levels that it lacks.
		x := a.path[min(level, len(a.path)-1)]
		y := b.path[min(level, len(b.path)-1)]
		if x != y {
			if c := cmp.Compare(x.usagePerShareAt(now), y.usagePerShareAt(now)); c != 0 {
				return c
			}
		}
	}
	return 0
}

// shareTree holds the accounts of a simulation.
type shareTree struct {
	root          *account
	names         *job.Names
	users, groups map[string]*account      // by name; the users are only those listed
	byJob         map[[2]job.Name]*account // by group and user
}

func newShareTree(f FairShare, names *job.Names) (*shareTree, error) {
	if f.HalfLife < 0 {
		return nil, fmt.Errorf("the half-life, %g s, is negative", f.HalfLife.Seconds())
	}

	s := &shareTree{
		root:   &account{halfLife: cmp.Or(f.HalfLife, 7*job.Day)},
		names:  names,
		users:  map[string]*account{},
		groups: map[string]*account{},
		byJob:  map[[2]job.Name]*account{},
	}
	return s, s.addGroups(s.root, f.Groups)
}

// addGroups makes the accounts of groups below parent, and of all that they list.
func (s *shareTree) addGroups(parent *account, groups []ShareGroup) error {
	for _, g := range groups {
		if err := checkAccount("group", g.Name, g.Shares, s.groups); err != nil {
			return err
		}
		group := parent.child(g.Shares)
		s.groups[g.Name] = group

		for user, shares := range g.Users {
			if err := checkAccount("user", user, shares, s.users); err != nil {
				return err
			}
			s.users[user] = group.child(shares)
		}

		if err := s.addGroups(group, g.Groups); err != nil {
			return err
		}
	}
	return nil
}

func checkAccount(kind, name string, shares float64, known map[string]*account) error {
	switch {
	case known[name] != nil:
		return fmt.Errorf("the %s %q has two places in the tree of shares", kind, name)
	case !(shares > 0) || math.IsInf(shares, 1):
		return fmt.Errorf("the shares of the %s %q must be a number above 0", kind, name)
	}
	return nil
}

func (a *account) child(shares float64) *account {
	c := &account{shares: shares, halfLife: a.halfLife}
	c.path = append(append(c.path, a.path...), c)
	return c
}

// accountOf returns the user's account to which a job is charged. It makes those that are not listed.
func (s *shareTree) accountOf(r *Request) *account {
	key := [2]job.Name{r.Group, r.User}
	if user := s.byJob[key]; user != nil {
		return user
	}

	user := s.users[s.names.Text(r.User)]
	if user == nil {
		group := s.names.Text(r.Group)
		if s.groups[group] == nil {
			s.groups[group] = s.root.child(1)
		}
		user = s.groups[group].child(1)
	}
	s.byJob[key] = user
	return user
}

// Package shares keeps the decayed usage of a tree of groups and users, for the fair-share order
// of both engines.
package shares

import (
	"cmp"
	"fmt"
	"math"

	"tracekit/job"
)

// Account is a group or a user in a simulation.
//
// Its usage u follows du/dt = (busy − u)·ln 2/halfLife. That is processor-seconds with decay,
// in units of one processor that is held for ever. An account that starts at 0 and holds
// 4 processors has 2 after one half-life, and 1 after a second one without any job.
// The equation has a closed form while busy is constant, so only starts and ends cost anything.
type Account struct {
	Number int // of a user with a job: how many such users came before

	path     []*Account // from the top of the tree down to this one
	shares   float64
	halfLife job.Time

	usage float64  // at since
	since job.Time // when busy last changed
	busy  int      // processors

	usagePerShare float64 // at cachedAt
	cachedAt      job.Time
}

func (a *Account) usageAt(now job.Time) float64 {
	x := float64(a.since-now) / float64(a.halfLife) * math.Ln2
	return a.usage*math.Exp(x) - float64(a.busy)*math.Expm1(x)
}

// Charge adds procs, which may be negative, to the processors that a user and its groups hold.
func (a *Account) Charge(now job.Time, procs int) {
	for _, level := range a.path {
		level.usage = level.usageAt(now)
		level.since = now
		level.busy += procs
	}
}

// usagePerShareAt returns the usage for the share, to nine digits, so that equal
// histories tie however their sums were rounded.
func (a *Account) usagePerShareAt(now job.Time) float64 {
	if a.cachedAt != now {
		const dropped = 1<<22 - 1 // the last 22 of the 52 bits of the mantissa
		bits := math.Float64bits(a.usageAt(now) / a.shares)
		a.usagePerShare = math.Float64frombits((bits + dropped/2) &^ dropped)
		a.cachedAt = now
	}
	return a.usagePerShare
}

// Compare compares two users by their usage per share, level by level from the top.
func Compare(a, b *Account, now job.Time) int {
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

// Tree holds the accounts of a simulation.
type Tree struct {
	root          *Account
	names         *job.Names
	users, groups map[string]*Account      // by name; the users are only those listed
	byJob         map[[2]job.Name]*Account // by group and user
}

// Group is the fields of replay.ShareGroup, which this package cannot import.
type Group[G any] = struct {
	Name   string
	Shares float64
	Users  map[string]float64
	Groups []G
}

// NewTree makes the accounts of the groups. A half-life of 0 means 7 days.
func NewTree[G ~Group[G]](halfLife job.Time, groups []G, names *job.Names) (*Tree, error) {
	if halfLife < 0 {
		return nil, fmt.Errorf("the half-life, %g s, is negative", halfLife.Seconds())
	}

	s := &Tree{
		root:   &Account{halfLife: cmp.Or(halfLife, 7*job.Day)},
		names:  names,
		users:  map[string]*Account{},
		groups: map[string]*Account{},
		byJob:  map[[2]job.Name]*Account{},
	}
	return s, addGroups(s, s.root, groups)
}

// addGroups makes the accounts of groups below parent, and of all that they list.
func addGroups[G ~Group[G]](s *Tree, parent *Account, groups []G) error {
	for _, listed := range groups {
		g := Group[G](listed)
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

		if err := addGroups(s, group, g.Groups); err != nil {
			return err
		}
	}
	return nil
}

func checkAccount(kind, name string, shares float64, known map[string]*Account) error {
	switch {
	case known[name] != nil:
		return fmt.Errorf("the %s %q has two places in the tree of shares", kind, name)
	case !(shares > 0) || math.IsInf(shares, 1):
		return fmt.Errorf("the shares of the %s %q must be a number above 0", kind, name)
	}
	return nil
}

func (a *Account) child(shares float64) *Account {
	c := &Account{shares: shares, halfLife: a.halfLife}
	c.path = append(append(c.path, a.path...), c)
	return c
}

// AccountOf returns the user's account to which a job is charged. It makes those that are not listed.
func (s *Tree) AccountOf(groupName, userName job.Name) *Account {
	key := [2]job.Name{groupName, userName}
	if user := s.byJob[key]; user != nil {
		return user
	}

	user := s.users[s.names.Text(userName)]
	if user == nil {
		group := s.names.Text(groupName)
		if s.groups[group] == nil {
			s.groups[group] = s.root.child(1)
		}
		user = s.groups[group].child(1)
	}
	user.Number = len(s.byJob)
	s.byJob[key] = user
	return user
}

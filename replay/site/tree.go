package site

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// association is an account, or a user in an account, in the tree of shares.
type association struct {
	parent   *association // among whose children it competes; nil for the root
	children []*association
	isUser   bool
	shares   float64
	priority float64

	accounts []string // of a user: the names of its account and all above it
	mismatch Mismatch // if the site does not list it

	usage   float64 // of a user, as of the last period; of an account, as of the last ranking
	pending float64 // of jobs that have ended since the last period
	aging   int     // waiting jobs whose age counts
	level   float64
	rank    int // of a user
}

// accountTree holds all associations.
type accountTree struct {
	root      *association
	described map[string]Account
	accounts  map[string]*association
	byName    map[[2]string]*association // users, by account and name
	users     []*association
}

func newAccountTree(accounts []Account) *accountTree {
	root := new(association)
	t := &accountTree{
		root:      root,
		described: map[string]Account{},
		accounts:  map[string]*association{"": root, rootAccount: root},
		byName:    map[[2]string]*association{},
	}
	for _, a := range accounts {
		t.described[a.Name] = a
	}
	for _, a := range accounts {
		t.account(a.Name)
		for _, u := range a.Users {
			t.addUser(a.Name, u)
		}
	}
	return t
}

// account returns where the children of an account compete. One that the site lacks is added.
func (t *accountTree) account(name string) *association {
	if a, known := t.accounts[name]; known {
		return a
	}
	described, known := t.described[name]
	if !known {
		described.Shares = 1
	}
	a := t.account(described.Parent)
	if !described.PassUp {
		a = a.addChild(&association{shares: described.Shares})
	}
	t.accounts[name] = a
	return a
}

func (a *association) addChild(child *association) *association {
	child.parent = a
	a.children = append(a.children, child)
	return child
}

func (t *accountTree) addUser(account string, u User) *association {
	user := &association{isUser: true, shares: u.Shares, priority: u.Priority, usage: u.Usage}
	for name := account; name != ""; name = t.described[name].Parent {
		user.accounts = append(user.accounts, name)
	}
	user.accounts = append(user.accounts, rootAccount)

	t.account(account).addChild(user)
	t.byName[[2]string{account, u.Name}] = user
	t.users = append(t.users, user)
	return user
}

// associationOf adds a user that the site does not list. A job without an account goes to the
// first account that lists its user.
func (t *accountTree) associationOf(account, user string) *association {
	key := [2]string{account, user}
	if a, known := t.byName[key]; known {
		return a
	}
	if account == "" {
		for _, name := range slices.Sorted(maps.Keys(t.described)) {
			if a, known := t.byName[[2]string{name, user}]; known && a.mismatch.Kind == "" {
				t.byName[key] = a
				return a
			}
		}
	}

	added := t.addUser(account, User{Name: user, Shares: 1})
	added.mismatch = Mismatch{Kind: UnknownUser, Name: user}
	if _, known := t.described[account]; !known && account != "" {
		added.mismatch = Mismatch{Kind: UnknownAccount, Name: account}
	}
	return added
}

// rankUsers is Slurm's Fair Tree. It gives the best of N users the rank N.
//
// Among siblings, a level is the share of their shares over the share of their usage. The tree
// is walked depth first, highest level first. Tied users share a rank, and the next user skips
// as many. Tied accounts pool their children. It costs a sort of each set of siblings.
func (t *accountTree) rankUsers() {
	t.root.sumUsage()
	r := ranking{next: len(t.users), rank: len(t.users)}
	r.walk(t.root.children, false)
}

// sumUsage also sets the levels of all below a.
func (a *association) sumUsage() {
	if a.isUser {
		return
	}
	a.usage = 0
	shares := 0.0
	for _, child := range a.children {
		child.sumUsage()
		a.usage += child.usage
		shares += child.shares
	}
	for _, child := range a.children {
		switch {
		case child.shares == 0:
			child.level = 0
		case child.usage == 0:
			child.level = math.Inf(1)
		default:
			child.level = child.shares / shares / (child.usage / a.usage)
		}
	}
}

type ranking struct {
	next int // the rank of the next user who is not tied
	rank int // of the last user
}

// walk ranks all users below some siblings. With tied, the first shares the last user's rank.
func (r *ranking) walk(siblings []*association, tied bool) {
	slices.SortFunc(siblings, compareLevels)
	for i := 0; i < len(siblings); i++ {
		a := siblings[i]
		if i > 0 {
			tied = a.level == siblings[i-1].level
		}
		if a.isUser {
			if !tied {
				r.rank = r.next
			}
			a.rank = r.rank
			r.next--
			continue
		}

		children := a.children
		for i+1 < len(siblings) && siblings[i+1].level == a.level {
			i++
			children = append(slices.Clip(children), siblings[i].children...)
		}
		r.walk(children, tied)
	}
}

// compareLevels puts a user before an account of the same level.
func compareLevels(a, b *association) int {
	switch {
	case a.level != b.level || a.isUser == b.isUser:
		return cmp.Compare(b.level, a.level)
	case a.isUser:
		return -1
	}
	return 1
}

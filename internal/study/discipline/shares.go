package discipline

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
)

const sharesHelp = "the file may set half_life, and has a table such as [groups.physics] for each group, " +
	"with shares = 3 and users = { ada = 2 }"

type sharesFile struct {
	HalfLife scalar `toml:"half_life"`
	Groups   map[string]sharesGroup
	Users    map[string]float64
}

type sharesGroup struct {
	Shares *float64
	Users  map[string]float64
	Groups map[string]sharesGroup
}

// Member is a user or a group in a tree of shares.
type Member struct {
	Kind string // "user" or "group"
	Name string
}

// String gives the kind and the quoted name.
func (m Member) String() string { return m.Kind + " " + lines.Quote(m.Name) }

// ReadShares reads a TOML file with a tree of shares.
func ReadShares(r io.Reader) (replay.FairShare, error) {
	var shares replay.FairShare
	file, err := decode[sharesFile](r, sharesHelp)
	if err != nil {
		return shares, err
	}
	if file.HalfLife == "" && len(file.Groups)+len(file.Users) == 0 {
		return shares, errors.New("the file sets nothing; " + sharesHelp)
	}

	if text := string(file.HalfLife); text != "" {
		shares.HalfLife, err = units.ParseDuration(text)
		if err != nil || shares.HalfLife == 0 {
			return shares, fmt.Errorf(`half_life %s must be a duration above 0, such as "7d"`, lines.Quote(text))
		}
	}
	if len(file.Users) > 0 {
		return shares, errors.New("users must be in a group; " + sharesHelp)
	}
	shares.Groups, err = convertGroups(file.Groups, memberSet{})
	return shares, err
}

// memberSet holds the members that have a place in the tree so far.
type memberSet map[Member]bool

// add refuses a member that is there already, or has no valid number of shares.
func (seen memberSet) add(m Member, shares float64) error {
	if seen[m] {
		return fmt.Errorf("the %s is listed twice; give it one place in the tree", m)
	}
	seen[m] = true
	if !(shares > 0) || math.IsInf(shares, 1) {
		return fmt.Errorf("the %s has %g shares; give it a number above 0", m, shares)
	}
	return nil
}

// convertGroups goes by the order of the names, so that a file always gives the same error.
func convertGroups(groups map[string]sharesGroup, seen memberSet) ([]replay.ShareGroup, error) {
	var list []replay.ShareGroup
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		entry := groups[name]
		g := replay.ShareGroup{Name: name, Shares: 1, Users: entry.Users}
		if entry.Shares != nil {
			g.Shares = *entry.Shares
		}

		if err := seen.add(Member{Kind: "group", Name: name}, g.Shares); err != nil {
			return nil, err
		}
		for _, user := range slices.Sorted(maps.Keys(g.Users)) {
			if err := seen.add(Member{Kind: "user", Name: user}, g.Users[user]); err != nil {
				return nil, err
			}
		}

		var err error
		g.Groups, err = convertGroups(entry.Groups, seen)
		if err != nil {
			return nil, err
		}
		list = append(list, g)
	}
	return list, nil
}

// UnusedNames returns the users in a tree of shares, and the groups with no listed
// members, that no job of t belongs to. Those nearest to the root come first.
func UnusedNames(groups []replay.ShareGroup, t *job.Table) []Member {
	if len(groups) == 0 {
		return nil
	}
	logUsers := map[job.Name]bool{}
	logGroups := map[job.Name]bool{}
	for _, j := range t.All() {
		logUsers[j.User] = true
		logGroups[j.Group] = true
	}
	isAmong := func(text string, names map[job.Name]bool) bool {
		name, known := t.Names().Lookup(text)
		return known && names[name]
	}

	var unused []Member
	queue := slices.Clone(groups)
	for len(queue) > 0 {
		g := queue[0]
		queue = append(queue[1:], g.Groups...)
		if len(g.Users)+len(g.Groups) == 0 && !isAmong(g.Name, logGroups) {
			unused = append(unused, Member{Kind: "group", Name: g.Name})
		}
		for _, user := range slices.Sorted(maps.Keys(g.Users)) {
			if !isAmong(user, logUsers) {
				unused = append(unused, Member{Kind: "user", Name: user})
			}
		}
	}
	return unused
}

package discipline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
)

const (
	maxFileBytes = 16 << 20
	maxStreams   = 1000
)

// scalar is a TOML string or number, as text.
type scalar string

func (s *scalar) UnmarshalText(text []byte) error {
	*s = scalar(text)
	return nil
}

// decode reads a TOML file, and refuses keys that it has no place for. The errors
// end in help, which says what the file should hold.
func decode[T streamsFile | sharesFile](r io.Reader, help string) (T, error) {
	var file T
	text, err := io.ReadAll(io.LimitReader(lines.Decode(r), maxFileBytes+1))
	if err != nil {
		return file, err
	}
	if len(text) > maxFileBytes {
		return file, fmt.Errorf("the file is larger than the limit of %d MiB; %s", maxFileBytes>>20, help)
	}
	meta, err := toml.Decode(string(text), &file)
	if err != nil {
		return file, fmt.Errorf("%s; %s", strings.TrimPrefix(err.Error(), "toml: "), help)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return file, fmt.Errorf("unknown key %s; %s", lines.Quote(unknown[0].String()), help)
	}
	return file, nil
}

type streamsFile struct {
	Stream []struct {
		Name, Match, Order string
		MaxWait            scalar `toml:"max_wait"`
		MinDelay           scalar `toml:"min_delay"`
	}
}

// ReadStreams reads a TOML file of streams, highest rank first.
func ReadStreams(r io.Reader) ([]Stream, error) {
	const help = `each [[stream]] needs a match, such as "queue=1", and may have a name, order, max_wait and min_delay`
	file, err := decode[streamsFile](r, help)
	if err != nil {
		return nil, err
	}
	if n := len(file.Stream); n == 0 || n > maxStreams {
		return nil, fmt.Errorf("the file has %d streams, but must have 1 to %d; %s", n, maxStreams, help)
	}
	streams := make([]Stream, len(file.Stream))
	for i, entry := range file.Stream {
		s := &streams[i]
		err := s.setSelector(entry.Match)
		if entry.Match == "" {
			err = errors.New(help)
		}
		for _, setting := range [][2]string{{"order", entry.Order}, {"max-wait", string(entry.MaxWait)}, {"min-delay", string(entry.MinDelay)}} {
			if err == nil && setting[1] != "" {
				err = s.set(setting[0], setting[1])
			}
		}
		if err != nil {
			return nil, fmt.Errorf("stream %d: %w", i+1, err)
		}
		s.Name = cmp.Or(entry.Name, s.Name)
	}
	return streams, nil
}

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

// ReadShares reads a TOML file with a tree of shares.
func ReadShares(r io.Reader) (replay.FairShare, error) {
	const help = "the file may set half_life, and has a table such as [groups.physics] for each group, with shares = 3 and users = { ada = 2 }"
	var shares replay.FairShare
	file, err := decode[sharesFile](r, help)
	if err != nil {
		return shares, err
	}
	if file.HalfLife != "" {
		shares.HalfLife, err = units.ParseDuration(string(file.HalfLife))
		if err != nil || shares.HalfLife == 0 {
			return shares, fmt.Errorf(
				`half_life %s must be a duration above 0, such as "7d"`,
				lines.Quote(string(file.HalfLife)),
			)
		}
	} else if len(file.Groups)+len(file.Users) == 0 {
		return shares, errors.New("the file sets nothing; " + help)
	}
	if len(file.Users) > 0 {
		return shares, errors.New("users must stand in a group; " + help)
	}
	shares.Groups, err = convertGroups(file.Groups, map[string]bool{})
	return shares, err
}

func convertGroups(groups map[string]sharesGroup, seen map[string]bool) ([]replay.ShareGroup, error) {
	check := func(kind, name string, shares float64) error {
		who := kind + " " + lines.Quote(name)
		if seen[kind+name] {
			return fmt.Errorf("the %s is listed twice; give it one place in the tree", who)
		}
		seen[kind+name] = true
		if !(shares > 0) || math.IsInf(shares, 1) {
			return fmt.Errorf("the %s has %g shares; give it a number above 0", who, shares)
		}
		return nil
	}
	var list []replay.ShareGroup
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		entry := groups[name]
		g := replay.ShareGroup{Name: name, Shares: 1, Users: entry.Users}
		if entry.Shares != nil {
			g.Shares = *entry.Shares
		}
		err := check("group", name, g.Shares)
		for _, user := range slices.Sorted(maps.Keys(g.Users)) {
			err = cmp.Or(err, check("user", user, g.Users[user]))
		}
		if err == nil {
			g.Groups, err = convertGroups(entry.Groups, seen)
		}
		if err != nil {
			return nil, err
		}
		list = append(list, g)
	}
	return list, nil
}

// Strangers returns the users in a tree of shares, and the groups with no listed
// members, that no job of t belongs to.
func Strangers(groups []replay.ShareGroup, t *job.Table) []string {
	if len(groups) == 0 {
		return nil
	}
	users := map[job.Name]bool{}
	logGroups := map[job.Name]bool{}
	for _, j := range t.All() {
		users[j.User], logGroups[j.Group] = true, true
	}
	var found []string
	check := func(kind, text string, present map[job.Name]bool) {
		if name, ok := t.Names().Lookup(text); !ok || !present[name] {
			found = append(found, kind+" "+lines.Quote(text))
		}
	}
	for groups = slices.Clone(groups); len(groups) > 0; groups = append(groups[1:], groups[0].Groups...) {
		if g := groups[0]; len(g.Users)+len(g.Groups) == 0 {
			check("group", g.Name, logGroups)
		}
		for _, user := range slices.Sorted(maps.Keys(groups[0].Users)) {
			check("user", user, users)
		}
	}
	return found
}

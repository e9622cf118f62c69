package sites

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"tracekit/internal/render/words"
	"tracekit/internal/slurm/export"
	"tracekit/replay/site"
)

// Change sets one key of a site: one of site.Keys, or else one of Slurm's.
type Change struct{ Key, Value string }

// ParseChange reads KEY=VALUE. The value may hold further equals signs.
func ParseChange(text string) (Change, error) {
	key, value, found := strings.Cut(text, "=")
	key = strings.TrimSpace(key)
	if !found || key == "" {
		return Change{}, errors.New("write KEY=VALUE, such as max_jobs_per_user=8 or PriorityWeightAge=0")
	}
	return Change{Key: key, Value: strings.TrimSpace(value)}, nil
}

// Resize returns the change that gives the machine so many processors.
func Resize(procs int) Change { return Change{Key: "procs", Value: strconv.Itoa(procs)} }

func (c Change) String() string { return c.Key + "=" + c.Value }

// ChangeError reports a change with an unknown key, or with a value that the site cannot take.
type ChangeError struct {
	Change Change
	Err    error
}

func (e *ChangeError) Error() string { return fmt.Sprintf("cannot set %q: %v", e.Change, e.Err) }
func (e *ChangeError) Unwrap() error { return e.Err }

// Apply returns a copy of s with the changes made, in their order. Its error is a *ChangeError.
func Apply(s *site.Site, changes ...Change) (*site.Site, error) {
	changed := s.Clone()
	for _, c := range changes {
		if err := c.apply(changed); err != nil {
			return nil, &ChangeError{Change: c, Err: err}
		}
	}
	return changed, nil
}

func (c Change) apply(s *site.Site) error {
	err := s.Set(c.Key, c.Value)
	unknown, isUnknown := errors.AsType[*site.UnknownKeyError](err)
	if !isUnknown {
		return err
	}

	known, err := export.Set(s, c.Key, c.Value)
	switch {
	case !known:
		nearest := words.Nearest(c.Key, append([]string{unknown.Nearest}, export.Keys()...))
		return &site.UnknownKeyError{Key: c.Key, Nearest: nearest}
	case err != nil:
		return err
	}
	return s.Validate()
}

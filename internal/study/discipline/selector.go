package discipline

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/job"
	"tracekit/replay"
)

// selector picks the jobs that pass all of its conditions.
type selector []condition

// condition is a list of names, as in user=ada,bo, or a comparison, as in procs<=4.
type condition struct {
	field string
	names []string

	bound               int64
	below, equal, above bool // which values pass, beside the bound
}

// conditionPattern finds a field, an operator and a value.
var conditionPattern = regexp.MustCompile(`^\s*([A-Za-z_-]+)\s*(<=|>=|==|=|<|>)\s*([^<>=\s].*?)\s*$`)

// parseSelector reads conditions that are joined by "&".
func parseSelector(text string) (selector, error) {
	const help = "write one as queue=1, user=ada,bo, procs<=4 or length>2h, and join several with &"
	text = strings.NewReplacer("&&", "&", "≤", "<=", "≥", ">=").Replace(text)

	var s selector
	for part := range strings.SplitSeq(text, "&") {
		match := conditionPattern.FindStringSubmatch(part)
		if match == nil {
			return nil, fmt.Errorf("%s is not a selector; %s", lines.Quote(part), help)
		}
		c, err := newCondition(strings.ToLower(match[1]), match[2], match[3])
		if err != nil {
			return nil, fmt.Errorf("in the selector %s, %w", lines.Quote(part), err)
		}
		s = append(s, c)
	}
	return s, nil
}

func newCondition(field, operator, value string) (condition, error) {
	c := condition{
		field: field,
		below: strings.Contains(operator, "<"),
		equal: strings.Contains(operator, "="),
		above: strings.Contains(operator, ">"),
	}
	switch field {
	case "queue", "partition", "user", "group":
		if c.below || c.above {
			return c, fmt.Errorf("a %s can only be compared with =", field)
		}
		for name := range strings.SplitSeq(value, ",") {
			name = strings.TrimSpace(name)
			if name == "" || strings.ContainsAny(name, "<>=") {
				return c, errors.New("a name is empty or holds a comparison; join conditions with &")
			}
			c.names = append(c.names, name)
		}
	case "procs", "size", "width":
		procs, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return c, errors.New("processors must be one whole number; join conditions with &")
		}
		c.field = "procs"
		c.bound = int64(procs)
	case "length", "time":
		length, err := units.ParseDuration(value)
		if err != nil {
			return c, err
		}
		c.field = "length"
		c.bound = int64(length)
	default:
		return c, errors.New("the field must be queue, partition, user, group, procs or length")
	}
	return c, nil
}

// matcher binds the selector to the names of t.
func (s selector) matcher(t *job.Table) func(replay.Request) bool {
	var tests []func(replay.Request) bool
	for _, c := range s {
		tests = append(tests, c.matcher(t))
	}
	return func(r replay.Request) bool {
		for _, passes := range tests {
			if !passes(r) {
				return false
			}
		}
		return true
	}
}

func (c condition) matcher(t *job.Table) func(replay.Request) bool {
	names := c.namesIn(t)
	switch c.field {
	case "procs":
		return func(r replay.Request) bool { return c.passes(int64(r.Procs)) }
	case "length":
		return func(r replay.Request) bool { return c.passes(int64(r.Requested)) }
	case "queue":
		return func(r replay.Request) bool { return names[r.Queue] }
	case "partition":
		return func(r replay.Request) bool { return names[r.Partition] }
	case "user":
		return func(r replay.Request) bool { return names[r.User] }
	default:
		return func(r replay.Request) bool { return names[r.Group] }
	}
}

func (c condition) passes(value int64) bool {
	return c.below && value < c.bound || c.equal && value == c.bound || c.above && value > c.bound
}

// namesIn finds the condition's names in t, also by the labels that its header gives to numbers.
func (c condition) namesIn(t *job.Table) map[job.Name]bool {
	names := map[job.Name]bool{}
	for _, text := range c.names {
		if name, ok := t.Names().Lookup(text); ok {
			names[name] = true
		}
		for name, label := range t.Header.Labels(c.field) {
			if strings.EqualFold(label, text) {
				names[name] = true
			}
		}
	}
	return names
}

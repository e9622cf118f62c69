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

// Stream describes a stream, before it is bound to the names of a log.
type Stream struct {
	Name string

	conditions        []condition
	order             replay.Order // nil for the policy's
	maxWait, minDelay replay.Limit
}

// condition is one part of a selector: a list of names, or a comparison.
type condition struct {
	field string
	names []string
	signs string // those of "<=>" that pass
	bound int64
}

// ParseStream reads SELECTOR[:ORDER][:max-wait=LIMIT][:min-delay=LIMIT].
func ParseStream(text string) (Stream, error) {
	selector, settings, _ := strings.Cut(text, ":")
	var s Stream
	if err := s.setSelector(selector); err != nil {
		return s, err
	}
	given := map[string]bool{}
	for setting := range strings.FieldsFuncSeq(settings, func(r rune) bool { return r == ':' || r == ',' }) {
		key, value, found := strings.Cut(setting, "=")
		if !found {
			key, value = "order", setting
		}
		key = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-")
		if given[key] {
			return s, fmt.Errorf("the %s is given twice", key)
		}
		given[key] = true
		if err := s.set(key, strings.TrimSpace(value)); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *Stream) set(key, value string) (err error) {
	switch key {
	case "order":
		s.order, err = parseOrder(value)
	case "max-wait":
		s.maxWait, err = ParseLimit(value)
	case "min-delay":
		s.minDelay, err = ParseLimit(value)
	default:
		return fmt.Errorf("unknown setting %s; a stream may set its order, max-wait and min-delay", lines.Quote(key))
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", key, lines.Quote(value), err)
	}
	return nil
}

func parseOrder(name string) (replay.Order, error) {
	orders, _, _ := replay.Vocabulary()
	var names []string
	for _, order := range orders {
		names = append(names, order.Name)
		if strings.EqualFold(name, order.Name) {
			p, err := replay.ParsePolicy(name)
			return p.Order, err
		}
	}
	return nil, fmt.Errorf("the orders are %s; the backfill rule comes from --policy", strings.Join(names, ", "))
}

var conditionPattern = regexp.MustCompile(`^\s*([A-Za-z_-]+)\s*(<=|>=|==|=|<|>)\s*([^<>=\s].*?)\s*$`)

// setSelector reads conditions that are joined by "&".
func (s *Stream) setSelector(selector string) error {
	s.Name = strings.TrimSpace(selector)
	for text := range strings.SplitSeq(strings.NewReplacer("&&", "&", "≤", "<=", "≥", ">=").Replace(selector), "&") {
		m := conditionPattern.FindStringSubmatch(text)
		if m == nil {
			return fmt.Errorf(
				"%s is no selector; write one as queue=1, user=ada,bo, procs<=4 or length>2h, and join several with &",
				lines.Quote(text),
			)
		}
		c := condition{field: strings.ToLower(m[1]), signs: m[2]}
		if err := c.setValue(m[3]); err != nil {
			return fmt.Errorf("in the selector %s, %w", lines.Quote(text), err)
		}
		s.conditions = append(s.conditions, c)
	}
	return nil
}

func (c *condition) setValue(value string) error {
	switch c.field {
	case "queue", "partition", "user", "group":
		if strings.ContainsAny(c.signs, "<>") {
			return fmt.Errorf("a %s can only be compared with =", c.field)
		}
		for name := range strings.SplitSeq(value, ",") {
			c.names = append(c.names, strings.TrimSpace(name))
			if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "<>=") {
				return errors.New("a name is empty or holds a comparison; join conditions with &")
			}
		}
	case "procs", "size", "width":
		n, err := strconv.ParseUint(value, 10, 31)
		c.field, c.bound = "procs", int64(n)
		if err != nil {
			return errors.New("processors must be one whole number; join conditions with &")
		}
	case "length", "time":
		t, err := units.ParseDuration(value)
		c.field, c.bound = "length", int64(t)
		return err
	default:
		return errors.New("the field must be queue, partition, user, group, procs or length")
	}
	return nil
}

func (s Stream) matcher(t *job.Table) func(replay.Request) bool {
	var tests []func(replay.Request) bool
	for _, c := range s.conditions {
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
	below := strings.Contains(c.signs, "<")
	equal := strings.Contains(c.signs, "=")
	above := strings.Contains(c.signs, ">")
	passes := func(v int64) bool { return below && v < c.bound || equal && v == c.bound || above && v > c.bound }
	set := map[job.Name]bool{}
	for _, text := range c.names {
		if name, ok := t.Names().Lookup(text); ok {
			set[name] = true
		}
		for name, label := range t.Header.Labels(c.field) {
			set[name] = set[name] || strings.EqualFold(label, text)
		}
	}
	return map[string]func(replay.Request) bool{
		"procs":     func(r replay.Request) bool { return passes(int64(r.Procs)) },
		"length":    func(r replay.Request) bool { return passes(int64(r.Requested)) },
		"queue":     func(r replay.Request) bool { return set[r.Queue] },
		"partition": func(r replay.Request) bool { return set[r.Partition] },
		"user":      func(r replay.Request) bool { return set[r.User] },
		"group":     func(r replay.Request) bool { return set[r.Group] },
	}[c.field]
}

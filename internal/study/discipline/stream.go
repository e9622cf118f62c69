package discipline

import (
	"fmt"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/replay"
)

// Stream describes a stream, before it is bound to the names of a log.
type Stream struct {
	Name string

	selector          selector
	order             replay.Order // nil for the policy's
	maxWait, minDelay replay.Limit
}

// newStream returns a stream that has the text of its selector as its name.
func newStream(selectorText string) (Stream, error) {
	selector, err := parseSelector(selectorText)
	return Stream{Name: strings.TrimSpace(selectorText), selector: selector}, err
}

// ParseStream reads SELECTOR[:ORDER][:max-wait=LIMIT][:min-delay=LIMIT].
func ParseStream(text string) (Stream, error) {
	selectorText, settings, _ := strings.Cut(text, ":")
	s, err := newStream(selectorText)
	if err != nil {
		return s, err
	}

	given := map[string]bool{}
	isSeparator := func(r rune) bool { return r == ':' || r == ',' }
	for setting := range strings.FieldsFuncSeq(settings, isSeparator) {
		key, value, found := strings.Cut(setting, "=")
		if !found {
			key = "order"
			value = setting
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

package job

import (
	"strconv"
	"strings"
	"time"
)

// Fact is one statement of a log's header, such as "MaxProcs: 128". A free
// comment has no Key.
type Fact struct {
	Key, Value string
}

// Header holds what a log says about itself, in order. Whatever the log's
// format, the keys are those of the Standard Workload Format.
type Header []Fact

// Get returns the first value of key, in any letter case, or "".
func (h Header) Get(key string) string {
	for _, fact := range h {
		if strings.EqualFold(fact.Key, key) {
			return fact.Value
		}
	}
	return ""
}

// With returns a copy of h in which key has the one given value, or none if that
// is empty. A new key goes last.
func (h Header) With(key, value string) Header {
	changed := make(Header, 0, len(h)+1)
	for _, fact := range h {
		if !strings.EqualFold(fact.Key, key) {
			changed = append(changed, fact)
		} else if value != "" {
			changed = append(changed, Fact{Key: key, Value: value})
			value = ""
		}
	}
	if value != "" {
		changed = append(changed, Fact{Key: key, Value: value})
	}
	return changed
}

// Procs returns the machine's size: MaxProcs, else MaxNodes, else [Unknown].
func (h Header) Procs() int {
	for _, key := range []string{"MaxProcs", "MaxNodes"} {
		// The number may be followed by the sizes of partitions, in brackets.
		number, _, _ := strings.Cut(h.Get(key), "(")
		if n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 32); err == nil && n > 0 {
			return int(n)
		}
	}
	return Unknown
}

// Location returns the zone that TimeZoneString names or gives as an offset, such
// as +09:00, or else UTC.
func (h Header) Location() *time.Location {
	name := h.Get("TimeZoneString")
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // a result must not depend on the reader's zone
		return time.UTC
	}
	return zone
}

// Labels returns what the header calls each numbered "Queue" or "Partition",
// from facts such as "Queue: 1 express".
func (h Header) Labels(key string) map[Name]string {
	labels := map[Name]string{}
	for _, fact := range h {
		words := strings.Fields(fact.Value)
		if !strings.EqualFold(fact.Key, key) || len(words) < 2 {
			continue
		}
		if n, err := strconv.ParseInt(words[0], 10, 32); err == nil && n >= 0 {
			labels[Name(n)] = strings.Join(words[1:], " ")
		}
	}
	return labels
}

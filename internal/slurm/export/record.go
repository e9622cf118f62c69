package export

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tracekit/internal/files/lines"
	"tracekit/job"
)

// field is a key with its value, and where it was read.
type field struct {
	key, value string
	at         Place
}

// record is a node, a partition, a row of a table or the like. Keys ignore case.
type record struct {
	at     Place
	fields map[string]field
}

func (r *record) set(f field) {
	if r.fields == nil {
		r.fields = map[string]field{}
	}
	r.fields[strings.ToLower(f.key)] = f
}

// field returns the first of the keys that is there. Several keys are names for one thing.
func (r *record) field(keys ...string) (field, bool) {
	for _, key := range keys {
		if f, found := r.fields[strings.ToLower(key)]; found {
			return f, true
		}
	}
	return field{}, false
}

// text returns "" also for scontrol's ways to write that there is no value.
func (r *record) text(keys ...string) string {
	f, _ := r.field(keys...)
	if isNull(f.value) {
		return ""
	}
	return f.value
}

func isNull(value string) bool { return value == "" || value == "(null)" || value == "N/A" }

// isUnlimited also takes the words for a value that is not set.
func isUnlimited(value string) bool {
	return isNull(value) || hasName([]string{"UNLIMITED", "INFINITE", "NONE", "-1"}, value)
}

// isOff reports whether a value turns its feature off, as 0 sec, NO and preempt/none do.
func isOff(value string) bool {
	first, _, _ := strings.Cut(strings.ToLower(value), " ")
	return isUnlimited(first) || slices.Contains([]string{"0", "no", "off", "false"}, first) ||
		strings.HasSuffix(first, "/none")
}

// list splits a value at its commas.
func list(value string) []string {
	if isNull(value) {
		return nil
	}
	return strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ' ' })
}

// parsed returns the value of the first of the keys that is there, or else otherwise.
func parsed[T any](r *reader, from record, parse func(string) (T, error), otherwise T, keys ...string) T {
	f, found := from.field(keys...)
	if !found || isNull(f.value) {
		return otherwise
	}
	value, err := parse(f.value)
	if err != nil {
		r.failAt(f, err)
		return otherwise
	}
	return value
}

func (r *reader) failAt(f field, err error) {
	r.fail(f.at, "%s is %s: %v", f.key, lines.Quote(f.value), err)
}

// count returns 0 for a key that is missing or unlimited.
func (r *reader) count(from record, keys ...string) int {
	return parsed(r, from, parseBound, 0, keys...)
}

var (
	errCount    = errors.New("expected a whole number from 0 up")
	errAmount   = errors.New("expected a number from 0 up")
	errDuration = errors.New("expected minutes, hours:minutes:seconds or days-hours:minutes:seconds")
	errYesOrNo  = errors.New("expected YES or NO")
	errDate     = errors.New("expected a time such as 2026-03-02T08:00:00; export with SLURM_TIME_FORMAT=standard")
)

// parseCount takes the suffix K for 1,024, as Slurm does.
func parseCount(text string) (int, error) {
	digits, isKilo := strings.CutSuffix(strings.ToUpper(text), "K")
	n, err := strconv.ParseUint(digits, 10, 32)
	if isKilo {
		n *= 1024
	}
	if err != nil || n > math.MaxUint32 {
		return 0, errCount
	}
	return int(n), nil
}

// parseBound returns 0 for no bound.
func parseBound(text string) (int, error) {
	if isUnlimited(text) {
		return 0, nil
	}
	return parseCount(text)
}

// parseAmount returns a number, and the power of 1,024 that its suffix stands for, such as 3 for G.
func parseAmount(text string) (amount float64, power int, err error) {
	if text != "" {
		power = 1 + strings.IndexByte("KMGTP", text[len(text)-1]&^('a'-'A'))
	}
	amount, err = lines.ParseNumber(text[:len(text)-min(power, 1)])
	if err != nil || amount < 0 {
		return 0, 0, errAmount
	}
	return amount, power, nil
}

func parseScaled(text string) (float64, error) {
	amount, power, err := parseAmount(text)
	return math.Ldexp(amount, 10*power), err
}

func parseYes(text string) (bool, error) {
	yes := hasName([]string{"yes", "true", "up", "1"}, text)
	if !yes && !hasName([]string{"no", "false", "down", "0"}, text) {
		return false, errYesOrNo
	}
	return yes, nil
}

var duration = regexp.MustCompile(`^(?:(\d{1,5})-)?(\d{1,8})(?::(\d{1,6}))?(?::(\d{1,6}))?$`)

// parseDuration reads m, m:s, h:m:s, d-h, d-h:m or d-h:m:s, and rounds up to minutes as Slurm
// does. It returns 0 for no bound.
func parseDuration(text string) (job.Time, error) {
	if isUnlimited(text) {
		return 0, nil
	}
	parts := duration.FindStringSubmatch(text)
	if parts == nil {
		return 0, errDuration
	}
	units := []job.Time{job.Day, job.Hour, job.Minute, job.Second}
	if parts[1] == "" && parts[4] == "" {
		units = []job.Time{0, job.Minute, job.Second, 0}
	}
	var total job.Time
	for i, unit := range units {
		n, _ := strconv.Atoi(parts[i+1]) // 0 for a part that is missing
		total += job.Time(n) * unit
	}
	return (total + job.Minute - 1) / job.Minute * job.Minute, nil
}

// parseDate returns the zero time for one that has not come yet.
func parseDate(text string) (time.Time, error) {
	if text == "Unknown" || text == "None" {
		return time.Time{}, nil
	}
	date, err := time.Parse("2006-01-02T15:04:05", text)
	if err != nil {
		return date, errDate
	}
	return date, nil
}

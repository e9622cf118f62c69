// Package discipline turns what users type, or keep in files, into replay policies.
package discipline

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/render/units"
	"tracekit/internal/study/outside"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Settings are what all policies of one comparison share.
type Settings struct {
	Shares            replay.FairShare
	Preempt           bool
	RestartCost       job.Time
	MaxWait, MinDelay replay.Limit
	Streams           []Stream
	Seed              uint64

	Order     *Expression      // of the order Custom
	Scheduler *outside.Program // of the policy Outside

	Estimates  Estimates        // for the policies that have no predictor of their own
	Correction *site.Correction // nil for the policy's own
	Feedback   *site.Feedback   // nil if jobs come as logged
}

// OwnRules returns the policy that leaves the decisions to a site's own priority and scheduler.
func (s Settings) OwnRules() Policy {
	return s.withUsers(Policy{ownRules: true})
}

// withUsers gives p the predictions and the feedback.
func (s Settings) withUsers(p Policy) Policy {
	p.estimates = cmp.Or(p.estimates, s.Estimates)
	if s.Correction != nil {
		p.correction = *s.Correction
	}
	p.feedback = s.Feedback
	return p
}

// Policy returns the named policy for the jobs of t.
func (s Settings) Policy(name string, t *job.Table) (Policy, error) {
	p, err := parse(name)
	if err := cmp.Or(err, s.CheckNames(name)); err != nil {
		return p, err
	}
	if IsCustom(name) {
		p.expression = s.Order
	}
	if name == Outside {
		p.program = s.Scheduler
	}
	p.Order = s.withShares(p.Order)
	p.Preempt = s.Preempt
	p.RestartCost = s.RestartCost
	p.MaxWait = s.MaxWait
	p.MinDelay = s.MinDelay
	p.Seed = s.Seed
	for _, stream := range s.Streams {
		p.Streams = append(p.Streams, replay.Stream{
			Match:    stream.selector.matcher(t),
			Order:    s.withShares(stream.order),
			MaxWait:  stream.maxWait,
			MinDelay: stream.minDelay,
		})
	}
	return s.withUsers(p), nil
}

func (s Settings) withShares(order replay.Order) replay.Order {
	if isFairShare(order) {
		return s.Shares
	}
	return order
}

// SetsMaxWait reports whether the settings give any job a maximum wait.
func (s Settings) SetsMaxWait() bool {
	for _, stream := range s.Streams {
		if stream.maxWait != (replay.Limit{}) {
			return true
		}
	}
	return s.MaxWait != replay.Limit{}
}

// UsesShares reports whether fair share has a part in any of the named policies.
func (s Settings) UsesShares(names []string) bool {
	for _, name := range names {
		if p, err := replay.ParsePolicy(name); err == nil && isFairShare(p.Order) {
			return true
		}
	}
	return slices.ContainsFunc(s.Streams, func(stream Stream) bool { return isFairShare(stream.order) })
}

func isFairShare(order replay.Order) bool {
	_, ok := order.(replay.FairShare)
	return ok
}

// Schemes are the nine of Sahakyan, Shoukourian and Astsatryan (2016).
var Schemes = []string{"mfifo", "mlifo", "mrs", "ju", "jd", "pu", "pd", "wtr", "itr"}

// All returns the names of the policies that suit the settings, and a workload with
// or without promises.
func (s Settings) All(promises bool) []string {
	switch {
	case s.Preempt: // only the order matters
		return append([]string{"fairshare"}, Schemes...)
	case promises:
		return append([]string{"conservative"}, Schemes...)
	}
	return append([]string{"fcfs", "easy", "easy-sjbf", "conservative", "fairshare"}, Schemes...)
}

// Default returns the name of the policy to use if none is asked for.
func (s Settings) Default(promises bool) string {
	if promises || s.Preempt || len(s.Streams) > 0 {
		return "mfifo"
	}
	return "easy"
}

// ParseLimit reads a duration, or a multiple of the requested time such as 3x.
func ParseLimit(text string) (replay.Limit, error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "-") {
		return replay.Limit{}, errors.New("a limit cannot be negative; write a duration from 0 up, or leave it out")
	}
	if number := strings.TrimRight(text, "xX×"); number != text {
		factor, err := lines.ParseNumber(number)
		if err != nil || factor < 0 || factor > 1e4 {
			return replay.Limit{}, errors.New("write a multiple of the requested time as 3x, from 0x to 10000x")
		}
		return replay.TimesRequested(factor), nil
	}
	t, err := units.ParseDuration(text)
	if err != nil {
		return replay.Limit{}, errors.New(err.Error() + ", or a multiple of the requested time as 3x")
	}
	return replay.Fixed(t), nil
}

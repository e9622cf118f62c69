package discipline

import (
	"errors"
	"slices"
	"strings"

	"tracekit/replay"
	"tracekit/replay/site"
)

// The names that stand for what the user brings.
const (
	Custom  = "custom"  // the order of Settings.Order
	Outside = "outside" // the policy of Settings.Scheduler
)

// Estimates says with which run times jobs are planned.
type Estimates string

// The estimates that are predicted. With any other value, planning sees the workload's requests.
const (
	LastTwo Estimates = "last-two"
	Learned Estimates = "learned"
)

var predictors = map[Estimates]func() site.Predictor{LastTwo: site.LastTwo, Learned: site.Learned}

// predicting has the usual names of easy-sjbf with a predictor.
var predicting = map[string]Policy{
	"easy++":       {estimates: LastTwo, correction: site.InSteps},
	"easy-learned": {estimates: Learned},
}

// Vocabulary is [replay.Vocabulary] with the names that need the general engine, or a setting.
func Vocabulary() (orders, rules, aliases []replay.Term) {
	orders, rules, aliases = replay.Vocabulary()
	orders = append(orders, site.AgingOrders()...)
	orders = append(orders, replay.Term{Name: Custom, About: "the smallest key of --order first"})
	aliases = append(aliases,
		replay.Term{Name: "easy++", About: "mfifo+easy-sjbf, last-two, steps"},
		replay.Term{Name: "easy-learned", About: "mfifo+easy-sjbf, learned, request"},
	)
	return orders, rules, aliases
}

// IsName reports whether a name in lower case is that of a policy.
func IsName(name string) bool {
	_, err := parse(name)
	return err == nil
}

// IsCustom reports whether the named policy has the order Custom.
func IsCustom(name string) bool { return name == Custom || strings.HasPrefix(name, Custom+"+") }

// Predicts reports whether the named policy has a predictor of its own.
func Predicts(name string) bool { return predicting[name].Predicts() }

// parse returns as much of a policy as its name tells.
func parse(name string) (Policy, error) {
	var p Policy
	switch {
	case name == Outside:
		return p, nil
	case Predicts(name):
		p = predicting[name]
		name = "easy-sjbf"
	case IsCustom(name):
		name = "mfifo" + strings.TrimPrefix(name, Custom)
	}
	var err error
	p.Policy, err = site.ParsePolicy(name)
	return p, err
}

// CheckNames returns an error if one of the named policies needs a setting that is not given.
func (s Settings) CheckNames(names ...string) error {
	switch {
	case s.Order == nil && slices.ContainsFunc(names, IsCustom):
		return errors.New("the order custom needs an expression, such as --order 'requested * procs'")
	case s.Scheduler == nil && slices.Contains(names, Outside):
		return errors.New("the policy outside needs a program, such as --scheduler 'python3 easy.py'")
	}
	return nil
}

// WithOwn adds a policy for the Order and for the Scheduler, unless one of the names uses it.
func (s Settings) WithOwn(names []string) []string {
	if s.Order != nil && !slices.ContainsFunc(names, IsCustom) {
		name := Custom + "+easy"
		if s.Default(s.SetsMaxWait()) != "easy" {
			name = Custom
		}
		names = append(names, name)
	}
	if s.Scheduler != nil && !slices.Contains(names, Outside) {
		names = append(names, Outside)
	}
	return names
}

package replay

import (
	"fmt"
	"slices"
	"strings"
)

// Term is a name that [ParsePolicy] knows, with what it means.
type Term struct {
	Name, About string
}

var rules = []Term{
	NoBackfill:   {Name: "none", About: "start jobs in order, and stop at the first that does not fit"},
	Easy:         {Name: "easy", About: "later jobs may start if they do not delay that first one"},
	EasySJBF:     {Name: "easy-sjbf", About: "easy, with the later jobs tried shortest requested time first"},
	Replan:       {Name: "replan", About: "at each decision, plan every waiting job again at its earliest fit"},
	Conservative: {Name: "conservative", About: "each job gets a reservation on arrival, which can only move earlier"},
}

const fairShareName = "fairshare"

// aliases are the usual names of policies, each with what it stands for.
var aliases = []Term{
	{Name: "fcfs", About: "mfifo+none"},
	{Name: "easy", About: "mfifo+easy"},
	{Name: "easy-sjbf", About: "mfifo+easy-sjbf"},
	{Name: "conservative", About: "mfifo+conservative"},
	{Name: fairShareName, About: "fairshare+easy"},
}

// Vocabulary returns the orders, the backfill rules, and the usual names of
// policies. The About of such a name is the ORDER+RULE that it stands for.
func Vocabulary() (orderTerms, ruleTerms, aliasTerms []Term) {
	for _, o := range orders {
		orderTerms = append(orderTerms, Term{Name: o.name, About: o.about})
	}
	orderTerms = append(orderTerms, Term{
		Name:  fairShareName,
		About: "the group, then the user, with the least recent usage for its share first",
	})
	return orderTerms, slices.Clone(rules), slices.Clone(aliases)
}

// ParsePolicy returns the policy of a name from the [Vocabulary], in any letter
// case: ORDER+RULE, a usual name such as "easy", or an order alone, which means
// ORDER+replan.
func ParsePolicy(name string) (Policy, error) {
	name = strings.ToLower(name)
	if i := slices.IndexFunc(aliases, func(t Term) bool { return t.Name == name }); i >= 0 {
		name = aliases[i].About
	}

	orderName, ruleName, both := strings.Cut(name, "+")
	p := Policy{Backfill: Replan}
	if both {
		p.Backfill = Backfill(slices.IndexFunc(rules, func(t Term) bool { return t.Name == ruleName }))
		if p.Backfill < 0 {
			return Policy{}, fmt.Errorf("unknown backfill rule %q", ruleName)
		}
	}

	if orderName == fairShareName {
		p.Order = FairShare{}
	} else if i := slices.IndexFunc(orders, func(o *builtinOrder) bool { return o.name == orderName }); i >= 0 {
		p.Order = orders[i]
	} else {
		return Policy{}, fmt.Errorf("unknown order %q", orderName)
	}
	return p, nil
}

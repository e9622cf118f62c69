package replayview

import (
	"fmt"
	"testing"

	"tracekit/internal/study/discipline"
)

func TestNoTwoPoliciesLookAlike(t *testing.T) {
	orders, rules, aliases := discipline.Vocabulary()
	names := []string{"recorded", "site", "baseline", discipline.Outside}
	for _, alias := range aliases {
		names = append(names, alias.Name)
	}
	for _, order := range orders {
		names = append(names, order.Name)
		for _, rule := range rules {
			if rule.Name != "replan" { // which is the order alone
				names = append(names, order.Name+"+"+rule.Name)
			}
		}
	}

	owners := map[string]string{}
	for _, name := range names {
		look := fmt.Sprint(PolicyStyle(name))
		if owner, taken := owners[look]; taken && owner != name {
			t.Errorf("%s looks like %s", name, owner)
		}
		owners[look] = name
	}
}

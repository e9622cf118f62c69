package grid

import (
	"context"
	"slices"

	"tracekit/internal/study/sites"
	"tracekit/internal/study/sweep"
	"tracekit/replay/site"
)

// SetAxis is a key of a site, with the values that a sweep gives it.
type SetAxis struct {
	Key    string
	Values []string
}

// SetAxes are crossed. Each cell makes its changes in their order.
type SetAxes []SetAxis

// NumVariants counts the combinations without making them. It is a float, which cannot overflow.
func (axes SetAxes) NumVariants() float64 {
	count := 1.0
	for _, axis := range axes {
		count *= float64(len(axis.Values))
	}
	return count
}

// variants returns every combination. The last key changes fastest: sweep.Plan.Pairs relies on that.
func (axes SetAxes) variants() [][]sweep.Change {
	variants := [][]sweep.Change{nil}
	for _, axis := range axes {
		var longer [][]sweep.Change
		for _, before := range variants {
			for _, value := range axis.Values {
				longer = append(longer, append(slices.Clone(before), sweep.Change{Key: axis.Key, Value: value}))
			}
		}
		variants = longer
	}
	return variants
}

// changedSite is the site of some cells.
type changedSite struct {
	changes []sweep.Change
	site    *site.Site
	holds   []site.Hold
}

// changeSite makes the changes, and finds the holds that the changed site needs.
func changeSite(ctx context.Context, settled *sites.Settled, changes []sweep.Change) (changedSite, error) {
	c := changedSite{changes: changes}
	var toApply []sites.Change
	for _, change := range changes {
		toApply = append(toApply, sites.Change(change))
	}

	var err error
	c.site, err = sites.Apply(settled.Site, toApply...)
	if err != nil {
		return c, err
	}
	c.holds, err = settled.HoldsFor(ctx, c.site)
	return c, err
}

package fitting

import (
	"slices"

	"tracekit/fit"
)

// groupWarningKinds are the kinds of warning that are counted over groups.
var groupWarningKinds = []string{
	fit.WarnFewValues, fit.WarnFewBlocks, fit.WarnCoarse,
	fit.WarnManyZeros, fit.WarnExcessZeros, fit.WarnFailedReplicates,
}

// GroupWarning counts the groups whose fits have one kind of warning.
type GroupWarning struct {
	Kind          string // as in fit.Warning
	Groups, OutOf int
}

// GroupWarnings summarizes the warnings of groups, which may be thousands.
func GroupWarnings(groups []Group) []GroupWarning {
	var warnings []GroupWarning
	for _, kind := range groupWarningKinds {
		isOfKind := func(w fit.Warning) bool { return w.Kind == kind }
		count := 0
		for _, g := range groups {
			if g.Result != nil && slices.ContainsFunc(g.Warnings, isOfKind) {
				count++
			}
		}
		if count > 0 {
			warnings = append(warnings, GroupWarning{Kind: kind, Groups: count, OutOf: len(groups)})
		}
	}
	return warnings
}

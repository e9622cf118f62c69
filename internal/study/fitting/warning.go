package fitting

import (
	"slices"

	"tracekit/fit"
)

// WarningKind is the Kind of a fit.Warning.
type WarningKind string

// The kinds of warning that are counted over groups.
const (
	FewValues        WarningKind = "few-values"
	FewBlocks        WarningKind = "few-blocks"
	Coarse           WarningKind = "coarse"
	ManyZeros        WarningKind = "many-zeros"
	ExcessZeros      WarningKind = "excess-zeros"
	FailedReplicates WarningKind = "failed-replicates"
)

// GroupWarning counts the groups whose fits have one kind of warning.
type GroupWarning struct {
	Kind          WarningKind
	Groups, OutOf int
}

// GroupWarnings sums up the warnings of groups, which may be thousands.
func GroupWarnings(groups []Group) []GroupWarning {
	var warnings []GroupWarning
	for _, kind := range []WarningKind{FewValues, FewBlocks, Coarse, ManyZeros, ExcessZeros, FailedReplicates} {
		isOfKind := func(w fit.Warning) bool { return WarningKind(w.Kind) == kind }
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

//go:build ruleguard

// Package lint holds the project's own rules of style. golangci-lint runs them, through gocritic's
// ruleguard. Run "golangci-lint cache clean" after changing one.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// actInHead allows only a definition, with :=, before the condition of an if or a switch.
func actInHead(m dsl.Matcher) {
	m.Match(
		`if $act; $_ { $*_ }`,
		`if $act; $_ { $*_ } else { $*_ }`,
		`if $act; $_ { $*_ } else if $*_ { $*_ }`,
		`if $act; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $act; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`switch $act; { $*_ }`,
		`switch $act; $_ { $*_ }`,
		`switch $act; $_.(type) { $*_ }`,
		`switch $act; $_ := $_.(type) { $*_ }`,
	).
		Where(!m["act"].Text.Matches(`^[\w\s,]+:=`)).
		At(m["act"]).
		Report(`put this act on a line of its own, before the if or switch`)
}

// manyAssigned allows two values at once, as in a swap, and any number of results of one call.
func manyAssigned(m dsl.Matcher) {
	m.Match(
		`$*_ = $_, $_, $_, $*_`,
		`$*_ := $_, $_, $_, $*_`,
		`var $*_ = $_, $_, $_, $*_`,
	).
		Report(`assign three or more values on a line each`)
}

// unkeyedFields asks for keys wherever a literal names its struct type.
func unkeyedFields(m dsl.Matcher) {
	m.Match(`$_{$first, $*_}`).
		Where(m["$$"].Type.Underlying().Is(`struct{$*_}`) && !m["first"].Node.Is(`KeyValueExpr`)).
		Report(`name the fields of this struct`)
}

// unkeyedRow asks for keys in a row of more than three fields, unless it is in a test's table.
func unkeyedRow(m dsl.Matcher) {
	m.Match(`{$first, $_, $_, $_, $*_}`).
		Where(!m["first"].Node.Is(`KeyValueExpr`) && !m.File().Name.Matches(`_test\.go$`) &&
			!m["$$"].Type.Underlying().Is(`[]$_`) && !m["$$"].Type.Underlying().Is(`[$_]$_`)).
		Report(`name the fields of a row that has more than three`)
}

package discipline

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// This file turns the usual expressions into Go closures. An order with a clock is evaluated for
// each waiting job at each decision, and the interpreter of expr then takes most of a replay's time.
// Each function returns nil for what it does not know, which leaves the whole to the interpreter.

type (
	number    func(*variables) float64
	predicate func(*variables) bool
)

var numberFields = map[string]number{
	"wait":      func(v *variables) float64 { return v.Wait },
	"requested": func(v *variables) float64 { return v.Requested },
	"procs":     func(v *variables) float64 { return float64(v.Procs) },
	"submit":    func(v *variables) float64 { return v.Submit },
	"now":       func(v *variables) float64 { return v.Now },
	"random":    func(v *variables) float64 { return v.Random },
}

var nameFields = map[string]func(*variables) string{
	"user":      func(v *variables) string { return v.User },
	"group":     func(v *variables) string { return v.Group },
	"queue":     func(v *variables) string { return v.Queue },
	"partition": func(v *variables) string { return v.Partition },
}

var builtinsOfOne = map[string]func(float64) float64{
	"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round,
}

func numberOf(node ast.Node) number {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return func(*variables) float64 { return float64(n.Value) }
	case *ast.FloatNode:
		return func(*variables) float64 { return n.Value }
	case *ast.IdentifierNode:
		return numberFields[n.Value]
	case *ast.UnaryNode:
		if n.Operator == "-" {
			return applied(func(x float64) float64 { return -x }, n.Node)
		}
	case *ast.BinaryNode:
		return arithmetic(n.Operator, numberOf(n.Left), numberOf(n.Right))
	case *ast.CallNode:
		return applied(functions[n.Callee.String()], n.Arguments...)
	case *ast.BuiltinNode:
		if len(n.Arguments) == 2 {
			return arithmetic(n.Name, numberOf(n.Arguments[0]), numberOf(n.Arguments[1]))
		}
		return applied(builtinsOfOne[n.Name], n.Arguments...)
	case *ast.ConditionalNode:
		return choice(conditionOf(n.Cond), numberOf(n.Exp1), numberOf(n.Exp2))
	}
	return nil
}

func applied(f func(float64) float64, arguments ...ast.Node) number {
	if f == nil || len(arguments) != 1 {
		return nil
	}
	x := numberOf(arguments[0])
	if x == nil {
		return nil
	}
	return func(v *variables) float64 { return f(x(v)) }
}

func choice(holds predicate, a, b number) number {
	if holds == nil || a == nil || b == nil {
		return nil
	}
	return func(v *variables) float64 {
		if holds(v) {
			return a(v)
		}
		return b(v)
	}
}

func arithmetic(operator string, a, b number) number {
	if a == nil || b == nil {
		return nil
	}
	switch operator {
	case "+":
		return func(v *variables) float64 { return a(v) + b(v) }
	case "-":
		return func(v *variables) float64 { return a(v) - b(v) }
	case "*":
		return func(v *variables) float64 { return a(v) * b(v) }
	case "/":
		return func(v *variables) float64 { return a(v) / b(v) }
	case "^", "**":
		return func(v *variables) float64 { return math.Pow(a(v), b(v)) }
	case "min":
		return func(v *variables) float64 { return min(a(v), b(v)) }
	case "max":
		return func(v *variables) float64 { return max(a(v), b(v)) }
	}
	return nil
}

func conditionOf(node ast.Node) predicate {
	switch n := node.(type) {
	case *ast.UnaryNode: // the only one for a condition is "not"
		return negation(conditionOf(n.Node))
	case *ast.BinaryNode:
		if isNameVariable(n.Left) {
			return nameTest(n)
		}
		if a, b := conditionOf(n.Left), conditionOf(n.Right); a != nil && b != nil {
			return logic(n.Operator, a, b)
		}
		return comparison(n.Operator, numberOf(n.Left), numberOf(n.Right))
	}
	return nil
}

func negation(holds predicate) predicate {
	if holds == nil {
		return nil
	}
	return func(v *variables) bool { return !holds(v) }
}

func logic(operator string, a, b predicate) predicate {
	switch operator {
	case "and", "&&":
		return func(v *variables) bool { return a(v) && b(v) }
	case "or", "||":
		return func(v *variables) bool { return a(v) || b(v) }
	}
	return nil
}

func comparison(operator string, a, b number) predicate {
	if a == nil || b == nil {
		return nil
	}
	switch operator {
	case "<":
		return func(v *variables) bool { return a(v) < b(v) }
	case "<=":
		return func(v *variables) bool { return a(v) <= b(v) }
	case ">":
		return comparison("<", b, a)
	case ">=":
		return comparison("<=", b, a)
	case "==":
		return func(v *variables) bool { return a(v) == b(v) }
	case "!=":
		return negation(comparison("==", a, b))
	}
	return nil
}

// nameTest is for user == "ada", user != "ada" and user in ["ada", "bo"].
func nameTest(n *ast.BinaryNode) predicate {
	listed := []ast.Node{n.Right}
	array, isArray := n.Right.(*ast.ArrayNode)
	switch {
	case isArray && n.Operator == "in":
		listed = array.Nodes
	case n.Operator != "==" && n.Operator != "!=":
		return nil
	}

	var names []string
	for _, node := range listed {
		text, isText := node.(*ast.StringNode)
		if !isText {
			return nil
		}
		names = append(names, text.Value)
	}
	name := nameFields[n.Left.String()]
	wanted := n.Operator != "!="
	return func(v *variables) bool { return slices.Contains(names, name(v)) == wanted }
}

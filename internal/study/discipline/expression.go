package discipline

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"tracekit/internal/render/words"
	"tracekit/job"
	"tracekit/replay"
	"tracekit/replay/site"
)

// Expression is an order that a user has typed. It gives a job's key, and the smallest goes first.
type Expression struct {
	program *vm.Program
	closure number   // what the program computes, if that is usual enough; else nil
	used    []string // the identifiers in it
}

// variables are what an expression sees. Times are seconds, and instants count from the first submit.
type variables struct {
	Wait      float64 `expr:"wait"`
	Requested float64 `expr:"requested"`
	Procs     int     `expr:"procs"`
	Submit    float64 `expr:"submit"`
	Now       float64 `expr:"now"`
	Random    float64 `expr:"random"`
	User      string  `expr:"user"`
	Group     string  `expr:"group"`
	Queue     string  `expr:"queue"`
	Partition string  `expr:"partition"`
}

var (
	numberVariables = []string{"wait", "requested", "procs", "submit", "now", "random"}
	nameVariables   = []string{"user", "group", "queue", "partition"}

	constants = map[string]float64{"minute": 60, "hour": 3600, "day": 86400}
	builtins  = []string{"abs", "min", "max", "floor", "ceil", "round", "int", "float"}
	functions = map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
	}
)

// ParseExpression compiles an expression.
func ParseExpression(text string) (*Expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("write the key by which to sort jobs, such as 'requested * procs'")
	}
	x := new(Expression)
	options := []expr.Option{
		expr.Env(variables{}),
		expr.AsFloat64(),
		expr.Patch(x),
		expr.DisableAllBuiltins(),
		expr.Optimize(false), // which would make nodes that numberOf does not know
	}
	for _, name := range builtins {
		options = append(options, expr.EnableBuiltin(name))
	}
	for name, f := range functions {
		options = append(options, expr.Function(name, ofNumber(f), f, new(func(int) float64)))
	}

	var err error
	x.program, err = expr.Compile(text, options...)
	if err != nil {
		return nil, explained(err)
	}
	x.closure = numberOf(x.program.Node())
	return x, nil
}

// ofNumber gives f the signature that expr calls without reflection.
func ofNumber(f func(float64) float64) func(...any) (any, error) {
	return func(arguments ...any) (any, error) {
		switch v := arguments[0].(type) {
		case float64:
			return f(v), nil
		case int:
			return f(float64(v)), nil
		}
		return nil, fmt.Errorf("%v is not a number", arguments[0])
	}
}

// String returns the text of the expression, on one line.
func (x *Expression) String() string {
	return strings.Join(strings.Fields(x.program.Source().String()), " ")
}

// placedError is a fault at some place of an expression.
type placedError struct{ cause *file.Error }

func (e placedError) Error() string { return strings.TrimPrefix(e.cause.Message, "runtime error: ") }

// Excerpt returns the line of the expression, and a mark below the place.
func (e placedError) Excerpt() []string {
	return strings.Split(e.cause.Snippet, "\n | ")[1:]
}

// explained adds the place and advice to an error of expr.
func explained(err error) error {
	placed, isPlaced := errors.AsType[*file.Error](err)
	switch {
	case !isPlaced && strings.HasPrefix(err.Error(), "expected float64"):
		return errors.New("the key must be a number; for a condition, write CONDITION ? 0 : 1")
	case !isPlaced:
		return err
	case strings.HasPrefix(placed.Message, "unknown name "):
		placed.Message += "; the variables are " + words.Enumerate(slices.Concat(numberVariables, nameVariables)) +
			", and the functions " + words.Enumerate(slices.Concat(slices.Sorted(maps.Keys(functions)), builtins))
	case strings.Contains(placed.Message, "% (mismatched types"):
		placed.Message += "; % takes whole numbers, as in int(now) % int(day)"
	}
	return placedError{cause: placed}
}

// Visit implements [ast.Visitor]. It notes the variables, puts in the constants, and lets a name
// be compared with a whole number, as in queue == 1: in most logs, names are numbers.
func (x *Expression) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		x.used = append(x.used, n.Value)
		if value, isConstant := constants[n.Value]; isConstant {
			ast.Patch(node, &ast.FloatNode{Value: value})
		}
	case *ast.BinaryNode:
		if !slices.Contains([]string{"==", "!=", "in"}, n.Operator) {
			return
		}
		if isNameVariable(n.Left) {
			quoteNumbers(&n.Right)
		}
		if isNameVariable(n.Right) {
			quoteNumbers(&n.Left)
		}
	}
}

func isNameVariable(node ast.Node) bool {
	identifier, ok := node.(*ast.IdentifierNode)
	return ok && slices.Contains(nameVariables, identifier.Value)
}

func quoteNumbers(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IntegerNode:
		ast.Patch(node, &ast.StringNode{Value: strconv.Itoa(n.Value)})
	case *ast.ArrayNode:
		for i := range n.Nodes {
			quoteNumbers(&n.Nodes[i])
		}
	}
}

func (x *Expression) usesAny(names ...string) bool {
	return slices.ContainsFunc(x.used, func(name string) bool { return slices.Contains(names, name) })
}

// ages reports whether a job's key changes while it waits.
func (x *Expression) ages() bool { return x.usesAny("wait", "now") }

// order returns the expression as an order for one run.
func (x *Expression) order(names *job.Names) site.AgingOrder {
	var machine vm.VM
	v := new(variables)
	usedNames := slices.DeleteFunc(slices.Clone(nameVariables), func(name string) bool { return !x.usesAny(name) })

	return func(r replay.Request, wait job.Time) (float64, error) {
		v.Wait = wait.Seconds()
		v.Requested = r.Requested.Seconds()
		v.Procs = r.Procs
		v.Submit = (r.Submit - r.First).Seconds()
		v.Now = v.Submit + v.Wait
		v.Random = r.Random
		for _, name := range usedNames {
			switch name {
			case "user":
				v.User = names.Text(r.User)
			case "group":
				v.Group = names.Text(r.Group)
			case "queue":
				v.Queue = names.Text(r.Queue)
			case "partition":
				v.Partition = names.Text(r.Partition)
			}
		}
		if x.closure != nil {
			return x.closure(v), nil
		}

		result, err := machine.Run(x.program, v)
		if err != nil {
			return 0, explained(err)
		}
		key, _ := result.(float64) // the program ends with a conversion to that
		return key, nil
	}
}

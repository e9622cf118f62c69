package released

import (
	"context"
	"fmt"
	"go/constant"
	"go/format"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// recordAPI writes the public packages of a checkout as Go source, which unlike the compiler's export
// data can be reviewed, and read by any later Go. It fails unless apidiff finds the two the same.
func recordAPI(ctx context.Context, checkout string) ([]byte, error) {
	module, err := compile(ctx, checkout)
	if err != nil {
		return nil, err
	}
	archive := new(txtar.Archive)
	for _, p := range module.public {
		source, err := declarations(p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path(), err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: p.Path(), Data: source})
	}

	changes, err := module.changesSince(archive)
	if err != nil {
		return nil, err
	}
	if len(changes) > 0 {
		return nil, fmt.Errorf("the declarations differ from the packages: %v", changes)
	}
	return txtar.Format(archive), nil
}

// declarations returns a source file with the exported names of a package.
func declarations(p *types.Package) ([]byte, error) {
	d := &declarer{pkg: p, imports: map[string]bool{}}
	for _, name := range p.Scope().Names() {
		if object := p.Scope().Lookup(name); object.Exported() {
			d.declare(object)
		}
	}

	head := []string{"package " + p.Name()}
	for _, path := range slices.Sorted(maps.Keys(d.imports)) {
		if strings.Contains(path, "/internal/") {
			return nil, fmt.Errorf("an exported name shows a type of %s, which could then never change", path)
		}
		head = append(head, fmt.Sprintf("import %q", path))
	}
	source := strings.Join(append(head, d.lines...), "\n")
	return format.Source([]byte(compilerName.ReplaceAllString(source, "")))
}

// compilerName matches the name that the compiler gives to some unnamed results.
var compilerName = regexp.MustCompile(`#rv\d+ `)

// declarer collects the lines of declarations, and the imports that they need.
type declarer struct {
	pkg     *types.Package
	lines   []string
	imports map[string]bool
}

func (d *declarer) add(layout string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(layout, args...))
}

func (d *declarer) qualify(p *types.Package) string {
	if p == d.pkg {
		return ""
	}
	d.imports[p.Path()] = true
	return p.Name()
}

func (d *declarer) text(t types.Type) string { return types.TypeString(t, d.qualify) }

func (d *declarer) declare(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		d.declareConstant(object)
	case *types.TypeName:
		if !object.IsAlias() {
			d.declareType(object.Type().(*types.Named))
			return
		}
		d.add("type %s = %s", object.Name(), d.text(types.Unalias(object.Type())))
	default:
		d.add("%s", types.ObjectString(object, d.qualify))
	}
}

func (d *declarer) declareConstant(c *types.Const) {
	value := c.Val().ExactString()
	if c.Val().Kind() == constant.Float {
		value = fmt.Sprintf("%s.0 / %s", constant.Num(c.Val()), constant.Denom(c.Val()))
	}
	typeName := d.text(c.Type())
	if strings.HasPrefix(typeName, "untyped ") {
		typeName = ""
	}
	d.add("const %s %s = %s", c.Name(), typeName, value)
}

func (d *declarer) declareType(t *types.Named) {
	if s, ok := t.Underlying().(*types.Struct); ok {
		d.add("type %s struct {", d.text(t))
		d.declareFields(s)
		d.add("}")
	} else {
		d.add("type %s %s", d.text(t), d.text(t.Underlying()))
	}

	for method := range t.Methods() {
		if method.Exported() {
			signature := strings.TrimPrefix(d.text(method.Type()), "func")
			d.add("func (%s) %s%s", d.text(method.Signature().Recv().Type()), method.Name(), signature)
		}
	}
}

// declareFields leaves out unexported fields. All that a user can tell of them is whether they
// allow ==, so a blank field of a slice type stands for those that do not.
func (d *declarer) declareFields(s *types.Struct) {
	allowEqual := true
	for field := range s.Fields() {
		switch {
		case !field.Exported():
			allowEqual = allowEqual && types.Comparable(field.Type())
		case field.Embedded():
			d.add("%s", d.text(field.Type()))
		default:
			d.add("%s %s", field.Name(), d.text(field.Type()))
		}
	}
	if !allowEqual {
		d.add("_ []struct{}")
	}
}

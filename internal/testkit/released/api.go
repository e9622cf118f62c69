package released

import (
	"context"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/exp/apidiff"
)

// LostAPI lists the changes in the module at root that would break a Go program written for the release.
func LostAPI(ctx context.Context, record, root string) ([]string, error) {
	archive, err := txtar.ParseFile(filepath.Join(record, apiFile))
	if err != nil {
		return nil, err
	}
	module, err := compile(ctx, root)
	if err != nil {
		return nil, err
	}
	changes, err := module.changesSince(archive)

	var lost []string
	for _, change := range changes {
		if !change.Compatible {
			lost = append(lost, change.Message)
		}
	}
	return lost, err
}

// module is a compiled checkout.
type module struct {
	public   []*types.Package
	importer types.Importer // of its packages, and of all that they import
}

func compile(ctx context.Context, root string) (*module, error) {
	paths, err := publicPaths(ctx, root)
	if err != nil {
		return nil, err
	}
	exports, err := goList(ctx, root, "{{.Export}}", append([]string{"-export", "-deps"}, paths...)...)
	if err != nil {
		return nil, err
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }

	m := &module{importer: importer.ForCompiler(token.NewFileSet(), "gc", open)}
	for _, path := range paths {
		p, err := m.importer.Import(path)
		if err != nil {
			return nil, err
		}
		m.public = append(m.public, p)
	}
	return m, nil
}

// publicPaths lists the packages that another module can import.
func publicPaths(ctx context.Context, root string) ([]string, error) {
	folders, err := goList(ctx, root, `{{if ne .Name "main"}}{{.Dir}}{{end}}`, "./...")
	if err != nil {
		return nil, err
	}
	var paths []string
	for path, folder := range folders {
		if folder == "" || strings.Contains(path+"/", "/internal/") {
			continue
		}
		// "go test" keeps a result until something changes that the test itself has opened.
		if _, err := os.ReadDir(folder); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths, nil
}

// goList returns the value of a template of "go list" for each import path.
func goList(ctx context.Context, root, template string, args ...string) (map[string]string, error) {
	args = append([]string{"list", "-f", "{{.ImportPath}} " + template}, args...)
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = root
	text, err := output(command)

	values := map[string]string{}
	for line := range strings.Lines(text) {
		path, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[path] = value
	}
	return values, err
}

// changesSince compares the module with the declarations of a record.
func (m *module) changesSince(archive *txtar.Archive) ([]apidiff.Change, error) {
	recorded := &recordedAPI{archive: archive, others: m.importer, checked: map[string]*types.Package{}}
	var changes []apidiff.Change
	for _, file := range archive.Files {
		old, err := recorded.Import(file.Name)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(m.public, func(p *types.Package) bool { return p.Path() == file.Name })
		if i < 0 {
			changes = append(changes, apidiff.Change{Message: file.Name + ": removed"})
			continue
		}
		for _, change := range apidiff.Changes(old, m.public[i]).Changes {
			change.Message = file.Name + ": " + change.Message
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// recordedAPI imports the packages of a record by type-checking their declarations.
type recordedAPI struct {
	archive *txtar.Archive
	others  types.Importer
	checked map[string]*types.Package
}

func (r *recordedAPI) Import(path string) (*types.Package, error) {
	if p, ok := r.checked[path]; ok {
		return p, nil
	}
	i := slices.IndexFunc(r.archive.Files, func(f txtar.File) bool { return f.Name == path })
	if i < 0 {
		return r.others.Import(path)
	}

	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, r.archive.Files[i].Data, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: r, IgnoreFuncBodies: true}
	p, err := config.Check(path, positions, []*ast.File{file}, nil)
	if err != nil {
		return nil, fmt.Errorf("the recorded declarations do not compile: %w", err)
	}
	r.checked[path] = p
	return p, nil
}

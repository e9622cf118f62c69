package evaluator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"tracekit/internal/files/outfile"
	"tracekit/internal/render/units"
	"tracekit/netcap/internal/versioned"
)

const maxRegistered = maxNodes / 2

var (
	registryFormat = versioned.Format{Name: "tracekit-registry", Noun: "registry", Version: 1}

	errRegistryFull  = errors.New("at most " + units.Count(maxRegistered) + " nodes can be registered")
	errNotRegistered = errors.New("no such node is registered")
)

// registryFile is version 1 of the stored form.
type registryFile struct {
	versioned.Header
	Nodes []strictFacts `json:"nodes"`
}

// refusal is an error in what was to be registered, rather than in storing it.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// roll is the registered nodes at one moment. It is never changed.
type roll map[netip.Addr]*Facts

// Registry holds the static facts of nodes. It is safe for concurrent use. The zero value is
// empty, and is kept only in memory.
type Registry struct {
	current atomic.Pointer[roll]

	writing sync.Mutex
	path    string
	stored  fs.FileInfo // of the file as it was last read or written
}

// OpenRegistry reads the registry in a file, or starts one there. Each change replaces the file
// in one step before it takes effect, so a kill at any moment loses nothing that was confirmed.
func OpenRegistry(ctx context.Context, path string) (*Registry, error) {
	r := &Registry{path: path}
	if err := r.refresh(); err != nil {
		return nil, err
	}
	if r.stored == nil {
		if err := r.store(ctx, nil); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Registry) roll() roll {
	if current := r.current.Load(); current != nil {
		return *current
	}
	return nil
}

func (r roll) list() []Facts {
	list := make([]Facts, 0, len(r))
	for _, address := range slices.SortedFunc(maps.Keys(r), netip.Addr.Compare) {
		list = append(list, *r[address])
	}
	return list
}

func (r roll) add(nodes []Facts) error {
	seen := map[netip.Addr]bool{}
	for _, f := range nodes {
		f.Address = plain(f.Address)
		if err := f.check(); err != nil {
			return err
		}
		if seen[f.Address] {
			return fmt.Errorf("%s is listed twice", f.Address)
		}
		r[f.Address], seen[f.Address] = &f, true
		if len(r) > maxRegistered {
			return errRegistryFull
		}
	}
	return nil
}

// Register adds nodes, or replaces their facts. It does so for all or for none.
func (r *Registry) Register(ctx context.Context, nodes ...Facts) error {
	return r.change(ctx, func(next roll) error { return next.add(nodes) })
}

// Remove takes a node out. It is an error if that is not registered.
func (r *Registry) Remove(ctx context.Context, address netip.Addr) error {
	return r.change(ctx, func(next roll) error {
		if next[plain(address)] == nil {
			return errNotRegistered
		}
		delete(next, plain(address))
		return nil
	})
}

func (r *Registry) change(ctx context.Context, edit func(roll) error) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	if err := r.refresh(); err != nil {
		return err
	}
	next := roll{}
	maps.Copy(next, r.roll())
	if err := edit(next); err != nil {
		return refusal{err}
	}
	if err := r.store(ctx, next); err != nil {
		return err
	}
	r.current.Store(&next)
	return nil
}

// refresh reads the file if somebody else has changed it, so that their edit is not overwritten.
func (r *Registry) refresh() error {
	if r.path == "" {
		return nil
	}
	file, err := os.Open(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if old := r.stored; info.Size() == 0 ||
		old != nil && os.SameFile(old, info) && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return nil
	}
	content, err := versioned.Read[registryFile](file, registryFormat)
	read := roll{}
	if err == nil {
		err = read.add(fromStrict(content.Nodes))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	r.stored = info
	r.current.Store(&read)
	return nil
}

func fromStrict(nodes []strictFacts) []Facts {
	facts := make([]Facts, len(nodes))
	for i, f := range nodes {
		facts[i] = Facts(f)
	}
	return facts
}

func (r *Registry) store(ctx context.Context, nodes roll) error {
	if r.path == "" {
		return nil
	}
	content := registryFile{Header: registryFormat.Header(), Nodes: []strictFacts{}}
	for _, f := range nodes.list() {
		content.Nodes = append(content.Nodes, strictFacts(f))
	}
	err := outfile.Write(ctx, r.path, func(w io.Writer) error { return versioned.Write(w, registryFormat, content) })
	if err == nil {
		r.stored, _ = os.Stat(r.path) // without it, the file is merely read again
	}
	return err
}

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

// invalidChange is an error in what was to be registered, rather than in storing it.
type invalidChange struct{ error }

func (e invalidChange) Unwrap() error { return e.error }

// entries is the registered nodes at one moment. Once it is in Registry.current, it never changes,
// so readers need no lock.
type entries map[netip.Addr]*Facts

// Registry holds the static facts of nodes. It is safe for concurrent use. The zero value is
// empty, and is kept only in memory.
type Registry struct {
	current atomic.Pointer[entries]

	writing sync.Mutex
	path    string
	stored  fs.FileInfo // of the file as it was last read or written
}

// OpenRegistry reads the registry in a file, or starts one there. Each change replaces the file
// in one step before it takes effect, so a kill at any moment loses nothing that was confirmed.
// It takes no lock: the caller must see to it that no two registries change one file at once.
func OpenRegistry(ctx context.Context, path string) (*Registry, error) {
	r := &Registry{path: path}
	if err := r.reload(); err != nil {
		return nil, err
	}
	if r.stored == nil {
		if err := r.store(ctx, nil); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Registry) entries() entries {
	if current := r.current.Load(); current != nil {
		return *current
	}
	return nil
}

func (e entries) list() []Facts {
	list := make([]Facts, 0, len(e))
	for _, address := range slices.SortedFunc(maps.Keys(e), netip.Addr.Compare) {
		list = append(list, *e[address])
	}
	return list
}

func (e entries) add(nodes []Facts) error {
	seen := map[netip.Addr]bool{}
	for _, f := range nodes {
		f.Address = canonical(f.Address)
		if err := f.check(); err != nil {
			return err
		}
		if seen[f.Address] {
			return fmt.Errorf("%s is listed twice", f.Address)
		}
		seen[f.Address] = true
		e[f.Address] = &f
		if len(e) > maxRegistered {
			return errRegistryFull
		}
	}
	return nil
}

// Register adds nodes, or replaces their facts. It does so for all or for none.
func (r *Registry) Register(ctx context.Context, nodes ...Facts) error {
	return r.change(ctx, func(next entries) error { return next.add(nodes) })
}

// Remove takes a node out. It is an error if that is not registered.
func (r *Registry) Remove(ctx context.Context, address netip.Addr) error {
	return r.change(ctx, func(next entries) error {
		if next[canonical(address)] == nil {
			return errNotRegistered
		}
		delete(next, canonical(address))
		return nil
	})
}

// change edits a copy of the entries, stores it, and only then makes it current. So a failure
// changes nothing. The cost is that of writing the whole registry.
func (r *Registry) change(ctx context.Context, edit func(entries) error) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	if err := r.reload(); err != nil {
		return err
	}

	next := entries{}
	maps.Copy(next, r.entries())
	if err := edit(next); err != nil {
		return invalidChange{error: err}
	}
	if err := r.store(ctx, next); err != nil {
		return err
	}
	r.current.Store(&next)
	return nil
}

// reload reads the file if somebody else has changed it, so that their edit is not overwritten.
func (r *Registry) reload() error {
	if r.path == "" {
		return nil
	}
	file, err := os.Open(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 || isUnchanged(r.stored, info) {
		return nil
	}

	content, err := versioned.Read[registryFile](file, registryFormat)
	if err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	read := entries{}
	if err := read.add(fromStrict(content.Nodes)); err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	r.stored = info
	r.current.Store(&read)
	return nil
}

func isUnchanged(before, now fs.FileInfo) bool {
	return before != nil &&
		os.SameFile(before, now) &&
		before.Size() == now.Size() &&
		before.ModTime().Equal(now.ModTime())
}

func fromStrict(nodes []strictFacts) []Facts {
	facts := make([]Facts, len(nodes))
	for i, f := range nodes {
		facts[i] = Facts(f)
	}
	return facts
}

func (r *Registry) store(ctx context.Context, nodes entries) error {
	if r.path == "" {
		return nil
	}
	content := registryFile{Header: registryFormat.Header(), Nodes: []strictFacts{}}
	for _, f := range nodes.list() {
		content.Nodes = append(content.Nodes, strictFacts(f))
	}
	err := outfile.Write(ctx, r.path, func(w io.Writer) error { return versioned.Write(w, registryFormat, content) })
	if err == nil {
		r.stored, _ = os.Stat(r.path) // without it, the file is only read again
	}
	return err
}

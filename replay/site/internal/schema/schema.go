// Package schema ties the keys of a TOML file to the fields of structs. One list of keys then
// serves to read a file, to write it, to change one value and to copy the whole.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/tomlfile"
)

// Keys are those of one table, in the order in which they are read and written.
type Keys []Key

// Key is a name, and the field that holds its value.
type Key struct {
	name, alias string
	required    bool

	// A plain value has these.
	read  func(*tomlfile.Node) error
	write func() (string, error)

	isList   bool
	setEntry func(name, value string) error // of a map

	tables  *tables // for anything else
	unshare func()  // gives the field memory of its own, if it is a slice, a map or a pointer
}

// tables is a field that holds one table, at most one, or any number.
type tables struct {
	many, optional, inline bool

	all    func() []Keys
	blank  func() Keys // of a table with its defaults, which belongs to nothing
	open   func() Keys // adds a row, or returns the one table, which it makes if need be
	remove func(from, to int)
}

// Type reads a value from text, and writes it as TOML. An error says what to write.
type Type[T any] struct {
	Parse  func(string) (T, error)
	Format func(T) (string, error)
}

// Value is a key with one value.
func Value[T any](name string, field *T, t Type[T]) Key {
	read := func(n *tomlfile.Node) (err error) {
		*field, err = t.read(n)
		return err
	}
	return Key{name: name, read: read, write: func() (string, error) { return t.Format(*field) }}
}

func (t Type[T]) read(n *tomlfile.Node) (T, error) {
	if n.Kind != tomlfile.Scalar {
		return *new(T), errors.New("write one value, not a list or a table")
	}
	return t.Parse(n.Text)
}

// List is a key with a list of values. A single value is a list of one.
func List[T any](name string, field *[]T, t Type[T]) Key {
	read := func(n *tomlfile.Node) error {
		*field = nil
		for _, item := range itemsOf(n) {
			if item.Kind != tomlfile.Scalar {
				return errors.New(`write a list such as ["a", "b"]`)
			}
			v, err := t.Parse(item.Text)
			if err != nil {
				return err
			}
			*field = append(*field, v)
		}
		return nil
	}
	write := func() (string, error) {
		items := make([]string, len(*field))
		for i, v := range *field {
			var err error
			items[i], err = t.Format(v)
			if err != nil {
				return "", err
			}
		}
		return formatList(items), nil
	}
	return Key{name: name, read: read, write: write, isList: true, unshare: func() { *field = slices.Clone(*field) }}
}

// Map is a key with values by name, which is written on one line.
func Map[T any](name string, field *map[string]T, t Type[T]) Key {
	k := Key{name: name, unshare: func() { *field = maps.Clone(*field) }}
	put := func(n *tomlfile.Node) (err error) {
		if *field == nil {
			*field = map[string]T{}
		}
		(*field)[n.Key], err = t.read(n)
		return err
	}
	k.setEntry = func(name, value string) error { return put(&tomlfile.Node{Key: name, Text: value}) }

	k.read = func(n *tomlfile.Node) error {
		if n.Kind != tomlfile.Table && n.Text != None {
			return errors.New("write a table such as { short = 2, long = 1 }")
		}
		*field = nil
		for _, item := range n.Items {
			if err := put(item); err != nil {
				return fmt.Errorf("for %s, %w", lines.Quote(item.Key), err)
			}
		}
		return nil
	}
	k.write = func() (string, error) {
		var entries []string
		for _, name := range slices.Sorted(maps.Keys(*field)) {
			quoted, nameErr := formatText(name)
			value, err := t.Format((*field)[name])
			if err := cmp.Or(nameErr, err); err != nil {
				return "", err
			}
			entries = append(entries, quoted+" = "+value)
		}
		return formatTable(entries), nil
	}
	return k
}

func itemsOf(n *tomlfile.Node) []*tomlfile.Node {
	if n.Kind == tomlfile.List {
		return n.Items
	}
	return []*tomlfile.Node{n}
}

// Section is a table that is always there. Its defaults are the zero value.
func Section[T any](name string, field *T, keys func(*T) Keys) Key {
	return Key{name: name, tables: &tables{
		all:    func() []Keys { return []Keys{keys(field)} },
		blank:  func() Keys { return keys(new(T)) },
		open:   func() Keys { return keys(field) },
		remove: func(int, int) { *field = *new(T) },
	}}
}

// Optional is a table whose field is nil if it is left out.
func Optional[T any](name string, field **T, defaults T, keys func(*T) Keys) Key {
	t := &tables{optional: true}
	t.all = func() []Keys {
		if *field == nil {
			return nil
		}
		return []Keys{keys(*field)}
	}
	t.blank = func() Keys { return keys(new(defaults)) }
	t.open = func() Keys {
		if *field == nil {
			*field = new(defaults)
		}
		return keys(*field)
	}
	t.remove = func(int, int) { *field = nil }

	unshare := func() {
		if *field != nil {
			*field = new(**field)
		}
	}
	return Key{name: name, tables: t, unshare: unshare}
}

// Rows is a list of tables.
func Rows[T any](name string, field *[]T, defaults T, keys func(*T) Keys) Key {
	t := &tables{many: true}
	t.all = func() []Keys {
		rows := make([]Keys, len(*field))
		for i := range rows {
			rows[i] = keys(&(*field)[i])
		}
		return rows
	}
	t.blank = func() Keys { return keys(new(defaults)) }
	t.open = func() Keys {
		*field = append(*field, defaults)
		return keys(&(*field)[len(*field)-1])
	}
	t.remove = func(from, to int) { *field = slices.Delete(*field, from, to) }
	return Key{name: name, tables: t, unshare: func() { *field = slices.Clone(*field) }}
}

// Required makes a key one that its table must have.
func (k Key) Required() Key {
	k.required = true
	return k
}

// Or gives a key a second name, which is read but never written.
func (k Key) Or(alias string) Key {
	k.alias = alias
	return k
}

// Inline has each table of a key written on one line. In a file, a single value may then stand
// for a row, and sets its first key.
func (k Key) Inline() Key {
	k.tables.inline = true
	return k
}

// Then calls after whenever the value has been read, to check it or to act on it. The keys
// before it in its table have been read by then.
func (k Key) Then(after func() error) Key {
	read := k.read
	k.read = func(n *tomlfile.Node) error {
		if err := read(n); err != nil {
			return err
		}
		return after()
	}
	return k
}

func (keys Keys) find(name string) (Key, bool) {
	i := slices.IndexFunc(keys, func(k Key) bool { return k.name == name || k.alias == name && name != "" })
	if i < 0 {
		return Key{}, false
	}
	return keys[i], true
}

func (keys Keys) names() []string {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	return names
}

// Paths returns every key with a plain value, with dots. NAME stands for the name of a row.
func (keys Keys) Paths() []string {
	var paths []string
	for _, k := range keys {
		if k.tables == nil {
			paths = append(paths, k.name)
			continue
		}
		prefix := k.name
		if k.tables.many {
			prefix += ".NAME"
		}
		for _, path := range k.tables.blank().Paths() {
			paths = append(paths, join(prefix, path))
		}
	}
	return paths
}

// Unshare replaces every slice, map and pointer under the keys by a copy.
func (keys Keys) Unshare() {
	for _, k := range keys {
		if k.unshare != nil {
			k.unshare()
		}
		if k.tables != nil {
			for _, table := range k.tables.all() {
				table.Unshare()
			}
		}
	}
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

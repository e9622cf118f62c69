package schema

import (
	"cmp"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/tomlfile"
	"tracekit/internal/render/words"
)

// Read fills the fields from the table at the top of a file.
func (keys Keys) Read(top *tomlfile.Node) error {
	return reader{top: keys}.table(keys, top, "")
}

type reader struct{ top Keys }

func (r reader) table(keys Keys, n *tomlfile.Node, path string) error {
	for _, item := range n.Items {
		k, known := keys.find(item.Key)
		if !known {
			return item.Errorf("unknown key %s; %s", lines.Quote(join(path, item.Key)), r.advice(keys, item.Key))
		}
		if item.Key != k.name && n.Get(k.name) != nil {
			return item.Errorf("%s and %s mean the same; keep one", k.name, k.alias)
		}
	}

	for _, k := range keys {
		value := n.Get(k.name)
		if k.alias != "" {
			value = cmp.Or(value, n.Get(k.alias))
		}
		var err error
		switch {
		case value == nil && k.required:
			err = n.Errorf("this entry of %s needs the key %s", path, k.name)
		case value == nil:
		case k.tables == nil:
			err = k.readValue(value, join(path, value.Key))
		default:
			err = r.nested(k.tables, value, join(path, k.name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advice says what to do about a name that is not among keys. In TOML, a key that is written
// below a table belongs to that table, which is an easy mistake.
func (r reader) advice(keys Keys, name string) string {
	if k, atTop := r.top.find(name); atTop && k.tables == nil {
		return "move it to the top of the file, above the first table"
	}
	return words.Suggest(name, keys.names())
}

func (k Key) readValue(n *tomlfile.Node, path string) error {
	err := k.read(n)
	switch {
	case err == nil:
		return nil
	case n.Kind == tomlfile.Scalar:
		return n.Errorf("%s cannot be %s: %w", path, lines.Quote(n.Text), err)
	}
	return n.Errorf("%s: %w", path, err)
}

func (r reader) nested(t *tables, n *tomlfile.Node, path string) error {
	if !t.many && n.Kind == tomlfile.List {
		return n.Errorf("there is only one table %s; write [%s]", path, path)
	}
	for _, item := range itemsOf(n) {
		var err error
		switch {
		case item.Kind == tomlfile.Table:
			err = r.table(t.open(), item, path)
		case t.many && t.inline:
			err = t.open()[0].readValue(item, path)
		default:
			names := strings.Join(t.blank().names(), ", ")
			err = item.Errorf("%s must be a table, written %s; its keys are %s", path, t.header(path), names)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Package tomlfile reads TOML files, into a struct or into a tree that knows the line of each value.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"tracekit/internal/files/lines"
)

const (
	maxBytes   = 16 << 20
	syntaxHelp = `TOML has one key = value on a line, and quotes around all but numbers and dates, as in "7d"`
)

// Kind is the shape of a value.
type Kind int

// The kinds.
const (
	Scalar Kind = iota
	List
	Table
)

// Node is a value of a TOML file.
type Node struct {
	Kind  Kind
	Line  int     // 0 for a value that comes from no file
	Key   string  // its name in the table above it
	Text  string  // of a scalar: a string without its quotes, a number in decimal, a date as written
	Items []*Node // of a list or a table, in the order of the file

	byKey map[string]*Node
}

// Get returns the value of a key in a table, or nil.
func (n *Node) Get(key string) *Node { return n.byKey[key] }

// Errorf returns an error that starts with the line of n, if it has one.
func (n *Node) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if n.Line == 0 {
		return err
	}
	return fmt.Errorf("line %d: %w", n.Line, err)
}

// Read returns the table at the top of a TOML file.
func Read(r io.Reader) (*Node, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	// The parser knows positions, but only the decoder checks numbers and finds a key that is set twice.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, fmt.Errorf("%w; %s", withLine(err), syntaxHelp)
	}
	b := builder{text: text, line: 1}
	return b.document()
}

// Decode reads a TOML file into a struct, and refuses keys that it has no place for.
func Decode[T any](r io.Reader) (T, error) {
	var file T
	text, err := readText(r)
	if err != nil {
		return file, err
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return file, fmt.Errorf("line %d: unknown key %s", line, lines.Quote(strings.Join(first.Key(), ".")))
	}
	return file, withLine(err)
}

func readText(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(lines.Decode(r), maxBytes+1))
	if err == nil && len(text) > maxBytes {
		err = fmt.Errorf("the file is larger than the limit of %d MiB", maxBytes>>20)
	}
	return text, err
}

func withLine(err error) error {
	wrong, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := wrong.Position()
	return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
}

// builder makes the tree of a valid document.
type builder struct {
	text         []byte
	offset, line int // of the last key or value
}

func (b *builder) document() (*Node, error) {
	var parser unstable.Parser
	parser.Reset(b.text)
	top := &Node{Kind: Table}
	current := top
	for parser.NextExpression() {
		switch e := parser.Expression(); e.Kind {
		case unstable.KeyValue:
			b.fill(b.descend(current, e), e.Value())
		case unstable.Table:
			current = b.descend(top, e)
		case unstable.ArrayTable:
			list := b.descend(top, e)
			current = &Node{Kind: Table, Line: b.line}
			list.Kind = List
			list.Items = append(list.Items, current)
		}
	}
	return top, parser.Error()
}

// advance moves on to the line of e.
func (b *builder) advance(e *unstable.Node) {
	if offset := int(e.Raw.Offset); offset > b.offset {
		b.line += bytes.Count(b.text[b.offset:offset], []byte("\n"))
		b.offset = offset
	}
}

// descend follows the dotted key of e from a table, and adds what is not there yet.
func (b *builder) descend(n *Node, e *unstable.Node) *Node {
	for keys := e.Key(); keys.Next(); {
		if n.Kind == List {
			n = n.Items[len(n.Items)-1]
		}
		b.advance(keys.Node())
		key := string(keys.Node().Data)
		if n.byKey == nil {
			n.byKey = map[string]*Node{}
		}
		if n.byKey[key] == nil {
			n.byKey[key] = &Node{Kind: Table, Line: b.line, Key: key}
			n.Items = append(n.Items, n.byKey[key])
		}
		n = n.byKey[key]
	}
	return n
}

func (b *builder) fill(n *Node, value *unstable.Node) {
	switch value.Kind {
	case unstable.InlineTable:
		n.Kind = Table
		for entries := value.Children(); entries.Next(); {
			b.fill(b.descend(n, entries.Node()), entries.Node().Value())
		}
	case unstable.Array:
		n.Kind = List
		for entries := value.Children(); entries.Next(); {
			b.advance(entries.Node())
			item := &Node{Line: b.line}
			b.fill(item, entries.Node())
			n.Items = append(n.Items, item)
		}
	default:
		n.Kind = Scalar
		n.Text = scalarText(value)
	}
}

func scalarText(value *unstable.Node) string {
	text := string(value.Data)
	switch value.Kind {
	case unstable.Integer:
		number, _ := strconv.ParseInt(text, 0, 64) // the decoder has accepted it
		return strconv.FormatInt(number, 10)
	case unstable.Float:
		return strings.ReplaceAll(text, "_", "")
	case unstable.DateTime, unstable.LocalDateTime:
		return strings.ToUpper(text)
	}
	return text
}

// Quote writes text as a TOML string.
func Quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\U%08X`, r)
		}
	}
	return `"` + b.String() + `"`
}

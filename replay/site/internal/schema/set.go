package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tracekit/internal/files/lines"
	"tracekit/internal/files/tomlfile"
	"tracekit/internal/render/words"
)

// None is the value that removes a table, empties a list or lifts a bound.
const None = "none"

// UnknownError reports a path that leads to no key.
type UnknownError struct{ Nearest string }

func (e *UnknownError) Error() string { return "unknown key" }

// Set changes the value at a path with dots. A row goes by its name, or by its number from 1.
// Commas separate the items of a list. After an error, the fields may be partly changed.
func (keys Keys) Set(path, value string) error { return keys.set("", path, value) }

// set follows rest from the table at path.
func (keys Keys) set(path, rest, value string) error {
	name, below, hasMore := strings.Cut(rest, ".")
	k, known := keys.find(name)
	if !known || hasMore && k.tables == nil && k.setEntry == nil {
		return &UnknownError{Nearest: join(path, keys.nearest(rest))}
	}
	path = join(path, name)

	t := k.tables
	switch {
	case t == nil && hasMore:
		return k.setEntry(below, value)
	case t == nil:
		return k.readValue(k.node(value), path)
	case !hasMore:
		return t.removeIf(value, path, 0, len(t.all()))
	case !t.many:
		return t.open().set(path, below, value)
	}

	i, row, err := t.findRow(path, below)
	if err != nil {
		return err
	}
	if row == below {
		return t.removeIf(value, join(path, row), i, i+1)
	}
	return t.all()[i].set(join(path, row), below[len(row)+1:], value)
}

// nearest returns the path that is most like a wrong one.
func (keys Keys) nearest(wrong string) string {
	name, below, hasMore := strings.Cut(wrong, ".")
	guess, _ := keys.find(words.Nearest(name, keys.names()))
	switch {
	case !words.Resembles(name, guess.name):
		return words.Nearest(wrong, keys.Paths())
	case hasMore && guess.tables != nil:
		return join(guess.name, below)
	}
	return guess.name
}

func (k Key) node(value string) *tomlfile.Node {
	if !k.isList {
		return &tomlfile.Node{Text: value}
	}
	list := &tomlfile.Node{Kind: tomlfile.List}
	if value == None {
		return list
	}
	for item := range strings.SplitSeq(value, ",") {
		list.Items = append(list.Items, &tomlfile.Node{Text: strings.TrimSpace(item)})
	}
	return list
}

func (t *tables) removeIf(value, path string, from, to int) error {
	if value != None {
		names := strings.Join(t.blank().names(), ", ")
		return fmt.Errorf("%s is a table; set it to none, or set one of its keys: %s", path, names)
	}
	t.remove(from, to)
	return nil
}

// findRow returns the row with which rest starts, and its name there. Names may hold dots, so
// the longest counts. Numbers count only where names cannot tell all rows apart, since a
// user may be named 3.
func (t *tables) findRow(path, rest string) (index int, name string, err error) {
	var names []string
	matches := 0
	rows := t.all()
	for i, row := range rows {
		candidate := row.rowName()
		if candidate == "" {
			continue
		}
		names = append(names, candidate)
		switch {
		case !strings.HasPrefix(rest+".", candidate+"."):
		case candidate == name:
			matches++
		case len(candidate) > len(name):
			index = i
			name = candidate
			matches = 1
		}
	}

	first, _, _ := strings.Cut(rest, ".")
	number, _ := strconv.Atoi(first)
	slices.Sort(names)
	numbered := len(slices.Compact(slices.Clone(names))) < len(rows)
	lacks := fmt.Sprintf("%s has no entry %s", path, lines.Quote(first))
	switch {
	case matches == 1:
		return index, name, nil
	case matches > 1:
		return 0, "", fmt.Errorf("%d entries of %s are named %q; give a number from 1", matches, path, name)
	case len(rows) == 0:
		return 0, "", fmt.Errorf("%s, nor any other; add it in a site file", lacks)
	case numbered && number >= 1 && number <= len(rows):
		return number - 1, first, nil
	case numbered:
		return 0, "", fmt.Errorf("%s; give a number from 1 to %d", lacks, len(rows))
	}
	return 0, "", fmt.Errorf("%s; %s", lacks, words.Suggest(first, names))
}

func (keys Keys) rowName() string {
	k, named := keys.find("name")
	if !named {
		return ""
	}
	quoted, _ := k.write()
	name, _ := strconv.Unquote(quoted)
	return name
}

package released

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// LostKeys lists the routes, JSON keys, CSV columns and metrics of the release that a binary lacks.
// Root is the project's root.
func LostKeys(ctx context.Context, record, binary, root string) ([]string, error) {
	return lostAnswers(ctx, filepath.Join(record, keysFile), binary, root, lostKeys)
}

// LostData lists what the release read from its stored files, and a binary does not.
func LostData(ctx context.Context, record, binary, root string) ([]string, error) {
	return lostAnswers(ctx, filepath.Join(record, readFile), binary, root, LostValues)
}

// comparison lists what an answer lacks of a recorded one.
type comparison func(recorded []byte, answer string) ([]string, error)

// lostAnswers repeats the requests of a file in a record, in order.
func lostAnswers(ctx context.Context, path, binary, root string, compare comparison) ([]string, error) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return nil, err
	}
	box, err := newSandbox(binary, root, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer box.close()

	var lost []string
	for _, request := range archive.Files {
		var losses []string
		answer, err := box.ask(ctx, request.Name)
		if err == nil {
			losses, err = compare(request.Data, answer)
		}
		if err != nil {
			losses = []string{err.Error()}
		}
		for _, loss := range losses {
			lost = append(lost, request.Name+": "+loss)
		}
	}
	return lost, nil
}

func lostKeys(recorded []byte, answer string) ([]string, error) {
	present, err := keysOf(answer)
	return parseNames(recorded).lostIn(present), err
}

var index = regexp.MustCompile(`\[\d+\]`)

// keysOf returns the names of an answer's fields. All items of a list count as one place.
func keysOf(answer string) (names, error) {
	fields, err := parseFields(answer)
	keys := names{}
	for f := range fields {
		keys.add(index.ReplaceAllString(f.place, "[]"), index.ReplaceAllString(f.name, ""))
	}
	return keys, err
}

// mayChange names the fields whose values are no stored data: sentences, the program's version, and a
// time by the server's own clock.
var mayChange = []string{"reason", "warnings", "version", "silence"}

// LostValues lists the values of a recorded answer that differ in a present one. It gives only the
// first under each name, so a lost column is one sentence.
func LostValues(recorded []byte, answer string) ([]string, error) {
	want, err := parseFields(string(recorded))
	if err != nil {
		return nil, err
	}
	got, err := parseFields(answer)
	if err != nil {
		return nil, err
	}

	var lost []string
	reported := map[string]bool{}
	byPath := func(a, b field) int { return strings.Compare(a.path(), b.path()) }
	for _, f := range slices.SortedFunc(maps.Keys(want), byPath) {
		name := index.ReplaceAllString(f.name, "")
		value, present := got[f]
		kept := present && (sameValue(value, want[f]) || isCutAtZero(f, value, want[f]))
		if kept || reported[name] || slices.Contains(mayChange, name) {
			continue
		}
		reported[name] = true
		if present {
			lost = append(lost, fmt.Sprintf("%s is %q, but the release read %q", f.path(), value, want[f]))
		} else {
			lost = append(lost, f.path()+" is missing")
		}
	}
	return lost, nil
}

// lowEnd matches the low end of the interval of a sweep's cell, in JSON and in CSV.
var lowEnd = regexp.MustCompile(`\.cells\[\d+\]\.ci\.\w+\[0\]$|^row\[\d+\]\.\w+_low$`)

// isCutAtZero allows one correction: release 0.1.0 let the interval of a wait, and of other
// measures that cannot be negative, go below 0.
func isCutAtZero(f field, got, want string) bool {
	return got == "0" && strings.HasPrefix(want, "-") && lowEnd.MatchString(f.path())
}

// sameValue lets fractions differ in their last digits, as they do between processors. The
// tolerance is below a millisecond of Unix time.
func sameValue(got, want string) bool {
	x, errGot := strconv.ParseFloat(got, 64)
	y, errWant := strconv.ParseFloat(want, 64)
	if errGot != nil || errWant != nil || !strings.ContainsAny(want, ".e") {
		return got == want
	}
	return math.Abs(x-y) <= 1e-13*max(1, math.Abs(y))
}

//go:build linux

// Bench runs tracekit side by side with other programs, and prints the ratios of
// their times. From the project's root, with TRACEKIT_DATA set:
//
//	go run ./internal/bench [PATTERN]
//
// It runs the pairs whose name matches the regular expression, by default all.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tracekit/internal/table"
	"tracekit/internal/units"
)

// pair is a piece of work, with what to measure it against.
type pair struct {
	work, against string
	ours, theirs  command
}

// workshop knows where things are.
type workshop struct {
	data, scratch string
}

func (w workshop) tracekit(args ...string) command {
	return append(command{filepath.Join(w.scratch, "tracekit")}, args...)
}

func (w workshop) log(name string) string { return filepath.Join(w.data, "logs", name+".swf.gz") }

func (w workshop) pairs() []pair {
	blue := w.log("SDSC-BLUE")
	return []pair{
		{"fit SDSC-BLUE", "gzip -dc", w.tracekit("fit", blue), command{"gzip", "-dc", blue}},
	}
}

func main() {
	if err := run(context.Background(), strings.Join(os.Args[1:], "|")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, pattern string) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	w := workshop{data: os.Getenv("TRACEKIT_DATA")}
	if w.data == "" {
		return errors.New("set TRACEKIT_DATA to the folder of the shared data")
	}
	if w.scratch, err = os.MkdirTemp("", "tracekit-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(w.scratch)
	if _, err := (command{"env", "CGO_ENABLED=0", "go", "build", "-o", w.tracekit()[0], "."}).measure(ctx); err != nil {
		return err
	}

	t := &table.Table{Columns: table.Columns(2, "work", "against", "ours (s)", "theirs (s)", "ours / theirs", "our peak (MB)")}
	for _, p := range w.pairs() {
		if !wanted.MatchString(p.work) {
			continue
		}
		fmt.Fprintln(os.Stderr, p.work, "against", p.against)
		ours, theirs, err := race(ctx, p.ours, p.theirs)
		if err != nil {
			return err
		}
		t.Row(table.Text(p.work), table.Text(p.against), table.Number(units.Significant(ours.cpu, 3)), table.Number(units.Significant(theirs.cpu, 3)),
			table.Number(units.Significant(ours.cpu/theirs.cpu, 2)), table.Number(units.Fixed(ours.peak/1e6, 0)))
	}
	var d table.Doc
	d.Table(t)
	fmt.Print(d.Text())
	return nil
}

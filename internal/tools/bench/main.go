//go:build linux

// Bench runs tracekit side by side with other programs, and prints the ratios of
// their times. From the project's root, with TRACEKIT_DATA set:
//
//	go run ./internal/tools/bench [PATTERN]
//
// It runs the pairs whose work matches the regular expression, by default all. A
// pair that needs a program that is not installed is left out, with a message.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"

	"tracekit/internal/render/table"
	"tracekit/internal/render/units"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, strings.Join(os.Args[1:], "|"))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, pattern string) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	w := &workspace{ctx: ctx, data: os.Getenv("TRACEKIT_DATA")}
	if w.data == "" {
		return errors.New("set TRACEKIT_DATA to the folder of the shared data")
	}
	w.scratch, err = os.MkdirTemp("", "tracekit-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(w.scratch)

	t := &table.Table{
		Columns: table.Columns(2, "work", "against", "s", "their s", "ratio", "inverse", "MB", "their MB"),
	}
	for _, p := range w.pairs() {
		if !wanted.MatchString(p.work) {
			continue
		}
		ours, theirs, err := compare(ctx, p)
		if errors.Is(err, exec.ErrNotFound) {
			fmt.Fprintln(os.Stderr, p.work, "against", p.against, "is left out:", err)
			continue
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, p.work, "against", p.against+":", units.Short(ours.time/theirs.time))
		t.Row(row(p, ours, theirs)...)
	}

	var d table.Doc
	d.Table(t)
	fmt.Print(d.Text())
	return nil
}

func row(p pair, ours, theirs cost) []table.Cell {
	rounded := func(v float64) table.Cell { return table.Number(units.Significant(v, 3)) }
	megabytes := func(bytes float64) table.Cell { return table.Number(units.Fixed(bytes/1e6, 0)) }
	return []table.Cell{
		table.Text(p.work), table.Text(p.against),
		rounded(ours.time), rounded(theirs.time),
		rounded(ours.time / theirs.time), rounded(theirs.time / ours.time),
		megabytes(ours.peak), megabytes(theirs.peak),
	}
}

// Freeze records what a release promises, in testdata/released/VERSION. From the project's root:
//
//	go run ./internal/tools/freeze CHECKOUT
//
// CHECKOUT is a folder with the source of the release, usually ".". From then on, the TestReleased
// tests hold every later version to that record.
package main

import (
	"context"
	"fmt"
	"os"

	"tracekit/internal/testkit/released"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/tools/freeze CHECKOUT")
		os.Exit(2)
	}
	record, err := released.Record(context.Background(), os.Args[1], ".")
	if err != nil {
		fmt.Fprintln(os.Stderr, "freeze:", err)
		os.Exit(1)
	}
	fmt.Println(record)
}

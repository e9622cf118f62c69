// Tracekit analyses the job logs and packet captures of HPC clusters. Run "tracekit --help".
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // logs name their time zone, and not every system has the database

	"tracekit/internal/cli"
	"tracekit/internal/pacer"
)

// grace is how long a command gets to clean up after a signal. It cannot notice
// one while it waits for a pipe.
const grace = 700 * time.Millisecond

func main() {
	if os.Getenv("GOGC") == "" {
		pacer.Start()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(grace)
		os.Exit(cli.Interrupted)
	})
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

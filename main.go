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
	"tracekit/internal/cli/garbage"
	"tracekit/internal/files/outfile"
)

// grace is how long a command gets to clean up after a signal. It cannot notice
// one while it waits for a pipe.
const grace = 700 * time.Millisecond

// hungUp is the exit status after SIGHUP, as shells have it.
const hungUp = 129

func main() {
	if os.Getenv("GOGC") == "" {
		garbage.Limit()
	}
	exitOnHangup()
	exit(cli.Run(untilInterrupted(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// exit ends the process, and leaves no temporary file.
func exit(status int) {
	outfile.Abandon()
	os.Exit(status)
}

// untilInterrupted returns a context that ends with Ctrl-C or SIGTERM. The signals stay caught
// after that, since a second one would otherwise end the process before it has cleaned up.
func untilInterrupted() context.Context {
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		exit(cli.Interrupted)
	})
	return ctx
}

// exitOnHangup does not cancel the command first, so that a lost connection leaves the job
// array of a sweep running.
func exitOnHangup() {
	if signal.Ignored(syscall.SIGHUP) {
		return // by nohup, which catching the signal would undo
	}
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	go func() {
		<-hangup
		exit(hungUp)
	}()
}

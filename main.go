// Tracekit analyses the job logs and packet captures of HPC clusters. Run "tracekit --help".
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
	_ "time/tzdata" // logs name their time zone, and not every system has the database

	"tracekit/internal/cli"
	"tracekit/internal/files/outfile"
)

// grace is how long a command gets to clean up after a signal. It cannot notice
// one while it waits for a pipe.
const grace = 700 * time.Millisecond

// hungUp is the exit status after SIGHUP, as shells have it.
const hungUp = 129

func main() {
	if os.Getenv("GOGC") == "" {
		limitGarbage()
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

// limitGarbage lets garbage grow to 12 MiB, to 5% of the live heap, or to the size of its part that
// holds pointers, whichever is most, and runs again after each collection. No fixed percentage suits
// all commands: Go's default takes 340 bytes a job to convert a large log, and one low enough for
// that slows the work on a small one. A collection costs as much as there are pointers, and jobs hold none.
func limitGarbage() {
	const leastGarbage = 12 << 20
	const minHeap = 4 << 20 // Go takes a smaller heap to be of this size

	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live := max(heap[0].Value.Uint64(), minHeap)
	garbage := max(min(heap[1].Value.Uint64(), live), leastGarbage)
	debug.SetGCPercent(max(int(100*garbage/live), 5))
	runtime.AddCleanup(new([64]byte), func(struct{}) { limitGarbage() }, struct{}{})
}

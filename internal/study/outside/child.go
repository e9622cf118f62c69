package outside

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tracekit/internal/render/units"
)

const (
	maxAnswer = 64 << 20 // bytes; enough to start millions of jobs at once
	// grace is how long a program may take to exit, once it has closed its output or seen its input end.
	grace = 2 * time.Second
)

// child is a running program that answers each line with a line.
type child struct {
	command *exec.Cmd
	exited  chan struct{} // closed once command.ProcessState and stderr may be read
	stop    func()        // ends it and all that it has started, and waits for that

	input   io.WriteCloser
	answers *bufio.Scanner
	stderr  tail

	timeout  time.Duration
	watchdog *time.Timer
	stalled  atomic.Bool
}

func start(ctx context.Context, line string, timeout time.Duration) (*child, error) {
	c := &child{command: shellCommand(ctx, line), exited: make(chan struct{}), timeout: timeout}
	var err error
	c.input, err = c.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait would close before the last answer is read.
	output, itsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer itsEnd.Close()
	c.command.Stdout = itsEnd
	c.command.Stderr = &c.stderr
	c.command.WaitDelay = grace // for a process of its own that keeps standard error open

	killAll, err := startGroup(c.command)
	if err != nil {
		return nil, cmp.Or(err, output.Close())
	}
	killAll = sync.OnceFunc(killAll)
	go func() {
		_ = c.command.Wait() // ProcessState has all that matters
		killAll()
		close(c.exited)
	}()

	c.answers = bufio.NewScanner(output)
	c.answers.Buffer(nil, maxAnswer)
	c.stop = sync.OnceFunc(func() {
		killAll()
		<-c.exited
		output.Close()
	})
	c.watchdog = time.AfterFunc(timeout, func() {
		c.stalled.Store(true)
		c.stop()
	})
	c.watchdog.Stop()
	cancelled := context.AfterFunc(ctx, c.stop)
	go func() {
		<-c.exited
		cancelled()
	}()
	return c, nil
}

// exchange sends a line, and returns the answer, which holds until the next call. An error is a
// clause with the program as its subject.
func (c *child) exchange(line []byte) ([]byte, error) {
	c.watchdog.Reset(c.timeout)
	_, err := c.input.Write(line)
	answered := err == nil && c.answers.Scan()
	c.watchdog.Stop()

	switch {
	case c.stalled.Load():
		return nil, fmt.Errorf("gives no answer within %s; end each answer with a newline and flush it, "+
			"or raise --scheduler-timeout", units.Duration(c.timeout.Seconds()))
	case answered:
		return c.answers.Bytes(), nil
	case errors.Is(c.answers.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("answers with a line of over %d MiB", maxAnswer>>20)
	}

	select {
	case <-c.exited:
		return nil, fmt.Errorf("ends without an answer (%v)", c.command.ProcessState)
	case <-time.After(2 * grace):
		return nil, errors.New("closes its input or output without an answer")
	}
}

// dismiss ends the program's input, and gives it the time of one answer to exit by itself.
func (c *child) dismiss() {
	c.input.Close()
	select {
	case <-c.exited:
	case <-time.After(c.timeout):
	}
}

// lastWords may be called only after stop.
func (c *child) lastWords() []string {
	const most = 8
	all := strings.FieldsFunc(string(c.stderr), func(r rune) bool { return r == '\n' || r == '\r' })
	return all[max(len(all)-most, 0):]
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const most = 8 << 10 // bytes
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-most, 0):]
	return len(p), nil
}

//go:build unix

package outside_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tracekit/internal/study/outside"
	"tracekit/replay"
	"tracekit/replay/site"
	"tracekit/trace"
)

// greets is the start of a script that has been sent the first job.
const greets = `read line; echo '{"version": 1}'; read line; `

func run(ctx context.Context, t *testing.T, p outside.Program) error {
	jobs, err := trace.Open(t.Context(), "../../../testdata/four-jobs.swf", trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w, err := replay.NewWorkload(jobs, replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = p.Run(ctx, w, func(d site.Decider) (*site.Replay, error) {
		return site.RunOnPool(ctx, w, site.Options{Decider: d})
	})
	return err
}

func TestBrokenPrograms(t *testing.T) {
	for script, want := range map[string]string{
		`exit 3`:                                      "start, the scheduler ends without an answer (exit status 3)",
		`read line; echo '{"version": 2}'`:            `does not answer the first line with {"version": 1}`,
		greets + `echo out of ideas >&2`:              "its last words:\n  out of ideas",
		greets + `kill -9 $$`:                         `(signal: killed)` + "\n" + `it was sent: {"now":0,"idle":4,`,
		greets + `echo thinking`:                      "no JSON object",
		greets + `echo '{"starts": [0]}'`:             `without a list "start"`,
		greets + `echo '{"start": ["0"]}'`:            `a wrong type, string, in "start"`,
		greets + `echo '{"start": [], "wake": -1e9}'`: "not later",

		greets + `echo '{"start": [0]}'; read line; echo '{"start": [1]}'`: "needs 4 processors where 1 are idle",
	} {
		err := run(t.Context(), t, outside.Program{Command: script})
		failed, ok := errors.AsType[*outside.Error](err)
		if !ok {
			t.Fatalf("%s: got %v", script, err)
		}
		if got := err.Error() + "\n" + strings.Join(failed.Excerpt(), "\n"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s\nwant %s", script, got, want)
		}
	}
}

// The program and its child hold a pipe open, which so ends only when both are gone.
func TestNoProcessIsLeft(t *testing.T) {
	for name, c := range map[string]struct {
		script, want string
		timeout      time.Duration
	}{
		"stalls":      {script: "sleep 600", want: "gives no answer within 2 s", timeout: 2 * time.Second},
		"dies":        {script: "exit 1", want: "ends without an answer"},
		"is wrong":    {script: `echo '{"start": [9]}'; sleep 600`, want: "not queued"},
		"interrupted": {script: "printf x >&3; sleep 600", want: context.Canceled.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pipe := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			gone := make(chan error)
			go func() { gone <- drain(pipe, cancel) }()

			script := "exec 3>'" + pipe + "'; sleep 600 & " + greets + c.script
			err := run(ctx, t, outside.Program{Command: script, Timeout: c.timeout})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			select {
			case err := <-gone:
				if !errors.Is(err, io.EOF) {
					t.Error(err)
				}
			case <-time.After(time.Minute):
				t.Error("a process is left")
			}
		})
	}
}

// drain reads a pipe to its end, and calls onByte for each byte.
func drain(path string, onByte func()) error {
	pipe, err := os.Open(path)
	if err != nil {
		return err
	}
	defer pipe.Close()
	for {
		if _, err := pipe.Read(make([]byte, 1)); err != nil {
			return err
		}
		onByte()
	}
}

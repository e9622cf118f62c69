package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tracekit/internal/cli"
	"tracekit/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tracekit": main})
}

// TestScripts runs testdata/script. There, $SAMPLE is the sample log, $TESTDATA its
// folder, and "status N ARGS…" runs tracekit and checks its exit status.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Setenv("SAMPLE", filepath.Join(testdata, "sample.swf"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("tracekit", args[1:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// shown matches a command of the manual with the output that it is said to give.
var shown = regexp.MustCompile("(?m)^\\$ (?:go run \\.|tracekit) (.*)\n((?:(?:[^$`\n].*)?\n)*)")

func TestTheManualShowsRealOutput(t *testing.T) {
	checked := 0
	for _, page := range markdownFiles(t) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range shown.FindAllStringSubmatch(string(text), -1) {
			var args []string
			for word := range strings.FieldsSeq(m[1]) {
				args = append(args, strings.Trim(word, "'"))
			}
			var out, notices bytes.Buffer
			if cli.Run(t.Context(), args, nil, &out, &notices) != 0 ||
				strings.TrimSpace(out.String()) != strings.TrimSpace(m[2]) {
				t.Errorf("%s: tracekit %s gives:\n%s%s", page, m[1], &notices, &out)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Error("the manual shows no output")
	}
}

func TestInterruptWhileWaitingForAPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		testenv.Missing(t, "signals")
	}
	command := exec.CommandContext(t.Context(), "tracekit", "fit", "-")
	stdin, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so the command is running once this returns.
	jobs := bytes.Repeat([]byte("1 0 5 60 4 -1 -1 4 600 -1 1 7 1 -1 1 -1 -1 -1\n"), 20000)
	if _, err := stdin.Write(jobs); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != cli.Interrupted {
		t.Errorf("got %v, want status %d", err, cli.Interrupted)
	}
}

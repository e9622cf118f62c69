package shell_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tracekit/internal/render/shell"
	"tracekit/internal/testkit/testenv"
)

var words = []string{
	"plain.swf", "", "a b", "it's",
	`"$HOME" $(id) \n`,
	"`id`",
	"procs<=4:jd",
	"*",
	"~",
	"=ls",
	"a;b&c|d",
	"#",
	"!!",
	"{a,b}",
	"día",
	"two\nlines\t'\\",
	"\xff1",
	"\u202egnp.exe",
	"no\u00a0break",
}

func readBack(t *testing.T, program, line string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, program), "-c", `printf '%s\0' `+line).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("%s gives %q, %v", line, got, err)
	}
}

func TestBashReadsBackACommand(t *testing.T) {
	line := shell.Command(words...)
	readBack(t, "bash", line)
	if !strings.HasPrefix(line, "plain.swf '' 'a b'") || strings.ContainsAny(line, "\n\t\u202e") {
		t.Errorf("the line is %q", line)
	}
}

func TestAnyShellReadsBackQuotedWords(t *testing.T) {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(" " + shell.Quote(word))
	}
	readBack(t, "sh", line.String())
}

package report

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tracekit/internal/testenv"
)

func TestAShellReadsBackTheWords(t *testing.T) {
	words := []string{"plain.swf", "", "a b", "it's", `"$HOME" $(id) \n`, "`id`", "procs<=4:jd", "*", "~", "=ls", "a;b&c|d", "#", "!!", "{a,b}",
		"día", "two\nlines\t'\\", "\xff1", "\u202egnp.exe", "no\u00a0break"}
	line := Command(words...)
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-c", `printf '%s\0' `+line).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("%s gives %q, %v", line, got, err)
	}
	if !strings.HasPrefix(line, "plain.swf '' 'a b'") || strings.ContainsAny(line, "\n\t\u202e") {
		t.Errorf("the line is %q", line)
	}
}

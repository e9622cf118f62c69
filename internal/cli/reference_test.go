package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"tracekit/internal/render/table"
)

// TestReference holds docs/reference/commands.md to the help of every command.
func TestReference(t *testing.T) {
	var page bytes.Buffer
	page.WriteString(
		"# Commands\n\nThis is each command's `--help`. `go test ./internal/cli -run Reference -redraw` writes it from the code.\n",
	)
	var describe func(path []string, subcommands []*cli.Command)
	describe = func(path []string, subcommands []*cli.Command) {
		var help bytes.Buffer
		status := Run(t.Context(), append(path, "--help"), nil, &help, &help)
		if status != done || !strings.Contains(help.String(), "Examples:\n  ") ||
			!strings.Contains(help.String(), "tracekit ") {
			t.Errorf("%v: status %d, or no examples:\n%s", path, status, &help)
		}
		for line := range strings.Lines(help.String()) {
			if utf8.RuneCountInString(line) > table.Width+1 {
				t.Errorf("%v: this line is too long: %s", path, line)
			}
		}
		fmt.Fprintf(
			&page,
			"\n## %s\n\n```text\n%s\n```\n",
			strings.Join(append([]string{"tracekit"}, path...), " "),
			bytes.TrimSpace(help.Bytes()),
		)
		for _, command := range subcommands {
			describe(append(path[:len(path):len(path)], command.Name), command.Subcommands)
		}
	}
	describe(nil, commands(new(console)))

	path := filepath.Join("..", "..", "docs", "reference", "commands.md")
	if *redraw {
		if err := os.WriteFile(path, page.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(path); !bytes.Equal(stored, page.Bytes()) {
		t.Error("docs/reference/commands.md is out of date; run go test ./internal/cli -run Reference -redraw")
	}
}

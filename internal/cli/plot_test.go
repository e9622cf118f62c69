package cli

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var redraw = flag.Bool("redraw", false, "rewrite docs/figures")

// TestGallery runs each command of the manual that draws into docs/figures.
func TestGallery(t *testing.T) {
	t.Chdir(filepath.Join("..", ".."))
	var page []byte
	paths, _ := filepath.Glob(filepath.Join("docs", "*", "*.md"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page = append(page, text...)
	}
	page = bytes.ReplaceAll(page, []byte("\\\n"), nil)
	commands := regexp.MustCompile(`(?m)^tracekit (.*) (docs/figures/\S+)$`).FindAllStringSubmatch(string(page), -1)
	for _, m := range commands {
		var args []string
		for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(m[1], -1) {
			args = append(args, strings.Trim(word, "'"))
		}
		drawn := filepath.Join(t.TempDir(), filepath.Base(m[2]))
		if *redraw {
			drawn = m[2]
		}
		var notices bytes.Buffer
		if Run(t.Context(), append(args, drawn), nil, io.Discard, &notices) != done {
			t.Fatalf("%s: %s", m[0], &notices)
		}
		got, _ := os.ReadFile(drawn)
		want, err := os.ReadFile(m[2])
		// Other processors round a last digit differently.
		if err != nil || runtime.GOARCH == "amd64" && !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run go test ./internal/cli -run Gallery -redraw", m[2])
		}
	}
	if files, _ := os.ReadDir(filepath.Join("docs", "figures")); len(commands) == 0 || len(files) < len(commands) {
		t.Errorf("%d commands draw %d files", len(commands), len(files))
	}
}

func TestPlotFlagsOfACommandThatReplays(t *testing.T) {
	points := filepath.Join(t.TempDir(), "points.csv")
	for kind, want := range map[string]string{"": "recorded,1200,0.5\n", "gantt": "No wait,0,4,3600,0,1\n"} {
		args := []string{"replay", "../../testdata/ten-jobs.swf", "--policy", "recorded"}
		args = append(args, "--plot", points+".svg", "--data", points)
		if kind != "" {
			args = append(args, "--plot-kind", kind)
		}
		var notices bytes.Buffer
		if Run(t.Context(), args, nil, io.Discard, &notices) != done {
			t.Fatal(&notices)
		}
		if got, _ := os.ReadFile(points); !strings.Contains(string(got), want) {
			t.Errorf("kind %q gives\n%s", kind, got)
		}
	}
}

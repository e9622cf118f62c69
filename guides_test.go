package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
)

// TestGuides runs the "sh" blocks of each guide as one script, beside testdata. Commands
// that need a cluster stand in "text" blocks.
func TestGuides(t *testing.T) {
	block := regexp.MustCompile("(?s)```sh\n(.*?)```")
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"paper.md", "operator.md", "nodes.md", "reproduce.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(filepath.Join("docs", "guides", name))
			if err != nil {
				t.Fatal(err)
			}
			var script strings.Builder
			for _, m := range block.FindAllSubmatch(page, -1) {
				script.Write(m[1])
			}
			if strings.Contains(script.String(), "pdflatex") {
				testenv.Program(t, "pdflatex")
			}
			const prelude = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n"
			shell := exec.CommandContext(
				t.Context(),
				testenv.Program(t, "bash"),
				"-euo",
				"pipefail",
				"-c",
				prelude+script.String(),
			)
			shell.Dir = t.TempDir()
			if err := os.Symlink(testdata, filepath.Join(shell.Dir, "testdata")); err != nil {
				t.Fatal(err)
			}
			if out, err := shell.CombinedOutput(); err != nil || script.Len() == 0 {
				t.Errorf("%v:\n%s", err, out)
			}
		})
	}
}

func TestLinksInTheManual(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	pages, _ := filepath.Glob(filepath.Join("docs", "*", "*.md"))
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md") {
		if filepath.Dir(page) == "docs" && !strings.Contains(string(readme), "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		text, _ := os.ReadFile(page)
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

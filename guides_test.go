package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracekit/internal/testkit/testenv"
)

// TestGuides runs the "sh" blocks of each guide as one script, beside testdata. Commands
// that need a cluster are in "text" blocks.
func TestGuides(t *testing.T) {
	block := regexp.MustCompile("(?s)```sh\n(.*?)```")
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"paper.md", "fit.md", "operator.md", "nodes.md", "reproduce.md"} {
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
			bash := testenv.Program(t, "bash")
			shell := exec.CommandContext(t.Context(), bash, "-euo", "pipefail", "-c", prelude+script.String())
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

// markdownFiles lists the project's Markdown files, with slashes in their paths.
func markdownFiles(t *testing.T) []string {
	t.Helper()
	var pages []string
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			pages = append(pages, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

var (
	codeBlock    = regexp.MustCompile("(?ms)^```.*?^```")
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\pL\pN _-]`)
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // the file, and the anchor
)

// prose returns a page without its code blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors returns the anchors that GitHub gives to a page's headings. "PBS Pro, OpenPBS" has pbs-pro-openpbs.
func anchors(text string) []string {
	var names []string
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(m[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	checked := 0
	for _, page := range markdownFiles(t) {
		for _, m := range relativeLink.FindAllStringSubmatch(prose(t, page), -1) {
			checked++
			target, anchor := page, m[2]
			if m[1] != "" {
				target = path.Join(path.Dir(page), m[1])
			}

			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
	if checked == 0 {
		t.Error("found no links")
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	const index = "docs/README.md"
	text := prose(t, index)
	for _, page := range markdownFiles(t) {
		name, inDocs := strings.CutPrefix(page, "docs/")
		if inDocs && page != index && !strings.Contains(text, "]("+name+")") {
			t.Errorf("%s does not list %s", index, page)
		}
	}
}

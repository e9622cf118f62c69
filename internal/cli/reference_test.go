package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"tracekit/internal/render/table"
)

// TestReference checks that docs/reference/commands.md agrees with the help of every command.
func TestReference(t *testing.T) {
	page := referencePage(readHelp(t, nil))

	path := filepath.Join("..", "..", "docs", "reference", "commands.md")
	if *redraw {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(path); string(stored) != page {
		t.Error("docs/reference/commands.md is out of date; run go test ./internal/cli -run Reference -redraw")
	}
}

// helpText is what one command prints for --help.
type helpText struct {
	command  string // such as "plot cdf"; empty for tracekit itself
	sections []helpSection
}

// helpSection is one paragraph of a help text, such as "Input:" and the flags below it.
type helpSection struct {
	heading string
	lines   []string
}

func (s helpSection) listsFlags() bool {
	return len(s.lines) > 0 && strings.HasPrefix(s.lines[0], "  --")
}

// has ignores spacing, because each help text aligns its own columns.
func (s helpSection) has(line string) bool {
	return slices.ContainsFunc(s.lines, func(own string) bool {
		return slices.Equal(strings.Fields(own), strings.Fields(line))
	})
}

// without returns the lines of s that other does not have.
func (s helpSection) without(other helpSection) helpSection {
	return helpSection{heading: s.heading, lines: slices.DeleteFunc(slices.Clone(s.lines), other.has)}
}

func (s helpSection) includes(other helpSection) bool {
	return s.heading == other.heading && len(other.without(s).lines) == 0
}

// readHelp returns the help of a command, and then that of every command below it.
func readHelp(t *testing.T, path []string) []helpText {
	t.Helper()
	var out bytes.Buffer
	status := Run(t.Context(), slices.Concat(path, []string{"--help"}), nil, &out, &out)
	text := strings.TrimSpace(out.String())
	if status != 0 || !strings.Contains(text, "Examples:\n  ") {
		t.Fatalf("%v: status %d, or no examples:\n%s", path, status, text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if utf8.RuneCountInString(line) > table.Width {
			t.Errorf("%v: this line is too long: %s", path, line)
		}
	}

	help := helpText{command: strings.Join(path, " ")}
	var below []helpText
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		lines := strings.Split(paragraph, "\n")
		help.sections = append(help.sections, helpSection{heading: lines[0], lines: lines[1:]})
		if lines[0] != "Commands:" {
			continue
		}
		for _, line := range lines[1:] {
			name := strings.Fields(line)[0]
			below = append(below, readHelp(t, slices.Concat(path, []string{name}))...)
		}
	}
	return append([]helpText{help}, below...)
}

// sharedFlags is a group of flags that several commands list under the same heading.
type sharedFlags struct {
	helpSection
	name  string
	saved int // the lines that the reference saves by stating the group once
}

// findSharedFlags returns at most one group for each heading. The candidates are the flags that any two
// commands have in common, and the one that saves the most lines wins. So a command that adds a flag
// under "Figure:" still shares the other ones.
func findSharedFlags(helps []helpText) []sharedFlags {
	var candidates []sharedFlags
	for _, help := range helps {
		for _, section := range help.sections {
			if !section.listsFlags() {
				continue
			}
			name := strings.TrimSuffix(section.heading, ":")
			if name == "Flags" {
				name = "Flags of " + help.command
			}
			candidates = append(candidates, sharedFlags{helpSection: section, name: name})
		}
	}

	var groups []sharedFlags
	for i, first := range candidates {
		for _, second := range candidates[i+1:] {
			if first.heading != second.heading {
				continue
			}
			group := sharedFlags{helpSection: first.without(first.without(second.helpSection)), name: first.name}
			if len(group.lines) < 2 {
				continue
			}
			for _, other := range candidates[i+1:] {
				if other.includes(group.helpSection) {
					group.saved += len(group.lines)
				}
			}

			at := slices.IndexFunc(groups, func(g sharedFlags) bool { return g.heading == group.heading })
			if at < 0 {
				groups = append(groups, group)
			} else if group.saved > groups[at].saved {
				groups[at] = group
			}
		}
	}
	return groups
}

func referencePage(helps []helpText) string {
	var page strings.Builder
	page.WriteString("# Commands\n\n" +
		"This is each command's `--help`, with the [shared flags](#shared-flags) stated once, at the end.\n" +
		"`go test ./internal/cli -run Reference -redraw` writes this page.\n")

	groups := findSharedFlags(helps)
	for _, help := range helps {
		page.WriteString(referenceEntry(help, groups))
	}

	page.WriteString("\n## Shared flags\n")
	for _, group := range groups {
		fmt.Fprintf(&page, "\n### %s\n\n```text\n%s\n```\n", group.name, strings.Join(group.lines, "\n"))
	}
	return page.String()
}

// referenceEntry shows a command's help, with links in place of the shared flags that it takes.
func referenceEntry(help helpText, groups []sharedFlags) string {
	var paragraphs, links []string
	for _, section := range help.sections {
		at := slices.IndexFunc(groups, func(g sharedFlags) bool { return section.includes(g.helpSection) })
		if at >= 0 {
			group := groups[at]
			anchor := strings.ReplaceAll(strings.ToLower(group.name), " ", "-")
			links = append(links, fmt.Sprintf("[%s](#%s)", group.name, anchor))
			section = section.without(group.helpSection)
			if len(section.lines) == 0 {
				continue
			}
		}
		lines := append([]string{section.heading}, section.lines...)
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}

	title := strings.TrimSpace("tracekit " + help.command)
	entry := fmt.Sprintf("\n## %s\n\n```text\n%s\n```\n", title, strings.Join(paragraphs, "\n\n"))
	if len(links) > 0 {
		entry += "\nShared flags: " + strings.Join(links, ", ") + ".\n"
	}
	return entry
}

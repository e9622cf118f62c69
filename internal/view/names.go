package view

import (
	"path/filepath"
	"slices"
	"strings"
)

// MinuteLayout is how a moment is written for people.
const MinuteLayout = "2006-01-02 15:04"

// DisplayName is how messages name a file.
func DisplayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// ShortName is a file's name without its folder and extensions.
func ShortName(path string) string {
	name := filepath.Base(DisplayName(path))
	compressions := []string{".gz", ".bz2", ".xz", ".zst", ".lz4"}
	if slices.Contains(compressions, strings.ToLower(filepath.Ext(name))) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if short := strings.TrimSuffix(name, filepath.Ext(name)); short != "" {
		return short
	}
	return name
}

// ShortNames names several files, in full where short names would be the same.
func ShortNames(paths []string) []string {
	uses := map[string]int{}
	for _, path := range paths {
		uses[ShortName(path)]++
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = ShortName(path)
		if uses[names[i]] > 1 {
			names[i] = DisplayName(path)
		}
	}
	return names
}

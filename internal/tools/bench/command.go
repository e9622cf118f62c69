//go:build linux

package main

import (
	"os/exec"
	"slices"
)

// argument returns a word of a command line. If that names a file, it first makes the file, so a
// pair that is not run costs nothing.
type argument func() (string, error)

// command is a program and its arguments.
type command []argument

// installed is a program on the PATH. If there is none, prepare fails with [exec.ErrNotFound].
func installed(name string, words ...string) command {
	find := func() (string, error) { return exec.LookPath(name) }
	return command{find}.with(words...)
}

// with returns c followed by plain words.
func (c command) with(words ...string) command {
	for _, word := range words {
		c = c.on(func() (string, error) { return word, nil })
	}
	return c
}

// on returns c followed by a file.
func (c command) on(file argument) command { return append(slices.Clip(c), file) }

// onCores returns c, run on only the given cores.
func (c command) onCores(cores string) command {
	return append(installed("taskset", "-c", cores), c...)
}

// prepare makes all that c needs, and returns its words.
func (c command) prepare() ([]string, error) {
	var words []string
	for _, next := range c {
		word, err := next()
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

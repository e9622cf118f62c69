package released

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// LostCommands lists the commands and flags of the release that a binary lacks. A flag that takes a
// value is written as "--seed=", so it also counts as lost if it becomes a switch, and the reverse.
func LostCommands(ctx context.Context, record, binary string) ([]string, error) {
	recorded, err := os.ReadFile(filepath.Join(record, commandsFile))
	if err != nil {
		return nil, err
	}
	present := names{}
	if err := addCommand(ctx, present, binary); err != nil {
		return nil, err
	}
	return parseNames(recorded).lostIn(present), nil
}

var (
	commandList = regexp.MustCompile(`(?m)^Commands:\n((?:  .*\n)+)`)
	// flagLine matches "  --output, -o FILE  the figure". Two spaces come before the explanation.
	flagLine = regexp.MustCompile(`(?m)^  (--?[\w-]+(?:, --?[\w-]+)*)( \S+)?  `)
)

// addCommand adds the flags and subcommands that the help of a command lists, and then theirs.
func addCommand(ctx context.Context, found names, binary string, words ...string) error {
	help, err := output(exec.CommandContext(ctx, binary, append(words, "--help")...))
	if err != nil {
		return err
	}
	place := strings.TrimSpace("tracekit " + strings.Join(words, " "))

	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		for flag := range strings.SplitSeq(match[1], ", ") {
			if match[2] != "" {
				flag += "="
			}
			found.add(place, flag)
		}
	}

	for _, match := range commandList.FindAllStringSubmatch(help, -1) {
		for line := range strings.Lines(match[1]) {
			name := strings.Fields(line)[0]
			found.add(place, name)
			if err := addCommand(ctx, found, binary, append(words, name)...); err != nil {
				return err
			}
		}
	}
	return nil
}

package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"tracekit/internal/cli/command"
	"tracekit/internal/render/words"
)

// reorder puts a command line into the one order that urfave/cli reads correctly:
// command, flags, files. It also catches mistyped commands and flags.
func reorder(c *command.Console, root *cli.Command, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	cmd, path, args := findCommand(root, args)
	line := commandLine{
		console: c,
		command: cmd,
		name:    strings.Join(append([]string{root.Name}, path...), " "),
		given:   map[string]bool{},
	}
	if err := line.sort(args); err != nil {
		return nil, err
	}

	isGroup := len(cmd.Subcommands) > 0
	switch {
	case line.wantsHelp || isGroup && len(line.flags) == 0:
		return append(path, "--help"), nil
	case isGroup:
		return append(path, line.flags...), nil
	}
	return slices.Concat(path, line.flags, []string{"--"}, line.files), nil
}

// commandLine sorts the arguments of one command into flags and files.
type commandLine struct {
	console *command.Console
	command *cli.Command
	name    string // such as "tracekit plot cdf"

	flags, files []string
	given        map[string]bool // the flags that take one value, and have got one
	wantsHelp    bool
}

func (l *commandLine) sort(args []string) error {
	for len(args) > 0 && !l.wantsHelp {
		if args[0] == "--" {
			l.files = append(l.files, args[1:]...)
			return nil
		}
		var err error
		if command.IsFlag(args[0]) {
			args, err = l.takeFlag(args)
		} else {
			err = l.addFile(args[0])
			args = args[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *commandLine) addFile(arg string) error {
	subcommands := commandNames(l.command)
	switch {
	case len(subcommands) == 0:
		l.files = append(l.files, arg)
		return nil
	case strings.ContainsAny(arg, "./"):
		return fmt.Errorf("%q needs one of these before %q: %s", l.name, arg, strings.Join(subcommands, ", "))
	}
	return fmt.Errorf("unknown command %q; %s", arg, words.Suggest(arg, subcommands))
}

// takeFlag takes the flag at the start of args, with its value, and returns the rest.
func (l *commandLine) takeFlag(args []string) ([]string, error) {
	arg, rest := args[0], args[1:]
	name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	if name == "help" || name == "h" {
		l.wantsHelp = true
		return rest, nil
	}
	flag := command.FindFlag(l.command.Flags, name)
	if flag == nil {
		return nil, l.unknownFlag(name)
	}
	l.flags = append(l.flags, arg)
	if !command.TakesValue(flag) {
		return rest, nil
	}

	if _, isList := flag.(*cli.StringSliceFlag); !isList {
		long := flag.Names()[0]
		if l.given[long] {
			l.console.Notice(command.Dashed(long) + " takes one value, so only its last one counts")
		}
		l.given[long] = true
	}
	if hasValue {
		return rest, nil
	}
	if len(rest) == 0 || strings.HasPrefix(rest[0], "--") {
		return nil, fmt.Errorf("%s needs a value; see %q", arg, l.name+" --help")
	}
	l.flags = append(l.flags, rest[0])
	return rest[1:], nil
}

func (l *commandLine) unknownFlag(name string) error {
	help := l.name + " --help"
	if guess := guessFlag(name, flagNames(l.command)); guess != "" {
		return fmt.Errorf("unknown flag %s; did you mean %s? See %q", command.Dashed(name), guess, help)
	}
	return fmt.Errorf("unknown flag %s; see %q", command.Dashed(name), help)
}

// guessFlag returns the valid flag that an unknown name may stand for, or "".
func guessFlag(name string, valid []string) string {
	// Where a command has --format, it is that of the output. So this guess beats a closer spelling.
	if name == "format" && slices.Contains(valid, "--output-format") {
		return "--output-format"
	}
	if guess := words.Nearest(name, valid); words.Resembles(name, guess) {
		return guess
	}
	return ""
}

// findCommand returns the command that args name, with its path and the other
// arguments. Flags may stand before it.
func findCommand(cmd *cli.Command, args []string) (_ *cli.Command, path, rest []string) {
	for len(args) > 0 {
		i := slices.IndexFunc(args, func(arg string) bool { return cmd.Command(arg) != nil })
		if i < 0 || i > 0 && !command.IsFlag(args[0]) {
			break
		}
		cmd = cmd.Command(args[i])
		path = append(path, args[i])
		args = slices.Concat(args[:i], args[i+1:])
	}
	return cmd, path, args
}

func flagNames(cmd *cli.Command) []string {
	var names []string
	for _, name := range command.FlagNames(cmd.VisibleFlags()) {
		names = append(names, command.Dashed(name))
	}
	return append(names, "--help")
}

func commandNames(cmd *cli.Command) []string {
	var names []string
	for _, sub := range cmd.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return names
}

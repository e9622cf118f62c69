package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// arrange puts a command line into the one order that urfave/cli reads correctly:
// command, flags, files. It also catches mistyped commands and flags.
func (c *console) arrange(root *cli.Command, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	command, path, args := descend(root, args)
	name := strings.Join(append([]string{root.Name}, path...), " ")
	var flags, files, given []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			files = append(files, args[i+1:]...)
			break
		}
		if !isFlag(arg) {
			if len(command.Subcommands) > 0 {
				if strings.ContainsAny(arg, "./") { // a file
					return nil, fmt.Errorf(
						"%q needs one of these before %q: %s",
						name,
						arg,
						strings.Join(commandNames(command), ", "),
					)
				}
				return nil, fmt.Errorf("unknown command %q; %s", arg, suggest(arg, commandNames(command)))
			}
			files = append(files, arg)
			continue
		}
		flagName, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if flagName == "help" || flagName == "h" {
			return append(path, "--help"), nil
		}
		flag := findFlag(command, flagName)
		if flag == nil {
			if guess := nearest(flagName, flagNames(command)); resembles(flagName, guess) {
				return nil, fmt.Errorf(
					"unknown flag %s; did you mean %s? See %q",
					dashed(flagName),
					guess,
					name+" --help",
				)
			}
			return nil, fmt.Errorf("unknown flag %s; see %q", dashed(flagName), name+" --help")
		}
		if _, list := flag.(*cli.StringSliceFlag); !list && takesValue(flag) {
			if long := flag.Names()[0]; slices.Contains(given, long) {
				c.notice(dashed(long) + " takes one value, so only its last one counts")
			} else {
				given = append(given, long)
			}
		}
		flags = append(flags, arg)
		if takesValue(flag) && !hasValue {
			i++
			if i == len(args) || strings.HasPrefix(args[i], "--") {
				return nil, fmt.Errorf("%s needs a value; see %q", arg, name+" --help")
			}
			flags = append(flags, args[i])
		}
	}
	if len(command.Subcommands) > 0 {
		if len(flags) == 0 {
			flags = []string{"--help"}
		}
		return append(path, flags...), nil
	}
	return slices.Concat(path, flags, []string{"--"}, files), nil
}

// descend finds the command that args name, and returns it with its path and the
// other arguments. Flags may stand before it.
func descend(command *cli.Command, args []string) (_ *cli.Command, path, rest []string) {
	for len(args) > 0 {
		i := slices.IndexFunc(args, func(arg string) bool { return command.Command(arg) != nil })
		if i < 0 || i > 0 && !isFlag(args[0]) {
			break
		}
		command = command.Command(args[i])
		path = append(path, args[i])
		args = slices.Concat(args[:i], args[i+1:])
	}
	return command, path, args
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func findFlag(command *cli.Command, name string) cli.Flag {
	if i := slices.IndexFunc(command.Flags, hasName(name)); i >= 0 {
		return command.Flags[i]
	}
	return nil
}

func hasName(name string) func(cli.Flag) bool {
	return func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }
}

func takesValue(flag cli.Flag) bool {
	f, ok := flag.(cli.DocGenerationFlag)
	return ok && f.TakesValue()
}

func flagNames(command *cli.Command) []string {
	var names []string
	for _, flag := range command.VisibleFlags() {
		names = append(names, dashed(flag.Names()[0]))
	}
	return append(names, "--help")
}

func commandNames(command *cli.Command) []string {
	var names []string
	for _, sub := range command.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return names
}
